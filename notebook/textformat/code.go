package textformat

import (
	"slices"
	"strings"
)

// position says what a line of code begins inside of.
type position struct{ inString, inBrackets bool }

// scanCode finds the lines that continue a string or a bracket. A string that is never closed ends with its line.
func scanCode(texts []string, format Format) []position {
	positions, depth := make([]position, len(texts)), 0
	for row := 0; row < len(texts); row++ {
		positions[row].inBrackets = depth > 0
		if format == PythonScript && depth == 0 && magicLine().MatchString(texts[row]) {
			continue
		}
		for rest := texts[row]; rest != "" && rest[0] != '#'; {
			char := rest[0]
			switch rest = rest[1:]; char {
			case '(', '[', '{':
				depth++
			case ')', ']', '}':
				depth = max(depth-1, 0)
			case '"', '\'', '`':
				quote, below := string(char), texts[row+1:]
				if format == PythonScript && char != '`' && strings.HasPrefix(rest, quote+quote) {
					quote, rest = quote+quote+quote, rest[2:]
				} else if format == PythonScript {
					below = nil
				}
				var rows int
				for rest, rows = skipString(quote, rest, below); rows > 0; rows-- {
					row++
					positions[row].inString = true
				}
			}
		}
	}
	return positions
}

// skipString returns what follows the closing quote, and how many rows below it is.
func skipString(quote, rest string, below []string) (after string, rows int) {
	for ; ; rows++ {
		for i := 0; i < len(rest); i++ {
			if rest[i] == '\\' {
				i++
			} else if strings.HasPrefix(rest[i:], quote) {
				return rest[i+len(quote):], rows
			}
		}
		if rows == len(below) {
			return "", 0
		}
		rest = below[rows]
	}
}

// magicLine matches IPython's syntax under any number of comment signs, so
// that a magic which was a comment in the notebook stays one.
var magicLine = pattern(`^\s*(# ?)*(%{1,3}[A-Za-z]|! ?[A-Za-z.~$\\/{]|\?{1,2}[A-Za-z]|[A-Za-z_]\w*\s*=\s*(%|!)[A-Za-z])`)

// changeMagics applies change to each magic and its continuation lines, after their indentation.
func changeMagics(texts []string, change func(string) string) []string {
	changed, continued := slices.Clone(texts), false
	for row, at := range scanCode(texts, PythonScript) {
		if !continued && (at != position{} || !magicLine().MatchString(texts[row])) {
			continue
		}
		statement := strings.TrimLeft(texts[row], " \t")
		changed[row] = strings.TrimSuffix(texts[row], statement) + change(statement)
		continued = strings.HasSuffix(statement, `\`)
	}
	return changed
}

// foreignMagic matches a cell magic whose body is not Python, and so must be a comment in a script.
var foreignMagic = pattern(`^%%(R|bash|sh|script|sql|html|javascript|js|latex|markdown|svg|perl|ruby|julia|cython)(?: (.+))?$`)
