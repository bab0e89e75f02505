package params

import "strings"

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

// SplitArguments cuts code at its commas, up to a closing bracket. The parts keep their spaces.
func SplitArguments(code string) (parts []string) {
	start, depth := 0, 0
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '"', '\'':
			i += stringLength(code[i:]) - 1
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth < 0 {
				code = code[:i]
			}
		case ',':
			if depth == 0 {
				parts, start = append(parts, code[start:i]), i+1
			}
		}
	}
	return append(parts, code[start:])
}
