package table

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// Summary describes a column's cells, in all rows that pass some filters.
type Summary struct {
	Rows, Missing, Infinite int
	// Numbers counts the finite ones, which the next four are of.
	Numbers            int
	Min, Max, Mean, SD float64
	// Whole says that none has a fraction.
	Whole bool
	// Sample has them all in order or, past a million, a uniform sample.
	Sample []float64
	// Values are the different ones that are not missing, the commonest first.
	// With MoreValues, they are those that came first; their counts are still of the whole table.
	Values     []Tally
	MoreValues bool
}

// Tally is how often a value occurs.
type Tally struct {
	Value string
	Count int
}

const mostSampled, mostValues, mostValueBytes = 1_000_000, 100_000, 16 << 20

// Summarise reads the whole table once.
func Summarise(ctx context.Context, source Source, filters []Filter, column int, progress *Progress) (Summary, error) {
	s, comma := Summary{Min: math.Inf(1), Max: math.Inf(-1), Whole: true}, source.Header().DecimalComma
	random, squares := rand.New(rand.NewPCG(0, 0)), 0.0
	places, bytes := map[string]int{}, 0
	err := matching(ctx, source, filters, column, progress, func(_ int, cell []byte) {
		value, isNumber := number(cell, comma)
		if s.Rows++; !isNumber && missing(cell) {
			s.Missing++
			return
		}
		if at, seen := places[string(cell)]; seen {
			s.Values[at].Count++
		} else if s.MoreValues = s.MoreValues || len(places) == mostValues || bytes > mostValueBytes; !s.MoreValues {
			text := string(cell)
			places[text], bytes = len(s.Values), bytes+len(text)
			s.Values = append(s.Values, Tally{text, 1})
		}
		if math.IsInf(value, 0) && isNumber {
			s.Infinite++
		} else if isNumber {
			s.Numbers++
			step := value - s.Mean // Welford's method
			s.Mean += step / float64(s.Numbers)
			squares += step * (value - s.Mean)
			s.Min, s.Max, s.Whole = min(s.Min, value), max(s.Max, value), s.Whole && value == math.Trunc(value)
			if len(s.Sample) < mostSampled {
				s.Sample = append(s.Sample, value)
			} else if at := random.IntN(s.Numbers); at < mostSampled {
				s.Sample[at] = value
			}
		}
	})
	if err != nil {
		return s, err
	}
	s.SD = math.Sqrt(squares / float64(s.Numbers-1))
	slices.Sort(s.Sample)
	slices.SortStableFunc(s.Values, func(a, b Tally) int { return cmp.Compare(b.Count, a.Count) })
	return s, nil
}

// Quantile interpolates linearly, as numpy and R do. There must be a number.
func (s Summary) Quantile(share float64) float64 {
	at, fraction := math.Modf(share * float64(len(s.Sample)-1))
	low := s.Sample[int(at)]
	return low + fraction*(s.Sample[min(int(at)+1, len(s.Sample)-1)]-low)
}

// Bin counts the numbers from one value up to another.
type Bin struct {
	From, To float64
	Count    int
}

// Histogram divides the sample at round numbers, into at most some bins. There must be a number.
func (s Summary) Histogram(most int) []Bin {
	span := s.Max/float64(most-1) - s.Min/float64(most-1)
	if s.Whole {
		span = max(span, 1)
	}
	power := math.Pow(10, math.Floor(math.Log10(span)))
	if power < 1e-300 || span < math.Abs(s.Max)*1e-12 || math.IsInf(s.Max-s.Min, 0) {
		return []Bin{{s.Min, s.Max, len(s.Sample)}}
	}
	steps := []float64{power, 2 * power, 5 * power, 10 * power}
	step := steps[max(0, slices.IndexFunc(steps, func(step float64) bool { return step >= span }))]
	// The nudge keeps 0.3 out of the bin that ends at 3 × 0.1.
	place := func(value float64) float64 { return math.Floor(value/step + 1e-9) }
	first := place(s.Min)
	bins := make([]Bin, int(place(s.Max)-first)+1)
	for i := range bins {
		bins[i] = Bin{From: (first + float64(i)) * step, To: (first + float64(i+1)) * step}
	}
	for _, value := range s.Sample {
		bins[int(place(value)-first)].Count++
	}
	return bins
}
