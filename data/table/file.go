package table

import (
	"context"
	"errors"
)

// File is a Source that reads a file as it is needed.
type File struct{ Layout Layout }

// Named reports whether a file's name is that of a format that Open reads.
func Named(path string) bool { return false }

// Open reads the beginning of a file. An error names the file and the cause.
func Open(path string, options Options) (*File, error) { return nil, errors.ErrUnsupported }

// Close releases the file.
func (f *File) Close() error { return nil }

// Header implements Source.
func (f *File) Header() Header { return Header{} }

// Cells implements Source.
func (f *File) Cells(ctx context.Context, rows, columns []int) ([][]string, error) { return nil, nil }

// Describe tells what a file holds, within a fraction of a second.
func Describe(ctx context.Context, path string, options Options) (Description, error) {
	return Description{}, errors.ErrUnsupported
}

// String words a description in a few lines, which are not safe for a terminal.
func (d Description) String() string { return "" }
