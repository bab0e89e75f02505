// Package output shows what code has produced, in a notebook or the console.
package output

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/figures/termgfx"
	"omicos/kernel"
	"omicos/ui/dialog"
	"omicos/ui/render"
)

// mostText bounds what is laid out inline. The pager has the rest.
const mostText = 32 << 10

// Item is one output, decoded into the best form that a terminal can show.
type Item struct {
	text string
	// endMatters folds the start away, as for a stream; cut says that some text is gone already.
	endMatters, cut  bool
	markdown, stderr bool
	table            *render.Table
	image            termgfx.Image
	extension        string
	// traceback is set for an error whose text is whole.
	traceback []string
	unparsed  bool
	// unshown names the forms of an output that has none for a terminal.
	unshown string

	figure  string // its key in Graphics
	problem error
	layout  layout
	rows    []string
}

// Decode prepares an output. It can be slow, so call it in the background. cut says that a stream's start is missing.
func Decode(output kernel.Output, cut bool) *Item {
	item := &Item{text: output.PlainText(), cut: cut, endMatters: output.Type == kernel.Stream || output.Type == kernel.Error}
	if item.stderr = output.Name == kernel.Stderr; !item.endMatters {
		item.decodeRich(output)
	}
	if item.unparsed = unparsed(output); len(item.text) <= mostText {
		item.traceback = output.Traceback
	} else {
		item.cut = true
		if item.endMatters {
			item.text = strings.Clone(kernel.LastLines(item.text, mostText))
		} else {
			item.text = strings.ToValidUTF8(strings.Clone(item.text[:mostText]), "")
		}
	}
	return item
}

func (item *Item) decodeRich(output kernel.Output) {
	for _, form := range [][2]string{{"image/png", ".png"}, {"image/jpeg", ".jpg"}, {"image/gif", ".gif"}, {"image/svg+xml", ".svg"}} {
		if data, ok := output.Data.Bytes(form[0]); ok {
			var size struct {
				Width  float64 `json:"width"`
				Height float64 `json:"height"`
			}
			output.Metadata.Decode(form[0], &size)
			item.image, item.extension = termgfx.Image{Data: data, Width: int(size.Width), Height: int(size.Height)}, form[1]
			return
		}
	}
	html, hasHTML := output.Data.Text("text/html")
	if table, ok := render.ParseTable(html); ok {
		item.table = table
		return
	}
	// R gives every vector as Markdown too, and its plain form is the one that R users know.
	markdown, hasMarkdown := output.Data.Text("text/markdown")
	latex, hasLaTeX := output.Data.Text("text/latex")
	plainIsEmpty := kernel.NamesOnly(item.text)
	switch {
	case hasMarkdown && (plainIsEmpty || !hasHTML):
		item.text, item.markdown = markdown, true
	case hasHTML && plainIsEmpty:
		item.text, item.markdown = "<div>"+strings.ReplaceAll(html, "\n\n", "\n")+"</div>", true
	case hasLaTeX && plainIsEmpty:
		item.text, item.markdown = latex, true
	case plainIsEmpty && output.Data["application/json"] != nil:
		value := output.Data["application/json"].Clone()
		_ = value.Indent(jsontext.WithIndent("  ")) // if that fails, it is shown as it is
		item.text = string(value)
	case item.text == "":
		item.unshown = strings.Join(slices.Sorted(maps.Keys(output.Data)), ", ")
	}
}

// IsFigure reports whether the item is an image.
func (item *Item) IsFigure() bool { return item.image.Data != nil }

// PagerLines is all the text of some outputs. Call it in the background.
func PagerLines(outputs []kernel.Output) []string {
	var text strings.Builder
	for _, output := range outputs {
		if markdown, ok := output.Data.Text("text/markdown"); ok && output.Data["text/html"] == nil {
			text.WriteString(markdown + "\n")
		} else {
			text.WriteString(output.PlainText())
		}
	}
	return dialog.Lines(text.String())
}
