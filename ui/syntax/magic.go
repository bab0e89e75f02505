package syntax

import (
	"regexp"
	"strings"
	"sync"

	"omicos/ui/theme"
)

// magicPattern captures what leads up to an IPython escape, and the escape.
// It leaves alone "% x" and "!= x", which can begin a continued expression.
var magicPattern = lazyPattern(`^(\s*(?:[\w.]+(?:\s*,\s*[\w.]+)*\s*=\s*)?)(?:(%%?[A-Za-z_]\w*)|(!!?)(?:[^=]|$))`)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func isMagic(line string) bool {
	return strings.ContainsAny(line, "%!") && magicPattern().MatchString(line)
}

// magicLine highlights a line for which isMagic holds. A cell magic on the
// first line, such as %%bash, sets the language of the rest.
func magicLine(current state, line string) (spans, state) {
	match := magicPattern().FindStringSubmatch(line)
	lead, escape := match[1], match[2]+match[3]
	end := len(lead) + len(escape)

	arguments := Plain
	switch escape {
	case "!", "!!", "%sx", "%system":
		arguments = Shell
	case "%time", "%timeit", "%prun":
		arguments = Python
	}
	if name, isCell := strings.CutPrefix(escape, "%%"); isCell && !current.started && Named(name) != Plain {
		current.language = Named(name)
	}
	result, _ := lex(Python, "", lead)
	rest, _ := lex(arguments, "", line[end:])
	return result.to(end, theme.Magic).then(end, rest), current
}
