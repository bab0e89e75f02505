package table

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// missing reports whether a cell is blank, or one of the words that R, pandas, Excel or VCF write for no value.
func missing(cell []byte) bool {
	switch string(bytes.TrimSpace(cell)) {
	case "", ".", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null":
		return true
	}
	return false
}

// number reads a decimal number or an infinity. With comma, it may be written as in German.
func number(cell []byte, comma bool) (float64, bool) {
	cell = bytes.TrimSpace(cell)
	whole, digits := 0, 0
	for ; digits < len(cell) && cell[digits]-'0' < 10; digits++ {
		whole = whole*10 + int(cell[digits]-'0')
	}
	switch {
	case digits == len(cell) && digits < 16:
		return float64(whole), digits > 0
	case bytes.HasPrefix(cell, []byte("−")):
		return number(append([]byte("-"), cell[len("−"):]...), comma)
	case digits == 0 && strings.IndexByte("+-.,iI", cell[0]) < 0, bytes.IndexByte(cell, '_') >= 0, len(cell) > 400:
		return 0, false
	case bytes.IndexByte(cell, ',') >= 0:
		cell = ungrouped(cell, comma)
	case comma:
		if plain := ungrouped(cell, comma); bytes.IndexByte(cell, '.') >= 0 && len(bytes.Trim(plain, "+-0123456789")) == 1 {
			cell = plain // 1.234 is then a whole number, and 1.25 is not
		}
	}
	value, err := strconv.ParseFloat(string(cell), 64)
	return value, err == nil
}

// ungrouped writes 1,234.5 or, with comma, 1.234,5 as 1234.5. It gives nothing unless the groups are of three.
func ungrouped(cell []byte, comma bool) []byte {
	point, joint := []byte("."), []byte(",")
	if comma {
		point, joint = joint, point
	}
	whole, fraction, _ := bytes.Cut(cell, point)
	groups := bytes.Split(whole, joint)
	if first := bytes.TrimLeft(groups[0], "+-"); len(groups) > 1 && (len(first) == 0 || len(first) > 3 || first[0] == '0') ||
		slices.ContainsFunc(groups[1:], func(group []byte) bool { return len(group) != 3 }) {
		return nil
	}
	return slices.Concat(bytes.Join(groups, nil), []byte("."), fraction)
}

// Numeric reports whether a cell is a number, and whether it is missing.
func (h Header) Numeric(cell string) (isNumber, isMissing bool) {
	_, isNumber = number([]byte(cell), h.DecimalComma)
	return isNumber, missing([]byte(cell))
}

// appendFloat writes the fewest digits that give a value back, with an exponent only where Python would.
func appendFloat(to []byte, value float64, bits int) []byte {
	if size := math.Abs(value); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(to, value, 'g', -1, bits)
	}
	return strconv.AppendFloat(to, value, 'f', -1, bits)
}

// compareNaturally orders chr2 before chr10, and minds case only between texts that are otherwise equal.
func compareNaturally(a, b string) int {
	isDigit := func(c byte) bool { return c >= '0' && c <= '9' }
	digits := func(text string) (run, rest string) {
		end := 0
		for end < len(text) && isDigit(text[end]) {
			end++
		}
		return strings.TrimLeft(text[:end], "0"), text[end:]
	}
	x, y := a, b
	for x != "" && y != "" {
		var order int
		if isDigit(x[0]) && isDigit(y[0]) {
			var m, n string
			m, x = digits(x)
			n, y = digits(y)
			order = cmp.Or(len(m)-len(n), strings.Compare(m, n))
		} else {
			order, x, y = int(lower(x[0]))-int(lower(y[0])), x[1:], y[1:]
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Or(len(x)-len(y), strings.Compare(a, b))
}

func lower(c byte) byte {
	if c-'A' < 26 {
		return c + 'a' - 'A'
	}
	return c
}

// containing tests for text as it is written, ignoring case unless it has a capital letter.
func containing(text string) func([]byte) bool {
	needle := []byte(text)
	if text != strings.ToLower(text) || text == strings.ToUpper(text) {
		return func(cell []byte) bool { return bytes.Contains(cell, needle) }
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r >= 0x80 }) {
		return func(cell []byte) bool { return bytes.Contains(bytes.ToLower(cell), needle) }
	}
	var lowered []byte
	return func(cell []byte) bool {
		lowered = append(lowered[:0], cell...)
		for i, c := range lowered {
			lowered[i] = lower(c)
		}
		return bytes.Contains(lowered, needle)
	}
}
