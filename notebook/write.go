package notebook

import (
	"bytes"
	"io"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
	"omicos/notebook/textformat"
)

// Save replaces the file at path, unless it has changed from the expected state.
// The extension picks the format. A text file that would not change is not touched.
func (n *Notebook) Save(path string, expect atomicfile.Stamp) (atomicfile.Stamp, error) {
	if format, isText := textformat.Of(path); isText {
		return n.saveText(path, format, expect)
	}
	return atomicfile.Write(path, atomicfile.Options{Expect: &expect}, n.Write)
}

// Write writes the notebook as an .ipynb, in the layout that it was read in.
func (n *Notebook) Write(w io.Writer) error { return n.WriteCells(w, slices.Values(n.Cells)) }

// WriteCells is Write with other cells, which need not all be in memory at once.
func (n *Notebook) WriteCells(w io.Writer, cells iter.Seq[Cell]) error {
	options := []jsontext.Options{jsonx.Lenient(), jsontext.PreserveRawStrings(!n.layout.respell)}
	if n.layout.indent != "" {
		options = append(options, jsontext.WithIndent(n.layout.indent))
	} else if n.layout.spaced {
		options = append(options, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	}
	e := encoder{}
	e.Encoder = jsontext.NewEncoder(&lineEnds{w: w, layout: n.layout, atEnd: func() bool { return e.closing }}, options...)
	e.token(jsontext.BeginObject)
	for _, field := range n.fields {
		e.text(field.Name)
		switch field.Name {
		case "cells":
			e.token(jsontext.BeginArray)
			for cell := range cells {
				e.cell(cell, n.minor >= minorWithIDs)
			}
			e.token(jsontext.EndArray)
		case "metadata":
			e.object(n.Metadata)
		default:
			e.value(field.Value)
		}
	}
	e.closing = true
	e.token(jsontext.EndObject)
	return e.err
}

// lineEnds gives the encoder's line ends the file's form. Those within strings are escaped, and so untouched.
type lineEnds struct {
	w      io.Writer
	layout layout
	atEnd  func() bool
}

func (l *lineEnds) Write(data []byte) (int, error) {
	size := len(data)
	if l.atEnd() && !l.layout.finalNewline {
		data = bytes.TrimSuffix(data, []byte("\n"))
	}
	if l.layout.crlf {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	_, err := l.w.Write(data)
	return size, err
}

// encoder keeps the first error, and writes nothing after it.
type encoder struct {
	*jsontext.Encoder
	err     error
	closing bool
}

func (e *encoder) token(token jsontext.Token) {
	if e.err == nil {
		e.err = e.WriteToken(token)
	}
}

func (e *encoder) value(value jsontext.Value) {
	if e.err == nil {
		e.err = e.WriteValue(value)
	}
}

func (e *encoder) text(text string) { e.token(jsontext.String(text)) }

func (e *encoder) object(object jsonx.Object) {
	if e.err == nil {
		e.err = object.MarshalJSONTo(e.Encoder)
	}
}

func (e *encoder) list(items iter.Seq[string]) {
	e.token(jsontext.BeginArray)
	for item := range items {
		e.text(item)
	}
	e.token(jsontext.EndArray)
}

// sorted writes new JSON as Jupyter would.
func (e *encoder) sorted(value jsontext.Value) {
	if e.err == nil {
		e.err = jsonx.WriteAsPython(e.Encoder, value)
	}
}

func (e *encoder) cell(cell Cell, withID bool) {
	fields := cell.fields
	if withID {
		fields = fields.With("id", cell.ID)
	}
	e.token(jsontext.BeginObject)
	for _, field := range fields {
		e.text(field.Name)
		if field.Name != "outputs" || cell.outputs == nil {
			e.value(field.Value)
			continue
		}
		e.token(jsontext.BeginArray)
		for _, output := range cell.outputs {
			e.output(output)
		}
		e.token(jsontext.EndArray)
	}
	e.token(jsontext.EndObject)
}
