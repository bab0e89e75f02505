// Package syntax reads the small languages in SVG's attributes: numbers, lengths,
// colours, transforms, path data and CSS. Each reader reports whether it
// understood all of its text.
package syntax

import (
	"math"
	"strconv"
	"strings"

	"omicos/figures/svg/shape"
)

// scanner reads numbers from text. After a failure it gives zeros.
type scanner struct {
	text   string
	failed bool
}

// more skips separators, and reports whether anything is left to read.
func (s *scanner) more() bool {
	for s.text != "" && (s.text[0] <= ' ' || s.text[0] == ',') {
		s.text = s.text[1:]
	}
	return s.text != "" && !s.failed
}

func (s *scanner) number() float64 {
	s.more()
	end := s.digitsFrom(s.signFrom(0))
	if s.at(end) == '.' {
		end = s.digitsFrom(end + 1)
	}
	if s.at(end) == 'e' || s.at(end) == 'E' {
		// Without digits, the e starts a unit.
		if first := s.signFrom(end + 1); s.digitsFrom(first) > first {
			end = s.digitsFrom(first)
		}
	}
	value, err := strconv.ParseFloat(s.text[:end], 64)
	if err != nil || math.Abs(value) > math.MaxFloat32 {
		s.failed = true
		return 0
	}
	s.text = s.text[end:]
	return value
}

func (s *scanner) at(i int) byte {
	if i < len(s.text) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) signFrom(i int) int {
	if s.at(i) == '-' || s.at(i) == '+' {
		return i + 1
	}
	return i
}

func (s *scanner) digitsFrom(i int) int {
	for s.at(i)-'0' < 10 {
		i++
	}
	return i
}

// Numbers reads a list of numbers.
func Numbers(text string) (numbers []float64, ok bool) {
	s := scanner{text: text}
	for s.more() {
		numbers = append(numbers, s.number())
	}
	return numbers, !s.failed
}

// Fields splits a list at spaces and commas.
func Fields(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || r == ',' })
}

// Length reads a length in pixels, given what 100% and 1em are.
func Length(text string, whole, em float64) (float64, bool) {
	s := scanner{text: text}
	value := s.number()
	switch strings.TrimSpace(s.text) {
	case "", "px":
	case "%":
		value *= whole / 100
	case "em":
		value *= em
	case "ex":
		value *= em / 2
	case "pt":
		value *= 96.0 / 72
	case "pc", "rem":
		value *= 16
	case "in":
		value *= 96
	case "cm":
		value *= 96 / 2.54
	case "mm":
		value *= 96 / 25.4
	default:
		return 0, false
	}
	return value, !s.failed
}

// Transform reads a list of transforms as one matrix.
func Transform(text string) (shape.Matrix, bool) {
	m := shape.Identity()
	for s := (scanner{text: text}); s.more(); {
		name, rest, _ := strings.Cut(s.text, "(")
		arguments, rest, closed := strings.Cut(rest, ")")
		numbers, numeric := Numbers(arguments)
		next, known := oneTransform(strings.TrimSpace(name), numbers)
		if !closed || !numeric || !known {
			return shape.Identity(), false
		}
		m, s.text = m.Mul(next), rest
	}
	return m, true
}

func oneTransform(name string, v []float64) (shape.Matrix, bool) {
	switch n := len(v); {
	case name == "matrix" && n == 6:
		return shape.Matrix{A: v[0], B: v[1], C: v[2], D: v[3], E: v[4], F: v[5]}, true
	case name == "translate" && n == 1:
		return shape.Translate(v[0], 0), true
	case name == "translate" && n == 2:
		return shape.Translate(v[0], v[1]), true
	case name == "scale" && (n == 1 || n == 2):
		return shape.Scale(v[0], v[n-1]), true
	case name == "rotate" && n == 1:
		return shape.Rotate(radians(v[0])), true
	case name == "rotate" && n == 3:
		return shape.Translate(v[1], v[2]).Mul(shape.Rotate(radians(v[0]))).Mul(shape.Translate(-v[1], -v[2])), true
	case name == "skewX" && n == 1:
		return shape.Matrix{A: 1, C: math.Tan(radians(v[0])), D: 1}, true
	case name == "skewY" && n == 1:
		return shape.Matrix{A: 1, B: math.Tan(radians(v[0])), D: 1}, true
	}
	return shape.Matrix{}, false
}

func radians(degrees float64) float64 { return degrees * math.Pi / 180 }
