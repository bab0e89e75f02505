package textformat

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"omicos/internal/jsonx"
)

const quoted = `"(?:[^"\\]|\\.)*"|'[^']*'`

var (
	// "# %%time" is a magic, not a marker. The last three forms are older ones that VS Code accepts.
	markerLine = pattern(`^(\s*#\s*%{2,})(\s.*)?$|^# ?(?:<codecell>|(<markdowncell>)|In\[[\d ]*\]:?)\s*$`)
	kindWord   = pattern(`\[(markdown|md|raw)\]`)
	// attribute matches name=value, and "name": value in the JSON form.
	attribute = pattern(`(?:([\w.-]+)=|"([\w.-]+)":\s*)(` + quoted + `|\[(?:` + quoted + `|[^\]"'])*\]|\{(?:` + quoted + `|[^{}"']|\{[^{}]*\})*\}|[^\s,}]+)`)
)

// marker is the line that starts a cell of a script: # %% title [kind] name=value.
type marker struct {
	opening, title, kind string
	attributes           attributes
}

func parseMarker(text string) marker {
	match := markerLine().FindStringSubmatch(text)
	m := marker{opening: "# %%", kind: code}
	if match == nil {
		return m
	}
	m.opening = cmp.Or(match[1], m.opening)
	rest := match[2]
	if first := attribute().FindStringIndex(rest); first != nil && m.attributes.parse(rest[first[0]:]) {
		rest = strings.TrimSuffix(rest[:first[0]], "{")
	}
	switch word := kindWord().FindString(rest); {
	case word == "[raw]":
		m.kind = raw
	case word != "", match[3] != "":
		m.kind = markdown
	}
	m.title = strings.TrimSpace(kindWord().ReplaceAllString(rest, ""))
	return m
}

func (m marker) String() string {
	words := []string{m.opening, m.title}
	if m.kind != code {
		words = append(words, "["+m.kind+"]")
	}
	return joinWords(append(words, m.attributes.String())...)
}

func joinWords(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// attributes is a cell's metadata as jupytext writes it, each value still in JSON.
type attributes []option

// parse reads text if it holds nothing but attributes; a title may well hold "k=5".
func (a *attributes) parse(text string) bool {
	if strings.Trim(attribute().ReplaceAllString(text, ""), " \t,{}") != "" {
		return false
	}
	for _, match := range attribute().FindAllStringSubmatch(text, -1) {
		*a = append(*a, option{match[1] + match[2], match[3]})
	}
	return true
}

func (a attributes) text(name string) (text string) {
	_ = yaml.Unmarshal([]byte(valueOf(a, name)), &text)
	return text
}

func (a attributes) tags() (tags []string) {
	_ = yaml.Unmarshal([]byte(valueOf(a, "tags")), &tags)
	return tags
}

// with sets an attribute to a value in JSON, or removes it if that is empty.
func (a attributes) with(name, value string) attributes {
	changed := slices.DeleteFunc(slices.Clone(a), func(o option) bool { return o.name == name })
	if value != "" {
		changed = append(changed, option{name, value})
	}
	return changed
}

func (a attributes) withText(name, text string) attributes {
	if text == a.text(name) {
		return a
	} else if text == "" {
		return a.with(name, "")
	}
	return a.with(name, quote(text))
}

func (a attributes) withTags(tags []string) attributes {
	if slices.Equal(tags, a.tags()) {
		return a
	} else if len(tags) == 0 {
		return a.with("tags", "")
	}
	return a.with("tags", "["+quoteAll(tags)+"]")
}

func (a attributes) String() string {
	words := make([]string, len(a))
	for i, o := range a {
		words[i] = o.name + "=" + o.value
	}
	return joinWords(words...)
}

// quote writes a string that JSON, YAML and R read alike.
func quote(text string) string { return string(jsonx.Raw(text)) }

func quoteAll(texts []string) string { return strings.Join(mapped(texts, quote), ", ") }
