package params

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// syntax is how a language spells values.
type syntax struct {
	none, yes, no, nan, inf, negativeInf string
	// These are formats: list and dict take the joined items, pair and assign a name and a value.
	list, dict, pair, assign string
	separator                string
	quote                    func(string) string
	// name returns the variable for a parameter's name, or "" if there can be none.
	name func(string) string
}

var (
	python = syntax{
		"None", "True", "False", "float('nan')", "float('inf')", "float('-inf')",
		"[%s]", "{%s}", "%s: %s", "%s = %s", ", ", escaper(`\x%02x`, `\udc%02x`, ""),
		identifier("", `False None True and as assert async await break class continue def del elif else except
			finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`),
	}
	syntaxes = map[string]syntax{
		"python": python,
		"r": {
			"NULL", "TRUE", "FALSE", "NaN", "Inf", "-Inf",
			"list(%s)", "list(%s)", "%s = %s", "%s = %s", ", ", escaper(`\u%04x`, `\x%02x`, ""),
			func(name string) string {
				if name = strings.TrimLeft(name, "_"); strings.HasPrefix(name, "..") || len(name) > 1 && name[0] == '.' && isDigit(name[1]) {
					return ""
				}
				return identifier(".", "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA")(name)
			},
		},
		"julia": {
			"nothing", "true", "false", "NaN", "Inf", "-Inf",
			"[%s]", "Dict(%s)", "%s => %s", "%s = %s", ", ", escaper(`\u%04x`, `\x%02x`, "$"),
			identifier("", "begin end if else elseif for while function let local global module return true false using import"),
		},
		"bash": {
			"", "true", "false", "nan", "inf", "-inf", "(%s)", "(%s)", "[%s]=%s", "%s=%s", " ",
			func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" },
			func(name string) string {
				if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
					return ""
				}
				return identifier("", "")(name)
			},
		},
	}
)

func identifier(alsoAllowed, reserved string) func(string) string {
	return func(name string) string {
		for i, r := range name {
			if !unicode.IsLetter(r) && r != '_' && !strings.ContainsRune(alsoAllowed, r) && (i == 0 || !unicode.IsDigit(r)) {
				return ""
			}
		}
		if slices.Contains(strings.Fields(reserved), name) {
			return ""
		}
		return name
	}
}

// escaper quotes text as ASCII. The formats are for characters under U+0100 and for bytes that are not UTF-8.
func escaper(small, strayByte, alsoEscaped string) func(string) string {
	return func(text string) string {
		quoted := []byte{'"'}
		for i := 0; i < len(text); {
			r, size := utf8.DecodeRuneInString(text[i:])
			switch control := strings.IndexRune("\n\r\t", r); {
			case r == utf8.RuneError && size == 1:
				quoted = fmt.Appendf(quoted, strayByte, text[i])
			case control >= 0:
				quoted = append(quoted, '\\', "nrt"[control])
			case strings.ContainsRune(`"\`+alsoEscaped, r):
				quoted = append(quoted, '\\', byte(r))
			case r >= ' ' && r <= '~':
				quoted = append(quoted, byte(r))
			case r < 0x100:
				quoted = fmt.Appendf(quoted, small, r)
			case r < 0x10000:
				quoted = fmt.Appendf(quoted, `\u%04x`, r)
			default:
				quoted = fmt.Appendf(quoted, `\U%08x`, r)
			}
			i += size
		}
		return string(append(quoted, '"'))
	}
}

func (s syntax) literal(value Value) string {
	var items []string
	switch value := value.(type) {
	case bare:
		return s.literal(value.typed)
	case bool:
		return map[bool]string{true: s.yes, false: s.no}[value]
	case *big.Int:
		return value.String()
	case float64:
		switch {
		case math.IsNaN(value):
			return s.nan
		case math.IsInf(value, 1):
			return s.inf
		case math.IsInf(value, -1):
			return s.negativeInf
		}
		return formatFloat(value)
	case string:
		return s.quote(value)
	case []Value:
		for _, item := range value {
			items = append(items, s.literal(item))
		}
		return fmt.Sprintf(s.list, strings.Join(items, s.separator))
	case Map:
		for _, entry := range value {
			items = append(items, fmt.Sprintf(s.pair, s.quote(entry.Name), s.literal(entry.Value)))
		}
		return fmt.Sprintf(s.dict, strings.Join(items, s.separator))
	}
	return s.none
}

// Source is the cell that sets these parameters in a language.
func Source(language string, parameters Map) (string, error) {
	return Declared{}.Source(language, parameters)
}

// Source also follows the defaults in R, where a list takes the place of a vector as a vector.
func (ds Declared) Source(language string, parameters Map) (string, error) {
	s, known := syntaxes[language]
	if !known {
		return "", fmt.Errorf("parameters can be given to Python, R, Julia and bash notebooks, not to %s", language)
	}
	var source strings.Builder
	source.WriteString("# Parameters\n")
	for _, entry := range parameters {
		name := s.name(entry.Name)
		if name == "" {
			return "", fmt.Errorf("the parameter name %q cannot be a variable in %s; use letters, digits and _", entry.Name, language)
		}
		if language == "bash" && !isFlat(entry.Value) {
			return "", fmt.Errorf("the parameter %s is a mapping or a nested list, which bash has no form for", name)
		}
		spelling := s
		if d, _ := ds.find(entry.Name); language == "r" && d.isVector() && isUniform(entry.Value) {
			spelling.list = "c(%s)"
		}
		fmt.Fprintf(&source, s.assign+"\n", name, spelling.literal(entry.Value))
	}
	return source.String(), nil
}

func (d Declaration) isVector() bool {
	kind, shape := d.form()
	return (kind != unknown || shape == list) && !strings.HasPrefix(d.Default, "list(")
}

// isUniform reports whether value is a list of scalars of one kind, which c() keeps as they are.
func isUniform(value Value) bool {
	items, isList := value.([]Value)
	kindInR := func(item Value) kind { return kindOf(Literal("r", item)) }
	return isList && !slices.ContainsFunc(items, func(item Value) bool {
		return kindInR(item) == unknown || kindInR(item) != kindInR(items[0])
	})
}

// isFlat reports whether value is a scalar or a list of scalars.
func isFlat(value Value) bool {
	items, isList := value.([]Value)
	if !isList {
		items = []Value{value}
	}
	return !slices.ContainsFunc(items, func(item Value) bool {
		_, isMap := item.(Map)
		_, isList := item.([]Value)
		return isMap || isList
	})
}
