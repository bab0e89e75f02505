package notebook

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/kernel"
)

// MaxBytes is the largest file that Read accepts.
const MaxBytes = 4_000_000_000

// Read reads the notebook at path.
func Read(path string) (*Notebook, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxBytes {
		return nil, fmt.Errorf("%s is %s; notebooks of up to %s can be opened", path, human.Bytes(info.Size()), human.Bytes(MaxBytes))
	}
	data, err := os.ReadFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, pathErr.Err)
	}
	notebook, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return notebook, nil
}

// Parse reads a notebook, and keeps referring to data. Its errors read on from the file's name.
func Parse(data []byte) (*Notebook, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := checkText(data); err != nil {
		return nil, err
	}
	notebook, err := decode(data)
	if err != nil {
		if repaired, changed := jsonx.QuoteNonFinite(data); changed {
			data = repaired
			notebook, err = decode(data)
		}
	}
	if err != nil {
		return nil, explainDamage(data, err)
	}
	if err := notebook.checkFormat(); err != nil {
		return nil, err
	}
	notebook.layout = detectLayout(data)
	notebook.repairIDs()
	return notebook, nil
}

func checkText(data []byte) error {
	switch start := bytes.TrimSpace(data[:min(len(data), 4096)]); {
	case len(bytes.TrimSpace(data)) == 0:
		return errors.New("is empty, not a notebook")
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return errors.New("is a Git LFS pointer, not a notebook; fetch it with git lfs pull")
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		return errors.New("is saved as UTF-16, and a notebook must be UTF-8; convert it with iconv -f UTF-16 -t UTF-8")
	case bytes.HasPrefix(start, []byte("<")) && !bytes.HasPrefix(start, []byte("<<<")):
		return errors.New("is a web page, not a notebook; download the raw file")
	case !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		return errors.New("is not a notebook: it does not hold a JSON object")
	case !utf8.Valid(data):
		valid := 0
		for r, size := utf8.DecodeRune(data); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRune(data[valid:]) {
			valid += size
		}
		return fmt.Errorf("is not UTF-8 text (line %d), which a notebook must be; save it again as UTF-8", lineAt(data, valid))
	}
	return nil
}

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n"))
}

func explainDamage(data []byte, err error) error {
	if marker := bytes.Index(data, []byte("\n<<<<<<< ")); marker >= 0 {
		return fmt.Errorf("has an unresolved merge conflict at line %d", lineAt(data, marker+1))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("is cut short: its JSON ends too soon")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("is not valid JSON at line %d: %w", lineAt(data, int(syntax.ByteOffset)), syntax.Err)
	}
	return fmt.Errorf("is not a notebook: %w", err)
}

func (n *Notebook) checkFormat() error {
	var major int
	n.fields.Decode("nbformat", &major)
	n.fields.Decode("nbformat_minor", &n.minor)
	switch {
	case major == 0:
		return errors.New("is JSON but not a notebook: it has no nbformat version")
	case major < 4:
		return fmt.Errorf("is in notebook format %d, and omicos reads format 4; convert it with jupyter nbconvert --to notebook", major)
	case major > 4:
		return fmt.Errorf("is in notebook format %d, which is newer than the format 4 that omicos reads", major)
	case n.fields.Get("cells") == nil:
		return errors.New("is not a notebook: it has no list of cells")
	}
	if n.fields.Get("metadata") == nil {
		n.fields = n.fields.With("metadata", nil)
	}
	return nil
}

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

func decode(data []byte) (*Notebook, error) {
	n, r := &Notebook{}, reader{jsontext.NewDecoder(bytes.NewBuffer(data), jsonx.Lenient()), data}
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
		if err := jsonx.EachMember(r.Decoder, func(name string) error { return r.member(name, &cell.fields) }); err != nil {
			return err
		}
		cell.fields.Decode("id", &cell.ID)
		source := cell.fields.Get("source")
		text, isText := kernel.JoinedText(source)
		if !cell.fields.Decode("cell_type", &cell.kind) || cell.kind == "" || source != nil && !isText {
			return fmt.Errorf("cell %d has no cell_type, or its source is not text", len(n.Cells)+1)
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
	if newline := bytes.LastIndexByte(space, '\n'); newline >= 0 {
		found.crlf = bytes.IndexByte(space, '\r') >= 0
		found.indent = string(bytes.Trim(space[newline+1:], "\r"))
	}
	return found
}
