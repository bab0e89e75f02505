package params

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Declaration is one assignment in a notebook's parameters cell.
type Declaration struct {
	Name, Type, Default, Help string
}

// Declared is all of them, in order.
type Declared []Declaration

var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^([\pL_.][\pL\pN_.]*)\s*(?::\s*([^=]+?)\s*)?(?:<-|=)\s*([^=].*|)$`)
})

// ParseDeclared finds the top-level assignments in a parameters cell.
func ParseDeclared(source string) (declared Declared) {
	for _, found := range statements(source) {
		if match := assignment().FindStringSubmatch(found.code); match != nil {
			next := Declaration{match[1], strings.Trim(match[2], `"'`), strings.TrimSpace(match[3]), found.comment}
			declared = append(slices.DeleteFunc(declared, func(d Declaration) bool { return d.Name == next.Name }), next)
		}
	}
	return declared
}

type statement struct{ code, comment string }

// statements splits source at the line ends and semicolons outside strings and brackets.
func statements(source string) (found []statement) {
	var code []byte
	comment, depth := "", 0
	for rest := source + "\n"; rest != ""; {
		size := 1
		switch c := rest[0]; {
		case c == '"' || c == '\'':
			size = stringLength(rest)
			code = append(code, rest[:size]...)
		case c == '#':
			size = strings.IndexByte(rest, '\n')
			comment = strings.TrimSpace(strings.TrimLeft(rest[:size], "#"))
		case (c == '\n' || c == ';') && depth == 0:
			found, code, comment = append(found, statement{string(code), comment}), code[:0], ""
			size = len(rest) - len(strings.TrimPrefix(rest[1:], map[byte]string{';': " "}[c]))
		case c == '\n':
			size = len(rest) - len(strings.TrimLeft(rest, " \t\r\n"))
		default:
			depth = max(0, depth+strings.Count("([{", rest[:1])-strings.Count(")]}", rest[:1]))
			code = append(code, c)
		}
		rest = rest[size:]
	}
	return found
}

func stringLength(text string) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	for i := len(quote); i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.HasPrefix(text[i:], quote) {
			return i + len(quote)
		}
	}
	return len(text)
}

type kind int

const (
	unknown kind = iota
	text
	number
	truth
)

// kind is what the default is, or what the items of a default list are.
func (d Declaration) kind() kind {
	first := d.Default
	for _, opening := range []string{"[", "(", "c(", "list("} {
		first = strings.TrimPrefix(first, opening)
	}
	first = strings.TrimSpace(first)
	annotated := strings.FieldsFunc(d.Type, func(r rune) bool { return strings.ContainsRune("[]|, ", r) })
	annotated = slices.DeleteFunc(annotated, func(word string) bool {
		return slices.Contains([]string{"None", "Optional", "list", "List"}, word)
	})
	if unprefixed := strings.TrimLeft(first, "rRfFuU"); strings.IndexAny(unprefixed, `"'`) == 0 && len(first)-len(unprefixed) <= 2 ||
		slices.Equal(annotated, []string{"str"}) {
		return text
	}
	first, _, _ = strings.Cut(strings.TrimRight(first, "])"), ",")
	if _, isNumber := parseNumber(strings.TrimSuffix(first, "L")); isNumber {
		return number
	}
	if _, isTruth := parseTruth(first); isTruth {
		return truth
	}
	return unknown
}

func parseTruth(word string) (value, ok bool) {
	value = strings.EqualFold(word, "true")
	return value, value || strings.EqualFold(word, "false")
}

func (ds Declared) find(name string) (Declaration, bool) {
	for _, d := range ds {
		if d.Name == name {
			return d, true
		}
	}
	return Declaration{}, false
}

// Bind settles the type of each value that was written without quotes: it
// follows the notebook's default where it can, and else its source's own rules.
func (ds Declared) Bind(parameters Map) Map {
	bound := slices.Clone(parameters)
	for i, entry := range bound {
		d, _ := ds.find(entry.Name)
		bound[i].Value = d.bind(entry.Value)
	}
	return bound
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
	return declared.Bind(m)
}

func (d Declaration) bind(value Value) Value {
	switch value := value.(type) {
	case []Value:
		items := make([]Value, len(value))
		for i, item := range value {
			items[i] = d.bind(item)
		}
		return items
	case Map:
		return Declared{}.Bind(value)
	case bare:
		_, untyped := value.typed.(string)
		switch d.kind() {
		case text:
			// An empty YAML value, and None for an optional text, still mean nothing.
			if value.typed != nil || value.text == "None" && d.Default != "None" {
				return value.text
			}
		case number:
			if parsed, ok := parseNumber(value.text); ok && untyped {
				return parsed
			}
		case truth:
			if parsed, ok := parseTruth(value.text); ok {
				return parsed
			}
		}
		return value.typed
	}
	return value
}

// Doubts describes each parameter that the notebook does not declare.
func (ds Declared) Doubts(parameters Map) (doubts []string) {
	for _, entry := range parameters {
		if _, found := ds.find(entry.Name); found || strings.HasPrefix(entry.Name, "PAPERMILL_") {
			continue
		}
		doubt := fmt.Sprintf("the parameters cell has no %q", entry.Name)
		if near := ds.nearest(entry.Name); near != "" {
			doubt += fmt.Sprintf("; did you mean %q?", near)
		}
		doubts = append(doubts, doubt)
	}
	return doubts
}

// Meant is the declared name, given no value, of which an undeclared one looks like a misspelling. It may be empty.
func (ds Declared) Meant(name string, given Map) string {
	if _, found := ds.find(name); found {
		return ""
	}
	meant := ds.nearest(name)
	if slices.ContainsFunc(given, func(entry Entry) bool { return entry.Name == meant }) {
		return ""
	}
	return meant
}

// FirstUse reports whether code has a name, and whether the first that it does with it is to set it anew.
func FirstUse(source, name string) (used, replaced bool) {
	has := func(code string) bool {
		words := strings.FieldsFunc(code, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		return slices.Contains(words, name) || strings.Contains(name, ".") && strings.Contains(code, name)
	}
	for _, found := range statements(source) {
		if has(found.code) {
			match := assignment().FindStringSubmatch(found.code)
			return true, match != nil && match[1] == name && !has(match[3])
		}
	}
	return false, false
}

// plain drops what people vary in a name: letter case and separators.
func plain(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" \u00a0_-.", r) }), ""))
}

func (ds Declared) nearest(name string) (nearest string) {
	best := 1 + max(1, len(name)/3)
	for _, d := range ds {
		if distance := editDistance(plain(name), plain(d.Name)); distance < best {
			nearest, best = d.Name, distance
		}
	}
	return nearest
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
