package table

import (
	"bytes"
	"compress/gzip"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func write(t rapid.TB, dir, name, content string) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func openText(t *testing.T, name, content string) *File {
	t.Helper()
	f, err := Open(write(t, t.TempDir(), name, content), Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

// read gives a whole file as its header and rows, with | between cells and / between rows, or else the failure.
func read(path string, options Options) string {
	f, err := Open(path, options)
	if err != nil {
		return "error: " + err.Error()
	}
	defer func() { _ = f.Close() }()
	rows, err := f.Head(context.Background(), End)
	if err != nil {
		return "error: " + err.Error()
	}
	text := spelled(append([][]string{f.Header().Columns}, rows...))
	if damage := f.Header().Damage; damage != nil {
		text += " error: " + damage.Error()
	}
	return text
}

func spelled(rows [][]string) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(row, "|")
	}
	return strings.Join(lines, " / ")
}
