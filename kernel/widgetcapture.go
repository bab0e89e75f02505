package kernel

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
)

// capture is the content of an Output widget. Unlike a cell, it keeps redrawn lines as they were written.
type capture struct {
	outputs   []Output
	text      *strings.Builder // behind the last output, while that is a stream that may grow
	textSize  int
	clearNext bool
	// ahead is true when outputs is newer than the value in the model's state.
	ahead bool
}

// add reports whether the content has changed.
func (c *capture) add(output Output) bool {
	if output.Type == ClearOutput && output.Wait {
		c.clearNext = true
		return false
	}
	if output.Type == ClearOutput || c.clearNext {
		*c = capture{}
	}
	c.ahead = true
	switch output.Type {
	case ClearOutput:
	case Stream:
		c.addText(output)
	default:
		c.outputs, c.text = append(c.outputs, output), nil
	}
	return true
}

func (c *capture) addText(output Output) {
	if c.textSize > StreamLimit {
		return
	}
	if c.textSize += len(output.Text); c.textSize > StreamLimit {
		output = Notice("the text of this widget is cut here")
	}
	last := len(c.outputs) - 1
	if last < 0 || c.outputs[last].Type != Stream || c.outputs[last].Name != output.Name {
		c.outputs, c.text, last = append(c.outputs, Output{Type: Stream, Name: output.Name}), nil, last+1
	}
	if c.text == nil {
		c.text = &strings.Builder{}
		c.text.WriteString(c.outputs[last].Text)
	}
	c.text.WriteString(output.Text)
	c.outputs[last].Text = c.text.String()
}

// setByKernel notes that the kernel has set the content. With adopt, later outputs are added to that.
func (c *capture) setByKernel(outputs []Output, adopt bool) {
	if c.ahead = false; adopt {
		*c = capture{outputs: outputs}
	}
}

func (c *capture) stored() jsontext.Value {
	outputs := make([]jsonx.Object, len(c.outputs))
	for i, output := range c.outputs {
		outputs[i] = output.Stored()
	}
	return jsonx.Raw(outputs)
}
