package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"omicos/internal/human"
)

const longestRecord = 128 << 20

// dialect is how a line is split. A space as separator stands for any run of blanks.
type dialect struct {
	separator byte
	quotes    bool
	// spaced drops the spaces that begin a field.
	spaced bool
	// margin counts the empty columns to the left of the table, and breadth, once known, those of the table.
	margin, breadth int
}

// records splits text into records, and those into fields only as far as is asked.
// encoding/csv knows neither bare CR, runs of blanks nor R's \", and splits every field.
type records struct {
	dialect
	in     io.Reader
	buffer []byte
	unread []byte
	err    error // from in
	// noLF counts the unread bytes known to hold no line feed.
	noLF int

	// offset is where the record begins in the text, and size its length with its line end.
	offset int64
	size   int
	line   []byte
	// enclosed says that some field was in quotes, and unclosed that one was still open when the text ended.
	enclosed, unclosed bool
	fields             [][]byte
	rest               []byte // not split yet; nil when there is no more
}

func (r *records) reset(in io.Reader, offset int64) {
	*r = records{dialect: r.dialect, in: in, offset: offset, buffer: r.buffer, fields: r.fields[:0]}
}

// next moves to the next record. A record cut short by a failure is not given.
func (r *records) next() bool {
	r.offset += int64(r.size)
	r.unread, r.noLF, r.size = r.unread[r.size:], max(0, r.noLF-r.size), 0
	for len(r.unread) == 0 || !r.parse() {
		if r.err != nil {
			return false
		}
		r.fill()
	}
	if r.margin > 0 {
		r.dropMargin()
	}
	return true
}

// dropMargin leaves a title or a comment where it is, and puts a value in the margin of a row after that row's own.
func (r *records) dropMargin() {
	r.field(r.margin - 1)
	size := min(r.margin, len(r.fields))
	if !slices.ContainsFunc(r.fields[:size], filled) {
		r.fields = slices.Delete(r.fields, 0, size)
	} else if r.breadth > 0 && !begins(r.fields[0], "#") {
		own := r.all()[size:]
		r.fields = slices.Concat(own, make([][]byte, max(0, r.breadth-len(own))), r.fields[:size])
	}
}

// failure is why next returned false, unless the text simply ended.
func (r *records) failure() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// ended reports whether the record has a line end.
func (r *records) ended() bool { return r.size > len(r.line) }

func (r *records) fill() {
	if len(r.unread) >= longestRecord {
		r.err = fmt.Errorf("a line is longer than %s, so this is probably not a table", human.Bytes(longestRecord))
		return
	}
	if 2*len(r.unread) >= len(r.buffer) {
		r.buffer = make([]byte, max(64<<10, 2*len(r.buffer)))
	}
	held := copy(r.buffer, r.unread)
	for held < len(r.buffer) && r.err == nil {
		read, err := r.in.Read(r.buffer[held:])
		held, r.err = held+read, err
	}
	r.unread = r.buffer[:held]
}

func (r *records) atEOF() bool { return errors.Is(r.err, io.EOF) }

// lineEnd finds the end of the line that from is in, and sets line and size. It is false if more text is needed.
func (r *records) lineEnd(from int) bool {
	data, end := r.unread, max(from, r.noLF)
	if found := bytes.IndexByte(data[end:], '\n'); found >= 0 {
		end += found
	} else {
		end = len(data)
	}
	if from == 0 {
		r.noLF = end
	}
	size := end + 1
	if found := bytes.IndexByte(data[from:end], '\r'); found >= 0 {
		if from+found+1 < end {
			size = from + found + 1
		}
		end = from + found
	}
	if size > len(data) && !r.atEOF() {
		return false
	}
	r.line, r.size = data[:end], min(size, len(data))
	return true
}

// parse splits the record up to its last quote, since a quoted field may hold line ends.
func (r *records) parse() bool {
	if !r.lineEnd(0) {
		return false
	}
	r.fields, r.rest, r.enclosed, r.unclosed = r.fields[:0], r.line, false, false
	for r.quotes && bytes.IndexByte(r.rest, '"') >= 0 {
		for r.rest != nil && !r.opensQuote() {
			r.split()
		}
		if r.rest != nil && !r.splitQuoted() {
			r.size = 0
			return false
		}
	}
	return true
}

// split takes one field as written.
func (r *records) split() {
	rest, end := r.rest, 0
	for r.spaced && len(rest) > 0 && rest[0] == ' ' {
		rest = rest[1:]
	}
	if r.separator != ' ' {
		const short = 4 // most counts end sooner than a call would return
		for end < min(len(rest), short) && rest[end] != r.separator {
			end++
		}
		if end == short {
			if end = bytes.IndexByte(rest, r.separator); end < 0 {
				end = len(rest)
			}
		}
	} else if rest = bytes.TrimLeft(rest, " \t"); len(rest) == 0 {
		r.rest = nil
		return
	} else if end = bytes.IndexAny(rest, " \t"); end < 0 {
		end = len(rest)
	}
	if r.fields, r.rest = append(r.fields, rest[:end]), nil; end < len(rest) {
		r.rest = rest[end+1:]
	}
}

// field is empty past the record's end. It lasts until the next record.
func (r *records) field(i int) []byte {
	for i >= len(r.fields) && r.rest != nil {
		r.split()
	}
	if i < len(r.fields) {
		return r.fields[i]
	}
	return nil
}

func (r *records) all() [][]byte {
	r.field(longestRecord)
	return r.fields
}

// width counts the fields.
func (r *records) width() int {
	if r.rest == nil || r.separator == ' ' {
		return len(r.all())
	}
	return len(r.fields) + 1 + bytes.Count(r.rest, []byte{r.separator})
}

// used counts the fields up to the last that is not blank.
func (r *records) used() int {
	for i, field := range slices.Backward(r.all()) {
		if !blank(field) {
			return i + 1
		}
	}
	return 0
}

func (r *records) empty() bool { return blank(r.field(0)) && r.used() == 0 }

func blank(field []byte) bool { return len(bytes.TrimSpace(field)) == 0 }

func filled(field []byte) bool { return !blank(field) }

func texts(fields [][]byte) []string {
	out := make([]string, len(fields))
	for i, field := range fields {
		out[i] = legible(field)
	}
	return out
}

// legible writes the bytes that are not UTF-8 like \xe4, so that values which differ in them still do.
func legible(field []byte) string {
	if utf8.Valid(field) {
		return string(field)
	}
	var text []byte
	for len(field) > 0 {
		letter, size := utf8.DecodeRune(field)
		if letter == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, `\x%02x`, field[0])
		} else {
			text = append(text, field[:size]...)
		}
		field = field[size:]
	}
	return string(text)
}
