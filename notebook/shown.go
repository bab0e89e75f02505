package notebook

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"omicos/kernel"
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

// quotedCode is the line under a Python warning, and the call in an R warning or error.
var quotedCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(:\d+: \w+: .*)\n  \S.*|^(Error|Warning message) in .*?(:\s)`)
})

// ShownOutputs leaves out what the tags remove-stdout and remove-stderr name. The first covers all that is neither an
// image nor an error, as knitr's results='hide' does. Without the source, tracebacks and warnings do not quote it.
func (c Cell) ShownOutputs(withSource bool) (shown []kernel.Output) {
	for _, output := range c.Outputs() {
		isImage := slices.ContainsFunc(slices.Collect(maps.Keys(output.Data)), func(mime string) bool { return strings.HasPrefix(mime, "image/") })
		switch {
		case output.Type == kernel.Error:
			if !withSource {
				output.Traceback, output.ErrorValue = nil, quotedCode().ReplaceAllString(output.ErrorValue, "$1$2$3")
			}
		case output.Name == kernel.Stderr:
			if c.HasTag("remove-stderr") {
				continue
			} else if !withSource {
				output.Text = quotedCode().ReplaceAllString(output.Text, "$1$2$3")
			}
		case !isImage && c.HasTag("remove-stdout"):
			continue
		}
		shown = append(shown, output)
	}
	return shown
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
