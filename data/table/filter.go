package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
)

// Filter keeps the rows whose cell in a column meets a condition.
type Filter struct {
	Column int
	// Condition is text to contain, "= text", "~ regexp", any of them after "!", or "< 5" and its like, which may follow "abs".
	Condition string
}

// Check reports what is wrong with a condition.
func (f Filter) Check() error {
	_, err := f.compile(false)
	return err
}

func (f Filter) compile(comma bool) (func(cell []byte) bool, error) {
	condition := strings.TrimSpace(f.Condition)
	operand := func(operator string) string { return strings.TrimSpace(strings.TrimPrefix(condition, operator)) }
	switch {
	case condition == "":
		return nil, errors.New("the condition is empty")
	case condition[0] == '!':
		test, err := Filter{Condition: operand("!")}.compile(comma)
		return func(cell []byte) bool { return !test(cell) }, err
	case condition[0] == '=':
		return equalTo(strings.TrimSpace(strings.TrimPrefix(condition[1:], "=")), comma), nil
	case condition[0] == '~':
		pattern, err := regexp.Compile(operand("~"))
		if err != nil {
			return nil, err
		}
		return pattern.Match, nil
	case strings.IndexAny(operand("abs"), "<>") == 0:
		return comparing(operand("abs"), strings.HasPrefix(condition, "abs"), comma)
	}
	return containing(condition), nil
}

// equalTo takes 1.0 for 1, but not 007 for 7, and one word for a missing value for another.
func equalTo(text string, comma bool) func([]byte) bool {
	quantity := func(cell []byte) (float64, bool) {
		value, isNumber := number(cell, comma)
		padded := len(cell) > 1 && cell[0] == '0' && cell[1]-'0' < 10
		return value, isNumber && !padded && math.Abs(value) < 1<<53
	}
	if text == "" || text == "NA" {
		return missing
	}
	wanted, isQuantity := quantity([]byte(text))
	return func(cell []byte) bool {
		if cell = bytes.TrimSpace(cell); string(cell) == text || !isQuantity {
			return string(cell) == text
		}
		value, ok := quantity(cell)
		return ok && value == wanted
	}
}

func comparing(condition string, absolute, comma bool) (func([]byte) bool, error) {
	less := condition[0] == '<'
	operand, orEqual := strings.CutPrefix(condition[1:], "=")
	limit, isNumber := number([]byte(operand), comma || strings.HasPrefix(strings.TrimSpace(operand), "0,"))
	if !isNumber {
		return nil, fmt.Errorf("%q is not a number; write one like 0.05 or 1e-5", strings.TrimSpace(operand))
	}
	return func(cell []byte) bool {
		value, isNumber := number(cell, comma)
		if absolute {
			value = math.Abs(value)
		}
		return isNumber && (value == limit && orEqual || value != limit && value < limit == less)
	}, nil
}
