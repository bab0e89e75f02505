package params

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// Names is the set of words in code that could be identifiers.
func Names(code string) map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsFuncSeq(code, func(r rune) bool { return !isWordRune(r) }) {
		names[name] = true
	}
	return names
}

// FirstUse reports whether code has a name, and whether the first that it does with it is to set it anew.
func FirstUse(source, name string) (used, replaced bool) {
	has := func(code string) bool {
		return Names(code)[name] || strings.Contains(name, ".") && strings.Contains(code, name)
	}
	for _, found := range statements(source) {
		if has(found.code) {
			match := assignment().FindStringSubmatch(found.code)
			return true, match != nil && match[1] == name && !has(match[3])
		}
	}
	return false, false
}

// Reads reports whether code uses the value of a variable. Text, fields, functions and arguments of that name do not count.
func Reads(source, name string) bool {
	return strings.Contains(source, name) && slices.ContainsFunc(statements(source), func(s statement) bool { return reads(s.code, name) })
}

func reads(code, name string) bool {
	for i := 0; i < len(code); i++ {
		before := code[:i]
		if code[i] == '"' || code[i] == '\'' {
			size := stringLength(code[i:])
			prefix := strings.ToLower(before[len(strings.TrimRightFunc(before, isWordRune)):])
			if strings.Trim(prefix, "r") == "f" || strings.Contains(before, "glue(") {
				for _, field := range strings.Split(code[i:i+size], "{")[1:] {
					if field, _, _ = strings.Cut(field, "}"); reads(field, name) {
						return true
					}
				}
			}
			i += size - 1
		} else if after, found := strings.CutPrefix(code[i:], name); found && isVariable(before, after) {
			return true
		}
	}
	return false
}

// isVariable reports whether a name between these two is read.
func isVariable(before, after string) bool {
	whole := strings.TrimRightFunc(before, isWordRune) == before && strings.TrimLeftFunc(after, isWordRune) == after
	after = strings.TrimLeft(after, " ")
	set := strings.HasPrefix(after, "<-") || strings.HasPrefix(after, "=") && !strings.HasPrefix(after, "==")
	return whole && !set && !strings.HasPrefix(after, "(") && strings.TrimRight(before, ".$@") == before
}

// idleStatement matches one that declares, defines a function or a formula, or only shows or checks a value.
var idleStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((async def|def|class|import|from|assert) |(print|display|cat|message|stopifnot|log\w*\.\w+)\(|[\w.]+\s*(:[^=\n]*)?$)` +
		`|^[^\n"']*(=|<-)\s*(lambda\b|function ?\(|\\\(|[\w.]*\s*~)`)
})

// blocks are the top-level statements, each with the indented lines below it.
func blocks(source string) (found []string) {
	for _, s := range statements(source) {
		if code := strings.TrimSpace(s.code); code != "" && len(found) > 0 && unicode.IsSpace(rune(s.code[0])) {
			found[len(found)-1] += "\n" + code
		} else if code != "" {
			found = append(found, code)
		}
	}
	return found
}

// Outrun returns a statement of the parameters cell that works with the default of name, before the given
// value comes, or "". One that only sets a variable counts if matters says so of that variable.
func Outrun(source, name string, given Map, matters func(variable string) bool) string {
	stale := []string{name}
	for _, code := range blocks(source) {
		readsStale := slices.ContainsFunc(stale, func(name string) bool { return reads(code, name) && !strings.Contains(code, "for "+name+" in ") })
		if !readsStale || idleStatement().MatchString(code) || sets(code, name) {
			continue
		}
		match := assignment().FindStringSubmatch(code)
		if match == nil {
			return code
		} else if _, isGiven := given.Get(match[1]); isGiven {
			continue
		} else if matters(match[1]) {
			return code
		}
		stale = append(stale, match[1])
	}
	return ""
}

// sets reports whether code is part of making the default: a, name = 1, 2, or if name is None: name = 1.
func sets(code, name string) bool {
	return regexp.MustCompile(`(?m)(^|[:){]\s+)([\w.]+, ?)*` + regexp.QuoteMeta(name) + `(, ?[\w.]+)*\s*(:[^=\n]*)?(=[^=]|<-)`).MatchString(code)
}
