package notebook

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/kernel"
)

// output writes an output byte for byte as nbformat does.
func (e *encoder) output(output kernel.Output) {
	field := func(name, text string) {
		e.text(name)
		e.text(text)
	}
	e.token(jsontext.BeginObject)
	switch output.Type {
	case kernel.Stream:
		field("name", output.Name)
		field("output_type", string(output.Type))
		e.text("text")
		e.list(splitLines(output.Text))
	case kernel.Error:
		field("ename", output.ErrorName)
		field("evalue", output.ErrorValue)
		field("output_type", string(output.Type))
		e.text("traceback")
		e.list(slices.Values(output.Traceback))
	default:
		e.text("data")
		e.bundle(output.Data)
		if output.Type == kernel.ExecuteResult {
			e.text("execution_count")
			e.value(storedCount(output.Count))
		}
		e.text("metadata")
		e.sorted(jsonx.Raw(output.Metadata))
		field("output_type", string(output.Type))
	}
	e.token(jsontext.EndObject)
}

func (e *encoder) bundle(bundle kernel.Bundle) {
	e.token(jsontext.BeginObject)
	for _, mime := range slices.Sorted(maps.Keys(bundle)) {
		e.text(mime)
		if kernel.IsTextual(mime) {
			if text, ok := bundle.Text(mime); ok {
				e.list(splitLines(text))
				continue
			}
		}
		e.sorted(bundle[mime])
	}
	e.token(jsontext.EndObject)
}

func storedCount(count int) jsontext.Value {
	if count <= 0 {
		return jsontext.Value("null")
	}
	return jsonx.Raw(count)
}

// splitLines cuts text after each of the line ends that Python's str.splitlines knows.
func splitLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i, r := range text {
			isEnd := r >= '\n' && r <= '\r' || r >= 0x1c && r <= 0x1e || r == 0x85 || r == 0x2028 || r == 0x2029
			if !isEnd || strings.HasPrefix(text[i:], "\r\n") {
				continue
			}
			end := i + utf8.RuneLen(r)
			if !yield(text[start:end]) {
				return
			}
			start = end
		}
		if start < len(text) {
			yield(text[start:])
		}
	}
}
