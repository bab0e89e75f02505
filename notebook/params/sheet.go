package params

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"omicos/internal/human"
)

// MaxRows is the most samples that a sheet may list.
const MaxRows = 100_000

// Row is one sample's parameters, already typed.
type Row struct {
	Line       int
	Parameters Map
	// Written has each parameter's field as the sheet spells it.
	Written []string
}

type record struct {
	line      int
	fields    []string
	separator rune
}

// ParseSheet reads a table with a header and a row for each sample. Columns
// are matched to the declared parameters whatever their letter case or spacing.
func ParseSheet(data []byte, declared Declared) ([]Row, error) {
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text; save it as CSV UTF-8")
	}
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	records, err := bestTable(data, declared)
	switch {
	case err != nil:
		return nil, err
	case len(records) < 2:
		return nil, errors.New("it needs a header line and at least one sample")
	case len(records) > MaxRows+1:
		return nil, fmt.Errorf("it has over %d samples", MaxRows)
	}
	header, samples := records[0], records[1:]
	if last := samples[len(samples)-1]; len(samples) > 1 && last.isTotal() {
		return nil, fmt.Errorf("line %d looks like the sheet's totals; delete it, or if it is a sample, move it up", last.line)
	}
	rows := make([]Row, len(samples))
	for i, sample := range samples {
		if rows[i].Line = sample.line; len(sample.fields) < header.width() || sample.width() > header.width() {
			return nil, fmt.Errorf("line %d has %s, and the header on line %d has %d",
				sample.line, human.Count(len(sample.fields), "field"), header.line, header.width())
		}
	}
	decimalCommas := slices.ContainsFunc(samples, func(r record) bool {
		return slices.ContainsFunc(r.fields, func(field string) bool {
			_, isNumber := parseNumber(strings.Replace(field, ",", ".", 1))
			return isNumber && strings.Contains(field, ",")
		})
	})
	for column, title := range header.fields[:header.width()] {
		values := make([]string, len(samples))
		for i, sample := range samples {
			values[i] = sample.fields[column]
		}
		if title == "" {
			continue // row names from R or pandas, or a spacer
		}
		d := declared.forColumn(title)
		if _, repeated := rows[0].Parameters.Get(d.Name); repeated {
			return nil, fmt.Errorf("two columns on line %d mean %q", header.line, d.Name)
		}
		kind, shape := d.form()
		pointsInDoubt := decimalCommas || kindOf(d.Default) == number && !strings.ContainsAny(d.Default, ".eE")
		if kind == unknown && shape == single {
			kind = columnKind(values, header.separator == ';')
			if namesThings().MatchString(d.Name) && slices.ContainsFunc(values, losesAZero) {
				kind = text
			}
		}
		for i, field := range values {
			value, err := typeField(field, kind, shape, pointsInDoubt)
			if err != nil {
				return nil, fmt.Errorf("line %d: %s is %q, %w", rows[i].Line, d.Name, field, err)
			}
			rows[i].Parameters, rows[i].Written = append(rows[i].Parameters, Entry{d.Name, value}), append(rows[i].Written, field)
		}
	}
	return rows, nil
}

// width leaves out empty fields at the end.
func (r record) width() int {
	width := len(r.fields)
	for width > 0 && r.fields[width-1] == "" {
		width--
	}
	return width
}

// isTotal reports whether a spreadsheet's word for a sum is the only text in a row.
func (r record) isTotal() bool {
	words := slices.DeleteFunc(slices.Clone(r.fields), func(field string) bool { return strings.Trim(field, "0123456789.,-% ") == "" })
	return len(words) == 1 && slices.Contains([]string{"total", "totals", "grand total", "sum", "合计", "总计"}, strings.ToLower(strings.TrimSuffix(words[0], ":")))
}

