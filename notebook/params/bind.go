package params

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
)

type kind int

const (
	unknown kind = iota
	text
	number
	truth
)

// shape is whether a default is one value or several.
type shape int

const (
	single shape = iota
	list
	// braces are a dict or a set.
	braces
)

var defaultForms = sync.OnceValue(func() (forms struct{ text, items, sequence, listType *regexp.Regexp }) {
	forms.text = regexp.MustCompile(`^[rRfFuU]{0,2}["']`)
	forms.items = regexp.MustCompile(`^(\[|\(|c\(|list\()`)
	forms.sequence = regexp.MustCompile(`^(\d+L?:\d+L?$|(seq|range|numeric|integer)\()`)
	forms.listType = regexp.MustCompile(`^(Optional\[)?(?i:list|tuple|sequence)(\[[^\]]*\])?(\]| ?\| ?None)?$`)
	return forms
})

// form is what the default is, or else what its annotation says. The kind of a list is that of all its items.
func (d Declaration) form() (kind, shape) {
	items, shape := []string{d.Default}, single
	switch opening := defaultForms().items.FindString(d.Default); {
	case strings.HasPrefix(d.Default, "{"), strings.HasPrefix(d.Default, "dict("):
		return unknown, braces
	case defaultForms().sequence.MatchString(d.Default):
		return number, list
	case strings.HasPrefix(d.Default, "character("), kindOf(d.Default) == text && strings.HasSuffix(d.Default, ".split()"):
		return text, list
	case opening != "":
		items = SplitArguments(d.Default[len(opening):])
		if closed := len(opening)+len(strings.Join(items, ","))+1 == len(d.Default); !closed {
			return unknown, single // as in [1, 2][0]
		} else if opening != "(" || len(items) > 1 {
			shape = list
		}
	case defaultForms().listType.MatchString(d.Type):
		shape = list
	}
	annotated := slices.DeleteFunc(strings.FieldsFunc(d.Type, func(r rune) bool { return !isWordRune(r) }), func(word string) bool {
		return slices.Contains([]string{"none", "optional", "union", "list", "tuple", "sequence"}, strings.ToLower(word))
	})
	var kinds []kind
	for _, item := range items {
		if item = strings.TrimSpace(item); item != "" && item != "None" {
			kinds = append(kinds, kindOf(item))
		}
	}
	for _, word := range annotated {
		kinds = append(kinds, map[string]kind{"str": text, "int": number, "float": number, "bool": truth}[word])
	}
	switch kinds = slices.Compact(kinds); {
	case len(kinds) == 1:
		return kinds[0], shape
	case slices.Equal(annotated, []string{"str"}), shape == single && kindOf(d.Default) == text:
		return text, shape
	}
	return unknown, shape
}

func kindOf(code string) kind {
	_, isNumber := parseNumber(strings.TrimSuffix(code, "L"))
	switch {
	case defaultForms().text.MatchString(code):
		return text
	case isNumber:
		return number
	case isTruth(code) || code == "T" || code == "F":
		return truth
	}
	return unknown
}

func isTruth(word string) bool {
	return strings.EqualFold(word, "true") || strings.EqualFold(word, "false")
}

func isMissing(word string) bool {
	return slices.Contains([]string{"NA", "N/A", "n/a", "None", "NULL"}, word)
}

// read takes a word as a value of this kind. The error reads on from the word.
func (k kind) read(word string) (Value, error) {
	switch lower := strings.ToLower(word); {
	case k == text || k == unknown:
		return word, nil
	case isMissing(word):
		return nil, nil
	case k == number:
		if value, ok := parseNumber(word); ok {
			return value, nil
		}
		return nil, errors.New("and the default is a number, such as 0.05")
	case slices.Contains([]string{"true", "t", "yes", "y", "on", "1"}, lower):
		return true, nil
	case slices.Contains([]string{"false", "f", "no", "n", "off", "0"}, lower):
		return false, nil
	}
	return nil, errors.New("and the default is true or false")
}

// Bind settles the type of each value that was written without quotes: it follows the default
// where there is one, and else its source's own rules. Text that cannot have the default's type is refused.
func (ds Declared) Bind(parameters Map) (Map, error) {
	bound := slices.Clone(parameters)
	for i, entry := range bound {
		d, _ := ds.find(entry.Name)
		kind, shape := d.form()
		var err error
		if word, _ := entry.Value.(bare); word.text == "None" && kind == text && shape == single && d.Default != "None" {
			bound[i].Value = word.text // None means nothing only for an optional text
		} else if bound[i].Value, err = bind(entry.Value, kind, shape); err != nil {
			return nil, fmt.Errorf("%s is %q, %w", entry.Name, Text(entry.Value), err)
		}
	}
	return bound, nil
}

// KeepIDs is Bind without defaults, except that digits which a number would not keep, as in 007 or 1_2, stay text.
func (m Map) KeepIDs() Map {
	var declared Declared
	for _, entry := range m {
		word, _ := entry.Value.(bare)
		if integer, isInteger := word.typed.(*big.Int); isInteger && strings.Trim(word.text, "0123456789_") == "" && integer.String() != word.text {
			declared = append(declared, Declaration{Name: entry.Name, Type: "str"})
		}
	}
	bound, _ := declared.Bind(m) // any word can be text
	return bound
}

func bind(value Value, kind kind, shape shape) (_ Value, err error) {
	switch value := value.(type) {
	case []Value:
		items := make([]Value, len(value))
		for i, item := range value {
			if items[i], err = bind(item, kind, single); err != nil {
				return nil, err
			}
		}
		return items, nil
	case Map:
		return Declared{}.Bind(value)
	case bare:
		_, untyped := value.typed.(string)
		switch {
		case value.typed == nil:
			return nil, nil
		case shape != single:
			return bindSeveral(value, kind, shape)
		case kind == text || untyped:
			return kind.read(value.text)
		}
		return value.typed, nil
	}
	return value, nil
}

// bindSeveral reads a word that is given for a collection, which code would else take letter by letter.
func bindSeveral(word bare, kind kind, shape shape) (Value, error) {
	switch {
	case word.text == "" || word.text == "NULL":
		return []Value{}, nil
	case strings.IndexAny(word.text, "[{") == 0:
		if parsed, err := ParseYAML([]byte("value: " + word.text)); err == nil && len(parsed) == 1 {
			return bind(parsed[0].Value, kind, single)
		}
	case shape == list && !strings.ContainsAny(word.text, ",;") && !strings.HasPrefix(word.text, "c("):
		return bind([]Value{word}, kind, single)
	}
	return nil, errors.New("and the default holds several values; write them as [a, b] or {name: value}")
}
