package notebook

import (
	"slices"
	"strings"

	"omicos/notebook/textformat"
)

// Shown reports which parts of the cell belong in a report. It follows Jupyter's
// collapsed state, and the tags remove-cell, remove-input and remove-output in their usual spellings.
func (c Cell) Shown() (source, outputs bool) {
	removed := func(part, hidden string) (is bool) {
		c.Metadata().Child("jupyter").Decode(hidden, &is)
		return is || slices.ContainsFunc(c.Tags(), func(tag string) bool {
			tag = strings.ReplaceAll(tag, "_", "-")
			return tag == "remove-cell" || strings.TrimSuffix(tag, "s") == "remove-"+part
		})
	}
	return !removed("input", "source_hidden"), !removed("output", "outputs_hidden")
}

// StaleLabel is what a report says above stale outputs.
const StaleLabel = "Stale: the code was changed after this output was made."

// Stale reports whether the cell was edited after it made its outputs. A mark
// with another count was left behind when another program ran the cell.
func (c Cell) Stale() (stale bool) {
	mark, count := c.Metadata().Child("omicos"), c.Count()
	mark.Decode("stale", &stale)
	mark.Decode("execution_count", &count)
	return stale && count == c.Count()
}

// Title returns the title in the notebook's metadata or front matter, and the cells below any front matter.
func (n *Notebook) Title() (title string, body []Cell) {
	body = n.Cells
	if len(body) > 0 && body[0].kind == Raw {
		var isFrontMatter bool
		if title, isFrontMatter = textformat.DocumentTitle(body[0].source); isFrontMatter {
			body = body[1:]
		}
	}
	n.Metadata.Decode("title", &title)
	return title, body
}
