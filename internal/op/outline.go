package op

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
)

// Outline writes all of a JSON value for a Part: a line for each item or member, and text without escapes.
// Only a text that would pass for another kind of value keeps its quotes.
func Outline(value jsontext.Value) string {
	var (
		text    string
		items   []jsontext.Value
		members jsonx.Object
		lines   []string
	)
	indented := func(value jsontext.Value) string { return strings.ReplaceAll(Outline(value), "\n", "\n  ") }
	switch kind := value.Kind(); {
	case kind == '"' && jsonx.Unmarshal(value, &text) == nil && text != "" && !jsontext.Value(text).IsValid():
		return text
	case kind == '[' && jsonx.Unmarshal(value, &items) == nil:
		for _, item := range items {
			lines = append(lines, "- "+indented(item))
		}
	case kind == '{' && jsonx.Unmarshal(value, &members) == nil:
		for _, member := range members {
			shown, gap := indented(member.Value), " "
			if strings.Contains(shown, "\n") || strings.ContainsRune("[{", rune(member.Value.Kind())) {
				gap = "\n  "
			}
			lines = append(lines, member.Name+":"+gap+shown)
		}
	}
	if lines == nil {
		return string(value)
	}
	return strings.Join(lines, "\n")
}
