package syntax

import "strings"

// PlainElement reads white space and then an element like <use xlink:href="#a" x="1"/>. It has no content,
// entity or character beyond ASCII, and no prefix but that of xlink:href. Any other needs a reader of XML.
func PlainElement(text string) (name string, attributes []Declaration, rest string, ok bool) {
	if rest, ok = strings.CutPrefix(skipSpace(text), "<"); !ok {
		return "", nil, text, false
	}
	name, rest = cutName(rest)
	attributes = make([]Declaration, 0, 4)
	for name != "" {
		next := skipSpace(rest)
		if after, ends := strings.CutPrefix(next, "/>"); ends {
			return name, attributes, after, true
		}
		if strings.HasPrefix(next, "xlink:href=") {
			next = next[len("xlink:"):]
		}
		var key, value string
		if key, rest = cutName(next); key == "" || key == "xmlns" || !strings.HasPrefix(rest, `="`) {
			break
		} else if value, rest, ok = strings.Cut(rest[len(`="`):], `"`); !ok || !isPlain(value) {
			break
		}
		attributes = append(attributes, Declaration{Name: key, Value: strings.TrimSpace(value)})
	}
	return "", nil, text, false
}

func skipSpace(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\n' || text[0] == '\t' || text[0] == '\r') {
		text = text[1:]
	}
	return text
}

func cutName(text string) (name, rest string) {
	end := 0
	for end < len(text) && (text[end]|0x20-'a' < 26 || end > 0 && (text[end] == '-' || text[end]-'0' < 10)) {
		end++
	}
	return text[:end], text[end:]
}

func isPlain(value string) bool {
	for _, c := range []byte(value) {
		if c < ' ' && c != '\n' || c > '~' || c == '&' || c == '<' {
			return false
		}
	}
	return !strings.Contains(value, "]]>")
}
