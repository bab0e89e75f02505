package table

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// held is a Source in memory.
type held [][]string

func (h held) Header() Header { return Header{Columns: []string{"id", "x"}, Rows: len(h)} }

func (h held) Cells(_ context.Context, rows, columns []int) (cells [][]string, _ error) {
	for i, row := range rows {
		cells = append(cells, nil)
		for _, column := range columns {
			cells[i] = append(cells[i], h[row][column])
		}
	}
	return cells, nil
}

func column(cells ...string) (h held) {
	for _, cell := range cells {
		h = append(h, []string{"r", cell})
	}
	return h
}

func (h held) selected(t *testing.T, query Query) string {
	s, err := Select(t.Context(), h, query, nil)
	if err != nil {
		return err.Error()
	}
	var cells []string
	for _, row := range s.Rows {
		cells = append(cells, h[row][1])
	}
	return strings.Join(cells, " ")
}

func TestSortOrder(t *testing.T) {
	t.Parallel()
	h := column("NA", "chr10", "10", "Chr3", "-Inf", "chr2", "1e-300", "9", "007")
	for descending, want := range map[bool]string{false: "-Inf 1e-300 007 9 10 chr2 Chr3 chr10 NA", true: "10 9 007 1e-300 -Inf chr10 Chr3 chr2 NA"} {
		if got := h.selected(t, Query{Order: &Order{1, descending}}); got != want {
			t.Errorf("got %s", got)
		}
	}
}

func TestConditions(t *testing.T) {
	t.Parallel()
	h := column("7", "007", "7.0", "-2", "0.01", "NA", "MT-CO1", "smt", "absent")
	for condition, want := range map[string]string{
		"= 7": "7 7.0", "=007": "007", "< 0.05": "-2 0.01", ">= 7": "7 007 7.0", "> 7": "", "abs <= 2": "-2 0.01", "abs > 1": "7 007 7.0 -2",
		"mt": "MT-CO1 smt", "MT": "MT-CO1", "~ ^MT-": "MT-CO1", "=": "NA", "!~ \\d": "NA smt absent", "absent": "absent", "!= NA": "7 007 7.0 -2 0.01 MT-CO1 smt absent",
		"< x": `"x" is not a number; write one like 0.05 or 1e-5`,
	} {
		if got := h.selected(t, Query{Filters: []Filter{{1, condition}}}); got != want {
			t.Errorf("%s gave %q", condition, got)
		}
	}
}

// A file, and any other source, must agree with the plain way of doing it, also past the limit.
func TestSelectingAndSearchingAgreeWithAModel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.IntRange(-20, 20), 1, 60).Draw(t, "numbers")
		numbers = slices.Repeat(numbers, rapid.SampledFrom([]int{1, 1, 90}).Draw(t, "times"))
		var h held
		for _, n := range numbers {
			h = append(h, []string{"r", strconv.Itoa(n)})
		}
		f, _ := Open(write(t, dir, "a.csv", "id,x\n"+strings.NewReplacer("|", ",", " / ", "\n").Replace(spelled(h))), Options{})
		defer func() { _ = f.Close() }()
		source := rapid.SampledFrom([]Source{h, f}).Draw(t, "source")
		least, most := rapid.IntRange(-21, 20).Draw(t, "least"), rapid.SampledFrom([]int{1, 7, 5000}).Draw(t, "most")
		query := Query{Filters: []Filter{{1, fmt.Sprint(">", least)}}}
		want := slices.DeleteFunc(Run(0, len(h)), func(row int) bool { return numbers[row] <= least })
		if sign := rapid.IntRange(-1, 1).Draw(t, "sign"); sign != 0 {
			query.Order = &Order{1, sign < 0}
			slices.SortStableFunc(want, func(a, b int) int { return sign * (numbers[a] - numbers[b]) })
		}
		s, err := selectUpTo(context.Background(), source, query, nil, most)
		if err != nil || s.Matches != len(want) || !slices.Equal(s.Rows, want[:min(most, len(want))]) {
			t.Fatalf("got %v, %v; want %v", s, err, want)
		}

		search, rows := Search{Text: strconv.Itoa(rapid.IntRange(0, 21).Draw(t, "text")), Backwards: rapid.Bool().Draw(t, "backwards")}, Run(0, len(h))
		if rapid.Bool().Draw(t, "within") {
			search.Within, rows = &s, s.Rows
		}
		step := map[bool]int{false: 1, true: -1}[search.Backwards]
		search.From = rapid.IntRange(0, max(0, len(rows)-1)).Draw(t, "cursor") + step
		var wanted *Place
		for i := 0; i < len(rows) && wanted == nil; i++ {
			if at := (search.From + step*i + len(rows)) % len(rows); strings.Contains(h[rows[at]][1], search.Text) {
				wanted = &Place{at, 1}
			}
		}
		if found, err := Find(context.Background(), source, search, nil); err != nil || fmt.Sprint(found) != fmt.Sprint(wanted) {
			t.Fatalf("found %v, %v; want %v", found, err, wanted)
		}
	})
}

func TestSummary(t *testing.T) {
	t.Parallel()
	f := openText(t, "a.csv", "g;x\na;0,1\na;0,3\na;0,3\na;1,0\na;NA\na;Inf\na;low\nb;99\n")
	s, _ := Summarise(t.Context(), f, []Filter{{0, "a"}}, 1, nil)
	got := fmt.Sprintf("%d %d %d %d %g %g %.4f %.4f %.3f %v", s.Rows, s.Missing, s.Infinite, s.Numbers, s.Min, s.Max, s.Mean, s.SD, s.Quantile(0.75), s.Values[0])
	if got != "7 1 1 4 0.1 1 0.4250 0.3948 0.475 {0,3 2}" {
		t.Errorf("got %s", got)
	}
	if bins := s.Histogram(12); len(bins) != 10 || bins[0].Count != 1 || bins[2].Count != 2 {
		t.Errorf("got %v", bins)
	}
}

func TestAHistogramHoldsEveryNumber(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var cells []string
		for _, value := range rapid.SliceOfN(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), 1, 5).Draw(t, "values") {
			cells = append(cells, fmt.Sprint(value))
		}
		s, _ := Summarise(context.Background(), column(cells...), nil, 1, nil)
		bins, total := s.Histogram(12), 0
		for _, bin := range bins {
			total += bin.Count
		}
		if total != len(cells) || len(bins) > 13 {
			t.Fatalf("got %v", bins)
		}
	})
}

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	for cell, want := range map[string]string{
		"1,234.5": "1234.5 -", "1.234,5": "- 1234.5", "0,125": "- 0.125", "1,234": "1234 1.234", "1,5E-3": "- 0.0015", "1,2,3": "- -",
		"−0.5": "-0.5 -0.5", " 12 ": "12 12", "1_000": "- -", "2024-01-02": "- -", "1.234": "1.234 1234", "1.25": "1.25 1.25", "0.125": "0.125 0.125", "NaN": "- -", "-inf": "-Inf -Inf", "": "- -",
	} {
		var got []string
		for _, comma := range []bool{false, true} {
			value, isNumber := number([]byte(cell), comma)
			got = append(got, map[bool]string{true: fmt.Sprint(value), false: "-"}[isNumber])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %s", cell, got)
		}
	}
}
