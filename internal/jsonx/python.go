package jsonx

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// WriteAsPython writes value as Python's json module would after reading it,
// with sort_keys and without ensure_ascii.
func WriteAsPython(enc *jsontext.Encoder, value jsontext.Value) error {
	switch value.Kind() {
	case '{':
		var members map[string]jsontext.Value
		if err := Unmarshal(value, &members); err != nil {
			return err
		}
		var items []jsontext.Value
		for _, name := range slices.Sorted(maps.Keys(members)) {
			items = append(items, Raw(name), members[name])
		}
		return writeAllAsPython(enc, jsontext.BeginObject, items, jsontext.EndObject)
	case '[':
		var items []jsontext.Value
		if err := Unmarshal(value, &items); err != nil {
			return err
		}
		return writeAllAsPython(enc, jsontext.BeginArray, items, jsontext.EndArray)
	case '"':
		var text string
		if err := Unmarshal(value, &text); err != nil {
			return err
		}
		return enc.WriteToken(jsontext.String(text))
	case '0':
		value = pythonNumber(bytes.TrimSpace(value))
	}
	return enc.WriteValue(value)
}

func writeAllAsPython(enc *jsontext.Encoder, begin jsontext.Token, items []jsontext.Value, end jsontext.Token) error {
	if err := enc.WriteToken(begin); err != nil {
		return err
	}
	for _, item := range items {
		if err := WriteAsPython(enc, item); err != nil {
			return err
		}
	}
	return enc.WriteToken(end)
}

// pythonNumber spells a float as repr does. Integers have no limit, and stay as they are.
func pythonNumber(spelled []byte) []byte {
	if !bytes.ContainsAny(spelled, ".eE") {
		return spelled
	}
	number, err := strconv.ParseFloat(string(spelled), 64)
	if err != nil {
		return spelled
	}
	return []byte(PythonFloat(number))
}

// PythonFloat is Python's repr of a finite number.
func PythonFloat(number float64) string {
	switch size := math.Abs(number); {
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(number, 'e', -1, 64)
	case number == math.Trunc(number):
		return strconv.FormatFloat(number, 'f', 1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
