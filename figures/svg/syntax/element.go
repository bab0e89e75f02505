package syntax

import "strings"

// Tag starts an element.
type Tag struct {
	Name       string
	Attributes []Declaration
}

// PlainElement reads white space and then one point of a plot: an empty element like <use xlink:href="#a" x="1"/>,
// or a <g> around one. It gives the outer tag first, or none if the text needs a reader of XML.
func PlainElement(text string) (tags []Tag, rest string) {
	outer, rest, ok := plainTag(text)
	if after, empty := strings.CutPrefix(rest, "/>"); ok && empty {
		return []Tag{outer}, after
	} else if rest, open := strings.CutPrefix(rest, ">"); ok && open && outer.Name == "g" {
		inner, rest, ok := plainTag(rest)
		rest, empty := strings.CutPrefix(rest, "/>")
		if rest, closed := strings.CutPrefix(skipSpace(rest), "</g>"); ok && empty && closed {
			return []Tag{outer, inner}, rest
		}
	}
	return nil, text
}

// plainTag reads up to the first thing that is not an attribute of ASCII with no entity, and no prefix but that of xlink:href.
func plainTag(text string) (tag Tag, rest string, ok bool) {
	rest, ok = strings.CutPrefix(skipSpace(text), "<")
	tag.Name, rest = cutName(rest)
	tag.Attributes = make([]Declaration, 0, 4)
	for ok = ok && tag.Name != ""; ok; {
		rest = skipSpace(rest)
		start := rest
		if strings.HasPrefix(start, "xlink:href=") {
			start = start[len("xlink:"):]
		}
		key, after := cutName(start)
		after, quoted := strings.CutPrefix(after, `="`)
		if key == "" || key == "xmlns" || !quoted {
			break
		}
		var value string
		value, rest, ok = strings.Cut(after, `"`)
		tag.Attributes, ok = append(tag.Attributes, Declaration{Name: key, Value: strings.TrimSpace(value)}), ok && isPlain(value)
	}
	return tag, rest, ok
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
