package params

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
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

func (ds Declared) find(name string) (Declaration, bool) {
	for _, d := range ds {
		if d.Name == name {
			return d, true
		}
	}
	return Declaration{}, false
}

// Has reports whether a name is declared.
func (ds Declared) Has(name string) bool {
	_, found := ds.find(name)
	return found
}

// IsDefault reports whether a value is plainly the one that the notebook has anyway.
func (ds Declared) IsDefault(language string, given Entry) bool {
	d, found := ds.find(given.Name)
	return found && strings.ReplaceAll(d.Default, "'", `"`) == Literal(language, given.Value)
}

// Doubts describes each parameter that the notebook does not declare.
func (ds Declared) Doubts(parameters Map) (doubts []string) {
	for _, entry := range parameters {
		if ds.Has(entry.Name) || strings.HasPrefix(entry.Name, "PAPERMILL_") {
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
	if ds.Has(name) {
		return ""
	}
	meant := ds.nearest(name)
	if slices.ContainsFunc(given, func(entry Entry) bool { return entry.Name == meant }) {
		return ""
	}
	return meant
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
