package approval

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/internal/op"
)

// bare shows a call by its arguments, one part each.
func bare(attempt op.Attempt) op.Preview {
	preview := op.Preview{Title: "Call " + attempt.Tool}
	var arguments jsonx.Object
	if jsonx.Unmarshal(attempt.Arguments, &arguments) != nil {
		preview.Parts = []op.Part{{Label: "arguments", Text: string(attempt.Arguments)}}
	}
	for _, argument := range arguments {
		value, text := argument.Value, ""
		if value.Kind() == '"' && jsonx.Unmarshal(value, &text) == nil {
			value = nil
			if strings.HasSuffix(argument.Name, "_json") {
				value = jsontext.Value(text)
			}
		}
		if value.IsValid() {
			text = op.Outline(value)
		}
		preview.Parts = append(preview.Parts, op.Part{Label: argument.Name, Text: text})
	}
	return preview
}
