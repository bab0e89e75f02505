package notebook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/notebook/textformat"
)

// MaxBytes is the largest file that Read accepts.
const MaxBytes = 4_000_000_000

// Read reads the notebook at path, in the format that its extension names; any other name is an .ipynb.
func Read(path string) (*Notebook, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxBytes {
		return nil, fmt.Errorf("%s is %s; notebooks of up to %s can be opened", path, human.Bytes(info.Size()), human.Bytes(MaxBytes))
	}
	data, err := os.ReadFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, pathErr.Err)
	}
	var notebook *Notebook
	if format, isText := textformat.Of(path); isText {
		notebook, err = parseText(format, data)
	} else {
		notebook, err = Parse(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return notebook, nil
}

// Parse reads an .ipynb, and keeps referring to data. Its errors read on from the file's name.
func Parse(data []byte) (*Notebook, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := cmp.Or(checkText(data), checkStart(data)); err != nil {
		return nil, err
	}
	notebook, err := decode(data, jsontext.AllowDuplicateNames(true))
	// Python also writes NaN and lone surrogates, which are not JSON.
	lenient := err != nil
	if lenient {
		data, _ = jsonx.QuoteNonFinite(data)
		notebook, err = decode(data, jsonx.Lenient())
	}
	if err != nil {
		return nil, explainDamage(data, err)
	}
	if err := notebook.checkFormat(); err != nil {
		return nil, err
	}
	notebook.layout = detectLayout(data)
	notebook.layout.respell = lenient
	notebook.repairIDs()
	return notebook, nil
}

// checkText holds for every format.
func checkText(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return errors.New("is a Git LFS pointer, not a notebook; fetch it with git lfs pull")
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		return errors.New("is saved as UTF-16, and a notebook must be UTF-8; convert it with iconv -f UTF-16 -t UTF-8")
	case !utf8.Valid(data):
		valid := 0
		for r, size := utf8.DecodeRune(data); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRune(data[valid:]) {
			valid += size
		}
		return fmt.Errorf("is not UTF-8 text (line %d), which a notebook must be; save it again as UTF-8", lineAt(data, valid))
	}
	if zero := bytes.IndexByte(data, 0); zero >= 0 {
		return fmt.Errorf("is not UTF-8 text, which a notebook must be: line %d holds a zero byte", lineAt(data, zero))
	}
	return nil
}

func checkStart(data []byte) error {
	switch data = bytes.TrimSpace(data); {
	case len(data) == 0:
		return errors.New("is empty, not a notebook")
	case bytes.HasPrefix(data, []byte("<<<<<<< ")):
		return errors.New("has an unresolved merge conflict at line 1")
	case data[0] == '<':
		return errors.New("is a web page, not a notebook; download the raw file")
	case data[0] != '{':
		return errors.New("is not a notebook: it does not hold a JSON object")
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
