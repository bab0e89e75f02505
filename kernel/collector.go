package kernel

import (
	"math"
	"strings"

	"omicos/internal/human"
)

const (
	// StreamLimit is how much stream text one cell keeps in its outputs.
	StreamLimit = 64_000_000
	// tailSize is how much of the end is still shown past the limit.
	tailSize = 64 << 10
)

// Collector builds a cell's outputs from what its code emits, as Jupyter does:
// it merges streams, redraws lines, clears, and updates displays. The zero
// value is ready for use; it is not safe for concurrent use.
type Collector struct {
	// Overflow takes the stream text past the limit, and says where it is kept.
	Overflow func(text string) (where string)
	// Limit is StreamLimit when zero.
	Limit int

	outputs   []Output
	open      *streamText // the last output, while it is a stream that may grow
	kept      int
	clearNext bool
	displays  bool

	cut   int64
	where string
	tail  Output
}

// Add takes the next output.
func (c *Collector) Add(output Output) {
	switch output.Type {
	case InputRequest:
		return
	case UpdateDisplay:
		c.Update(output)
		return
	case ClearOutput:
		if c.clearNext = output.Wait; !output.Wait {
			c.clear()
		}
		return
	}
	if c.clearNext {
		c.clear()
	}
	if output.Type == Stream {
		c.addText(output)
		return
	}
	c.Update(output)
	c.closeStream()
	c.displays = c.displays || output.DisplayID != ""
	c.outputs = append(c.outputs, output)
}

// Update gives new content to the displays with this output's ID, and reports
// whether there were any. An ID may be updated from any later cell.
func (c *Collector) Update(update Output) (found bool) {
	if !c.displays || update.DisplayID == "" {
		return false
	}
	for i := range c.outputs {
		if output := &c.outputs[i]; output.DisplayID == update.DisplayID {
			output.Data, output.Metadata, found = update.Data, update.Metadata, true
		}
	}
	return found
}

// Empty reports whether there are no outputs.
func (c *Collector) Empty() bool { return len(c.outputs) == 0 && c.open == nil && c.cut == 0 }

// Outputs returns the outputs so far. Later changes do not affect the result.
func (c *Collector) Outputs() []Output {
	outputs, _ := c.Glance(math.MaxInt)
	return outputs
}

// Glance is Outputs at a cost that does not grow with a stream that is still
// being written: of that one it keeps about the last limit bytes, and it
// returns how many it left out.
func (c *Collector) Glance(limit int) (outputs []Output, omitted int) {
	outputs = append(make([]Output, 0, len(c.outputs)+3), c.outputs...)
	if c.open != nil && c.cut > 0 {
		c.closeStream()
		return c.Glance(limit)
	}
	if c.open != nil {
		var text string
		text, omitted = c.open.last(limit)
		outputs = append(outputs, Output{Type: Stream, Name: c.open.name, Text: text})
	}
	if c.cut > 0 {
		end := c.tail
		end.Text = LastLines(end.Text, tailSize)
		outputs = append(outputs, Notice("the text is cut here. "+human.Bytes(c.cut)+" more "+c.where+". It ends with:"), end)
	}
	return outputs, omitted
}

func (c *Collector) clear() {
	*c = Collector{Overflow: c.Overflow, Limit: c.Limit}
}

func (c *Collector) closeStream() {
	if c.open != nil {
		text, _ := c.open.last(math.MaxInt)
		closed := Output{Type: Stream, Name: c.open.name, Text: text}
		c.outputs, c.kept, c.open = append(c.outputs, closed), c.kept+closed.Size(), nil
	}
}

func (c *Collector) addText(output Output) {
	if c.open != nil && c.open.name != output.Name {
		c.closeStream()
	}
	room := c.Limit - c.kept
	if c.Limit == 0 {
		room += StreamLimit
	}
	if c.open != nil {
		room -= c.open.size()
	}
	text, excess := output.Text, ""
	if c.cut > 0 || room <= 0 {
		text, excess = "", text
	} else if len(text) > room {
		end := strings.LastIndexByte(text[:room], '\n') + 1
		text, excess = text[:end], text[end:]
	}
	if text != "" {
		if c.open == nil {
			c.open = &streamText{name: output.Name}
		}
		c.open.write(text)
	}
	if excess != "" {
		c.addExcess(output.Name, excess)
	}
}

func (c *Collector) addExcess(name, text string) {
	c.cut += int64(len(text))
	c.where = "was not kept"
	if c.Overflow != nil {
		c.where = c.Overflow(text)
	}
	c.tail = Output{Type: Stream, Name: name, Text: LastLines(c.tail.Text, tailSize) + text}
}