// bestTable picks the separator and the header line that name the most declared
// parameters, or else the most columns. It returns the header and what follows.
func bestTable(data []byte, declared Declared) (best []record, err error) {
	const searched = 20
	bestScore := -1
	for _, candidate := range ",;\t|" {
		records, readErr := readRecords(data, candidate)
		for i, r := range records[:min(len(records), searched)] {
			score := 0
			for _, title := range r.fields {
				if declared.Has(declared.forColumn(title).Name) {
					score += 1000
				}
			}
			// Without names to go by, a header is the first line as wide as the last.
			if score > 0 || r.width() >= records[len(records)-1].width() {
				score += len(r.fields)
			}
			if score > bestScore {
				best, err, bestScore = records[i:], readErr, score
			}
		}
		if bestScore < 0 {
			err = readErr
		}
	}
	return best, err
}

func readRecords(data []byte, separator rune) (records []record, err error) {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return records, err
		}
		for i := range fields {
			fields[i] = strings.TrimSpace(fields[i])
		}
		line, _ := reader.FieldPos(0)
		if next := (record{line, fields, separator}); next.width() > 0 && !strings.HasPrefix(fields[0], "# ") {
			records = append(records, next)
		}
	}
}

func (ds Declared) forColumn(title string) Declaration {
	title = strings.TrimLeft(title, "#")
	if d, found := ds.find(title); found {
		return d
	}
	for _, d := range ds {
		if plain(d.Name) == plain(title) {
			return d
		}
	}
	return Declaration{Name: strings.Join(strings.FieldsFunc(title, func(r rune) bool { return r == ' ' || r == '-' }), "_")}
}

// plainNumber leaves out what is more likely an ID, such as 007 and 2E10.
var plainNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-?((0|[1-9]\d*|(0|[1-9]\d*)?\.\d+)([eE][-+]\d+)?|[1-9](\.\d+)?e\d\d?|[iI]nf|nan|NaN)$`)
})

// columnKind is for a column without a default to follow. It is numbers only if all of it is written as numbers are.
func columnKind(fields []string, decimalCommas bool) kind {
	fields = slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return field == "" || isMissing(field) })
	if !slices.ContainsFunc(fields, func(field string) bool { return !isTruth(field) }) {
		return truth
	}
	spellings := map[float64]string{}
	for _, field := range fields {
		if decimalCommas {
			field = strings.Replace(field, ",", ".", 1)
		}
		value, _ := parseNumber(field)
		float, _ := value.(float64)
		// Where 1.1 and 1.10 are both there, they number things.
		if other := spellings[float]; !plainNumber().MatchString(field) || float > 1 && other != "" && other != field && !strings.ContainsAny(other+field, "eE") {
			return text
		}
		spellings[float] = field
	}
	return number
}

// namesThings matches a column's title that tells the ID 1.10 from the dose 1.10.
var namesThings = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i:(^|[_.])(id|name|sample|patient|donor|subject|library|replicate|batch|run|version))$|[a-z]I[dD]$`)
})

// losesAZero is true of 1.10, but not of 1.0, nor of a threshold such as 0.10.
func losesAZero(field string) bool {
	whole, fraction, _ := strings.Cut(field, ".")
	return strings.Trim(whole, "-0") != "" && strings.HasSuffix(fraction, "0") && strings.Trim(fraction, "0") != "" && !strings.ContainsAny(fraction, "eE")
}

func typeField(field string, kind kind, shape shape, pointsInDoubt bool) (Value, error) {
	switch {
	case shape != single:
		word := Word(field)
		if kind == unknown && columnKind([]string{field}, false) == text {
			word = bare{field, field}
		}
		return bind(word, kind, shape)
	case field == "" && kind != text:
		return nil, nil
	case kind != number:
		return kind.read(field)
	}
	// Many spreadsheets write a decimal comma, and then a point between thousands.
	value, err := kind.read(strings.Replace(field, ",", ".", 1))
	if err != nil {
		return nil, err
	}
	whole, fraction, _ := strings.Cut(strings.Replace(field, ",", ".", 1), ".")
	float, _ := value.(float64)
	if len(fraction) == 3 && math.Abs(float) >= 1 && math.Abs(float) < 1000 && (pointsInDoubt || strings.Contains(field, ",")) {
		return nil, fmt.Errorf("which may be %s%s or %s; write one of those", whole, fraction, formatFloat(float))
	}
	return value, nil
}
