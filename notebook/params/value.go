// Package params turns parameters from the command line, YAML and sample sheets
// into a cell of literals. Names are checked and values are escaped, so neither can become code.
package params

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
)

// A Value is nil, a bool, a *big.Int, a float64, a string, a []Value or a Map.
// Until Declared.Bind, it may also be or hold a bare.
type Value = any

// bare is text that was written without quotes, and what its source's rules make of it.
type bare struct {
	text  string
	typed Value
}

// Entry is one name and its value.
type Entry struct {
	Name  string
	Value Value
}

// Map keeps its entries in the order in which their names first came.
type Map []Entry

// With returns m with name set to value.
func (m Map) With(name string, value Value) Map { return m.Merge(Map{{name, value}}) }

// Merge returns m with all of later's entries set.
func (m Map) Merge(later Map) (merged Map) {
	places := map[string]int{}
	for _, entry := range slices.Concat(m, later) {
		if place, seen := places[entry.Name]; seen {
			merged[place] = entry
		} else {
			places[entry.Name], merged = len(merged), append(merged, entry)
		}
	}
	return merged
}

// Get returns a value and whether it is there.
func (m Map) Get(name string) (Value, bool) {
	for _, entry := range m {
		if entry.Name == name {
			return entry.Value, true
		}
	}
	return nil, false
}

// Word types the value of -p as Python's int() and float() would.
func Word(text string) Value {
	switch text {
	case "True", "False":
		return bare{text, text == "True"}
	case "None":
		return bare{text, nil}
	}
	if number, ok := parseNumber(text); ok {
		return bare{text, number}
	}
	return bare{text, text}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func parseNumber(text string) (Value, bool) {
	text = strings.TrimSpace(text)
	for i := range len(text) {
		if text[i] == '_' && (i == 0 || i == len(text)-1 || !isDigit(text[i-1]) || !isDigit(text[i+1])) {
			return nil, false
		}
	}
	text = strings.ReplaceAll(text, "_", "")
	if integer, ok := new(big.Int).SetString(text, 10); ok {
		return integer, true
	}
	if unsigned := strings.ToLower(text); unsigned == "+nan" || unsigned == "-nan" {
		return math.NaN(), true
	}
	float, err := strconv.ParseFloat(text, 64)
	// Python reads no hexadecimal floats here, and takes an overflow for infinity.
	return float, (err == nil || math.IsInf(float, 0)) && !strings.ContainsAny(text, "xX")
}

// formatFloat is Python's repr.
func formatFloat(f float64) string {
	switch {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(f)), "+")
	}
	return jsonx.PythonFloat(f)
}

// Text is a value as Python's str() gives it.
func Text(value Value) string {
	switch value := value.(type) {
	case bare:
		return value.text
	case string:
		return value
	case float64:
		return formatFloat(value)
	}
	return python.literal(value)
}

// JSON is a value for a notebook's metadata, where NaN and the infinities have to be text.
func JSON(value Value) jsontext.Value {
	switch value := value.(type) {
	case *big.Int:
		return jsontext.Value(value.String())
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return jsonx.Raw(formatFloat(value))
		}
		return jsontext.Value(formatFloat(value))
	case []Value:
		items := make([]jsontext.Value, len(value))
		for i, item := range value {
			items[i] = JSON(item)
		}
		return jsonx.Raw(items)
	case Map:
		object := map[string]jsontext.Value{}
		for _, entry := range value {
			object[entry.Name] = JSON(entry.Value)
		}
		return jsonx.Raw(object)
	}
	return jsonx.Raw(value)
}

// Strings returns every string in a value.
func Strings(value Value) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []Value:
		for _, item := range value {
			found = append(found, Strings(item)...)
		}
	case Map:
		for _, entry := range value {
			found = append(found, Strings(entry.Value)...)
		}
	}
	return found
}
