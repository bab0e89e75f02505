package report

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/kernel"
	"omicos/notebook"
)

func (r *report) output(output kernel.Output, cell notebook.Cell) string {
	switch {
	case output.Type == kernel.Error:
		return terminalText("error", output.PlainText())
	case output.Type == kernel.Stream && output.Name == kernel.Stderr:
		return terminalText("stderr", output.Text)
	case output.Type == kernel.Stream:
		return terminalText("text", output.Text)
	}
	if figure := figure(output); figure != "" {
		return `<div class="output">` + figure + "</div>"
	}
	// HTML that does its work in a script has nothing left to show, so the next form is tried.
	rich, isRich := output.Data.Text("text/html")
	if source, isMarkdown := output.Data.Text("text/markdown"); !isRich && isMarkdown {
		rich = r.fromMarkdown(source)
	}
	if cleaned := r.clean(rich, cell, nil); showsSomething(cleaned) {
		return `<div class="output">` + cleaned + "</div>"
	}
	if tex, isTeX := output.TeX(); isTeX {
		return terminalText("text", tex)
	}
	for _, mime := range []string{"text/plain", "application/json"} {
		text, isText := output.Data.Text(mime)
		if value := output.Data[mime].Clone(); mime == "application/json" && value.Indent(jsontext.WithIndent("  ")) == nil {
			text, isText = string(value), true
		}
		if isText {
			return terminalText("text", text)
		}
	}
	forms := strings.Join(slices.Sorted(maps.Keys(output.Data)), ", ")
	return `<p class="output missing">This output needs Jupyter to show it (` + html.EscapeString(forms) + ").</p>"
}

// figure returns the output as an image element, in which not even an SVG can run a script.
func figure(output kernel.Output) string {
	mime, address := imageIn(output.Data)
	if address == "" {
		return ""
	}
	description, _ := output.Data.Text("text/plain")
	size := ""
	for _, side := range []string{"height", "width"} {
		var pixels float64
		if output.Metadata.Child(mime).Decode(side, &pixels) && pixels >= 1 {
			size += fmt.Sprintf(` %s="%.0f"`, side, pixels)
		}
	}
	return fmt.Sprintf(`<img alt="%s"%s src="%s">`, html.EscapeString(description), size, address)
}
