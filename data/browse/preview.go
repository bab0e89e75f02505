package browse

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"omicos/internal/human"
)

// PreviewBytes is how much of a file a preview reads.
const PreviewBytes = 64 << 10

// Kind is what a name says of a file.
type Kind string

// The kinds.
const (
	Directory Kind = "directory"
	Text      Kind = "text"
	Image     Kind = "image"
	Data      Kind = "data"
)

// KindOf goes by a file's extension.
func KindOf(name string) Kind {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv", ".tsv", ".txt", ".json", ".md", ".yaml", ".yml", ".mtx":
		return Text
	case ".png", ".jpg", ".jpeg", ".webp", ".gif":
		return Image
	}
	return Data
}

// Head returns up to limit bytes of a regular file, and whether there are more. It never waits for a pipe.
func Head(path string, limit int) (data []byte, truncated bool, err error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, false, errors.New("this is not a regular file")
	}
	data, err = io.ReadAll(io.LimitReader(file, int64(limit)+1))
	return data[:min(len(data), limit)], len(data) > limit, err
}

// Preview is the beginning of a file. One with a NUL is Data, and has no text.
type Preview struct {
	Kind Kind `json:"kind"`
	// Text has its controls escaped.
	Text      string `json:"text,omitempty"`
	Truncated bool   `json:"truncated"`
}

// ReadText previews up to limit bytes.
func ReadText(path string, limit int) (Preview, error) {
	data, truncated, err := Head(path, limit)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return Preview{Kind: Data}, err
	}
	return Preview{Text, human.Visible(string(data)), truncated}, nil
}
