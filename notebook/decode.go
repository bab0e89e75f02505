package notebook

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/kernel"
)

// reader hands out values as slices of the file, so that large outputs are never copied.
type reader struct {
	*jsontext.Decoder
	data []byte
}

func (r reader) member(name string, into *jsonx.Object) error {
	value, err := r.ReadValue()
	end := int(r.InputOffset())
	*into = append(*into, jsonx.Member{Name: name, Value: r.data[end-len(value) : end : end]})
	return err
}

func decode(data []byte, options jsontext.Options) (*Notebook, error) {
	n, r := &Notebook{}, reader{jsontext.NewDecoder(bytes.NewBuffer(data), options), data}
	err := jsonx.EachMember(r.Decoder, func(name string) error {
		if name != "cells" {
			return r.member(name, &n.fields)
		}
		if n.fields.Get(name) != nil {
			return errors.New("it has two lists of cells")
		}
		n.fields = append(n.fields, jsonx.Member{Name: name, Value: jsontext.Value("null")})
		return r.cells(n)
	})
	if err != nil {
		return nil, err
	}
	if rest := bytes.TrimSpace(data[r.InputOffset():]); len(rest) > 0 {
		return nil, fmt.Errorf("there is more text after its JSON, at line %d", lineAt(data, int(r.InputOffset())))
	}
	n.Metadata = n.fields.Child("metadata")
	return n, nil
}

func (r reader) cells(n *Notebook) error {
	if open, err := r.ReadToken(); err != nil {
		return err
	} else if open.Kind() != '[' {
		return errors.New("its cells are not a list")
	}
	for r.PeekKind() != ']' {
		var cell Cell
		if kind := r.PeekKind(); kind != '{' && kind != 0 {
			return fmt.Errorf("cell %d is not a JSON object", len(n.Cells)+1)
		}
		if err := jsonx.EachMember(r.Decoder, func(name string) error { return r.member(name, &cell.fields) }); err != nil {
			return err
		}
		cell.fields.Decode("id", &cell.ID)
		source := cell.fields.Get("source")
		text, isText := kernel.JoinedText(source)
		if !cell.fields.Decode("cell_type", &cell.kind) || cell.kind == "" {
			return fmt.Errorf("cell %d has no cell_type", len(n.Cells)+1)
		}
		if source != nil && !isText {
			return fmt.Errorf("the source of cell %d is not text", len(n.Cells)+1)
		}
		cell.source = text
		n.Cells = append(n.Cells, cell)
	}
	_, err := r.ReadToken()
	return err
}

func detectLayout(data []byte) layout {
	found := layout{finalNewline: bytes.HasSuffix(data, []byte("\n"))}
	head := data[bytes.IndexByte(data, '{')+1:]
	space := head[:bytes.IndexByte(head, '"')]
	found.crlf = bytes.Contains(space, []byte("\r\n")) || bytes.HasSuffix(data, []byte("\r\n"))
	if newline := bytes.LastIndexAny(space, "\r\n"); newline >= 0 {
		found.indent = string(space[newline+1:])
	}
	_, value, _ := bytes.Cut(head, []byte(":"))
	found.spaced = bytes.HasPrefix(value, []byte(" "))
	return found
}
