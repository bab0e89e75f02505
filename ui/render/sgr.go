package render

import (
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

type penID uint32

const plainPen penID = 0

type penChange struct {
	from       penID
	parameters string
}

// A penCase numbers the styles that a stream uses. Their sequences are written
// afresh from the parsed style, never copied from the input.
type penCase struct {
	styles    []uv.Style
	sequences []string
	ids       map[string]penID
	changes   map[penChange]penID
}

func newPenCase() *penCase {
	return &penCase{
		styles:    []uv.Style{{}},
		sequences: []string{""},
		ids:       map[string]penID{ansi.ResetStyle: plainPen},
		changes:   map[penChange]penID{},
	}
}

// after returns the pen that an SGR sequence turns another into.
func (c *penCase) after(from penID, parameters string) penID {
	change := penChange{from, parameters}
	if id, known := c.changes[change]; known {
		return id
	}
	style := c.styles[from]
	uv.ReadStyle(parseParameters(parameters), &style)
	// Output may neither hide itself nor flash.
	style.Attrs &^= uv.AttrConceal | uv.AttrBlink | uv.AttrRapidBlink
	sequence := style.String()
	id, known := c.ids[sequence]
	if !known {
		id = penID(len(c.styles))
		c.styles, c.sequences = append(c.styles, style), append(c.sequences, sequence)
		c.ids[sequence] = id
	}
	c.changes[change] = id
	return id
}

// parseParameters reads digits separated by semicolons and colons.
func parseParameters(text string) ansi.Params {
	const largest = 1 << 16
	var parameters ansi.Params
	value := 0
	for _, b := range []byte(text) {
		if b == ';' || b == ':' {
			parameters = append(parameters, ansi.Param(ansi.Parameter(value, b == ':')))
			value = 0
		} else {
			value = min(value*10+int(b-'0'), largest)
		}
	}
	return append(parameters, ansi.Param(value))
}
