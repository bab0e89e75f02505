package notebook

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/kernel"
	"omicos/notebook/textformat"
)

// Kind is a cell's type. Files may hold kinds other than these three.
type Kind string

// The kinds of cell in format 4.
const (
	Code     Kind = "code"
	Markdown Kind = "markdown"
	Raw      Kind = "raw"
)

// Cell is one cell. A copy is a snapshot: setters replace contents and never change them in place.
type Cell struct {
	// ID is unique in its notebook, also in formats that do not save it.
	ID string

	kind    Kind
	source  string
	fields  jsonx.Object
	outputs []kernel.Output    // when not nil, these stand in for the outputs field
	origin  *textformat.Origin // its lines in a text format
}

// NewID returns a random cell ID.
func NewID() string {
	var id [4]byte
	_, _ = rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// NewCell returns a cell with no outputs.
func NewCell(id string, kind Kind, source string) Cell {
	cell := Cell{ID: id, fields: jsonx.Object{}.With("metadata", jsonx.Object{}).With("source", []string{})}
	cell.SetKind(kind)
	cell.SetSource(source)
	return cell
}

// Kind returns the cell's type.
func (c Cell) Kind() Kind { return c.kind }

// SetKind changes the type, and drops the fields that the new one may not have.
func (c *Cell) SetKind(kind Kind) {
	if kind == c.kind {
		return
	}
	c.kind, c.outputs = kind, nil
	c.fields = c.fields.With("cell_type", kind).Without("outputs", "execution_count")
	if kind == Code {
		c.fields = c.fields.Without("attachments")
		c.SetResult(0, nil)
	}
}

// Source returns the cell's text.
func (c Cell) Source() string { return c.source }

// SetSource replaces the cell's text.
func (c *Cell) SetSource(source string) {
	if source != c.source {
		c.source, c.fields = source, c.fields.With("source", slices.Collect(splitLines(source)))
	}
}

// Runnable reports whether the cell is code and not blank.
func (c Cell) Runnable() bool { return c.kind == Code && strings.TrimSpace(c.source) != "" }

// Metadata returns the cell's metadata.
func (c Cell) Metadata() jsonx.Object { return c.fields.Child("metadata") }

// SetMetadata replaces the cell's metadata.
func (c *Cell) SetMetadata(metadata jsonx.Object) { c.fields = c.fields.With("metadata", metadata) }

// Tags returns the cell's tags.
func (c Cell) Tags() (tags []string) {
	c.Metadata().Decode("tags", &tags)
	return tags
}

// HasTag reports whether the cell has that tag.
func (c Cell) HasTag(tag string) bool { return slices.Contains(c.Tags(), tag) }

// Condition is the R expression that says whether a chunk runs, or empty.
func (c Cell) Condition() (expression string) {
	c.Metadata().Decode("eval", &expression)
	return expression
}

// Origin is what the cell was in a text format, or nil.
func (c Cell) Origin() *textformat.Origin { return c.origin }

// SetTags replaces the cell's tags.
func (c *Cell) SetTags(tags []string) {
	if !slices.Equal(tags, c.Tags()) {
		c.SetMetadata(c.Metadata().With("tags", tags))
	}
}

// Count is the cell's execution count, or zero if it has none.
func (c Cell) Count() (count int) {
	c.fields.Decode("execution_count", &count)
	return count
}

// SetResult replaces the execution count (zero for none) and the outputs of a code cell.
func (c *Cell) SetResult(count int, outputs []kernel.Output) {
	if c.kind != Code {
		return
	}
	c.fields = c.fields.With("execution_count", storedCount(count)).With("outputs", jsontext.Value("[]"))
	c.outputs = outputs
}

// HasOutputs reports whether there are any, without decoding them.
func (c Cell) HasOutputs() bool {
	stored := c.fields.Get("outputs")
	return len(c.outputs) > 0 || stored.Kind() == '[' && stored[1:].Kind() != ']'
}

// Outputs decodes the cell's outputs. One that is malformed is left out here, and kept in the file.
func (c Cell) Outputs() []kernel.Output {
	if c.outputs != nil {
		return c.outputs
	}
	var stored []jsontext.Value
	c.fields.Decode("outputs", &stored)
	var outputs []kernel.Output
	for _, raw := range stored {
		var output struct {
			kernel.Output
			Text jsontext.Value `json:"text"`
		}
		if jsonx.Unmarshal(raw, &output) == nil {
			output.Output.Text, _ = kernel.JoinedText(output.Text)
			outputs = append(outputs, output.Output)
		}
	}
	return outputs
}

// Attachment returns the file that the cell's Markdown calls attachment:name, or nil.
func (c Cell) Attachment(name string) (forms kernel.Bundle) {
	c.fields.Child("attachments").Decode(name, &forms)
	return forms
}
