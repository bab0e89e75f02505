package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"omicos/internal/human"
)

// File is a Source that reads a file as it is needed.
type File struct {
	Layout Layout
	// Preamble is the beginning of what lies above the header, and Notes what else a reader should know.
	Preamble string
	Notes    []string

	file *os.File
	info os.FileInfo
	// tail is how the file ended when it was opened.
	tail   []byte
	reader reader
}

// Open reads the beginning of a file. An error names the file and the cause.
func Open(path string, options Options) (*File, error) {
	// Opening a named pipe would otherwise wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err = f.open(options); err == nil && f.Header().Rows == 0 {
		err = f.Header().Damage
	}
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// mostUnpacked limits a compressed workbook or Parquet file. Those are read from their end, so from memory.
const mostUnpacked = 512 << 20

func (f *File) open(options Options) (err error) {
	if f.info, err = f.file.Stat(); err != nil {
		return err
	} else if f.info.IsDir() {
		return errors.New("this is a folder; name a file in it")
	} else if !f.info.Mode().IsRegular() {
		return errors.New("this is a pipe or a device; save its content to a file first")
	} else if len(options.Separator) > 1 {
		return fmt.Errorf("the separator %q is not one ASCII character", options.Separator)
	}
	f.tail = ending(f.file, f.info.Size(), 1024)
	whole := io.NewSectionReader(f.file, 0, f.info.Size())
	extension, namedCompression := splitName(f.file.Name())
	t := &text{content: plain{whole}}
	head, err := f.unwrap(t, whole)
	if len(head) == 0 && err != nil {
		return err
	}
	if f.Layout.Format, err = identify(head, extension); err != nil {
		return err
	}
	if f.Layout.Compression != namedCompression {
		f.Notes = append(f.Notes, "despite its name, the file is "+cmp.Or(f.Layout.Compression, "not")+" compressed")
	}
	if options.Sheet != "" && f.Layout.Format != XLSX {
		return errors.New("only a workbook has sheets")
	}
	switch f.Layout.Format {
	case Text:
		return f.openSeparated(t, head, options)
	case MTX:
		return f.openMatrix(t)
	case FASTA:
		return f.openSequences(t, fastaRows, "name", "length", "sequence", "description")
	case FASTQ:
		return f.openSequences(t, fastqRows, "name", "length", "sequence", "quality", "description")
	case VCF, BED, GFF:
		return f.openIntervals(t, extension)
	}
	if f.Layout.Encoding = ""; f.Layout.Compression != "" {
		data, err := beginning(t.content, mostUnpacked)
		if err != nil {
			return err
		} else if len(data) == mostUnpacked {
			return fmt.Errorf("it unpacks to more than %s; unpack it first", human.Bytes(mostUnpacked))
		}
		whole = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	if f.Layout.Format == XLSX {
		return f.openWorkbook(whole, options)
	}
	return f.openParquet(whole)
}

// unwrap gets the text past any compression and byte order mark, and returns how it begins.
func (f *File) unwrap(t *text, whole *io.SectionReader) ([]byte, error) {
	const headSize = 4 << 10
	head, err := beginning(t.content, headSize)
	if f.Layout.Compression = compressionOf(head); f.Layout.Compression != "" {
		t.content, t.known.Damage = decompressed(t.content, f.Layout.Compression), bgzipDamage(whole, head)
		head, err = beginning(t.content, headSize)
	}
	switch f.Layout.Encoding = "utf-8"; {
	case begins(head, "\xef\xbb\xbf"):
		f.Layout.Encoding, t.content = "utf-8-sig", pastMark{t.content}
	case begins(head, "\xff\xfe", "\xfe\xff"):
		f.Layout.Encoding, t.content = "utf-16", &decoded{source: t.content, decode: func(in io.Reader) (io.Reader, error) {
			return transform.NewReader(in, unicode.BOMOverride(transform.Nop)), nil
		}}
	default:
		return head, err
	}
	return beginning(t.content, headSize)
}

// pastMark leaves out UTF-8's byte order mark.
type pastMark struct{ content }

func (p pastMark) from(offset int64) io.ReadCloser { return p.content.from(offset + 3) }

// Close releases the file.
func (f *File) Close() error { return f.file.Close() }

// Header implements Source. Its count of rows becomes exact once the end has been read.
func (f *File) Header() Header { return f.reader.header() }

// ErrChanged means that a file has been rewritten since it was opened.
var ErrChanged = errors.New("the file has changed since it was opened")

func (f *File) header() Header     { return f.reader.header() }
func (f *File) columnsAtOnce() int { return f.reader.columnsAtOnce() }

func (f *File) walk(ctx context.Context, w walk) error {
	err := f.reader.walk(ctx, w)
	if f.changed() {
		return ErrChanged
	}
	return err
}

// changed lets a file grow, as a running job's output does. What is added is not read.
func (f *File) changed() bool {
	now, err := f.file.Stat()
	if err != nil || now.Size() == f.info.Size() && now.ModTime().Equal(f.info.ModTime()) {
		return false
	}
	return now.Size() <= f.info.Size() || !bytes.Equal(f.tail, ending(f.file, f.info.Size(), int64(len(f.tail))))
}

// Cells implements Source.
func (f *File) Cells(ctx context.Context, rows, columns []int) (cells [][]string, err error) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	size := 0
	for some := range slices.Chunk(columns, f.columnsAtOnce()) {
		done := 0
		err := f.walk(ctx, among(rows, walk{columns: some, visit: func(_ int, row [][]byte) int {
			for _, cell := range row {
				size += len(cell)
			}
			if size > mostDecoded { // as one long value can, that a file has once for many rows
				giveUp()
				return 0
			}
			if done == len(cells) {
				cells = append(cells, texts(row))
			} else {
				cells[done] = append(cells[done], texts(row)...)
			}
			done++
			return 0
		}}))
		if size > mostDecoded {
			return nil, tooLarge("these rows")
		} else if err != nil {
			return nil, err
		}
	}
	return cells, nil
}

// Head gives the first rows, with all of their columns.
func (f *File) Head(ctx context.Context, count int) ([][]string, error) {
	if err := Reach(ctx, f, min(count, End), nil); err != nil {
		return nil, err
	}
	h := f.Header()
	if !h.Estimated {
		count = min(count, h.Rows)
	}
	return f.Cells(ctx, Run(0, count), Run(0, len(h.Columns)))
}
