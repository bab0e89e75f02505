// Package jsonx reads and writes JSON the way omicos needs it everywhere:
// tolerant of what Python writes, strict and stable in what it produces.
package jsonx

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient accepts lone surrogates, which become U+FFFD, and repeated keys.
func Lenient() jsontext.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Marshal encodes v with sorted map keys.
func Marshal(v any, options ...json.Options) ([]byte, error) {
	return json.Marshal(v, Lenient(), json.Deterministic(true), json.JoinOptions(options...))
}

// Unmarshal decodes data into v.
func Unmarshal(data []byte, v any, options ...json.Options) error {
	return json.Unmarshal(data, v, Lenient(), json.JoinOptions(options...))
}

// Raw encodes a value whose type is known to be encodable.
func Raw(v any) jsontext.Value {
	data, err := Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// Canonical encodes v as compact JSON with every object's keys sorted.
func Canonical(v any) (jsontext.Value, error) {
	data, err := Marshal(v)
	if err != nil {
		return nil, err
	}
	value := jsontext.Value(data)
	err = value.Format(Lenient(), jsontext.ReorderRawObjects(true))
	return value, err
}

// QuoteNonFinite turns the bare NaN, Infinity and -Infinity that Python writes
// into strings. It reports whether it found any.
func QuoteNonFinite(data []byte) ([]byte, bool) {
	var out []byte
	copied, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == 'N' || c == 'I' || c == '-'):
			for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
				if bytes.HasPrefix(data[i:], []byte(word)) {
					out = append(append(out, data[copied:i]...), `"`+word+`"`...)
					copied = i + len(word)
					i = copied - 1
					break
				}
			}
		}
	}
	if out == nil {
		return data, false
	}
	return append(out, data[copied:]...), true
}
