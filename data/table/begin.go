package table

import (
	"bytes"
	"context"
	"unicode/utf8"
)

// habits are how the first rows are written.
type habits struct {
	// commas and points count the numbers that can only have that decimal mark.
	commas, points                    int
	quotes, enclosed, broken, grouped bool
}

func (h *habits) note(r *records) {
	h.quotes, h.enclosed = h.quotes || bytes.IndexByte(r.line, '"') >= 0, h.enclosed || r.enclosed
	h.broken = h.broken || !utf8.Valid(r.line)
	for _, field := range r.all() {
		hasComma := bytes.IndexByte(field, ',') >= 0
		if !hasComma && bytes.IndexByte(field, '.') < 0 {
			continue
		}
		asPoint, withPoint := number(field, false)
		asComma, withComma := number(field, true)
		h.grouped = h.grouped || withComma && bytes.IndexByte(field, '.') >= 0 && (!withPoint || asPoint != asComma)
		switch {
		case hasComma && withComma && (!withPoint || r.separator == ';'):
			h.commas++
		case withPoint && (!withComma || !hasComma && asPoint == asComma):
			h.points++
		}
	}
}

// decimalComma does not take a column of lists, such as the read depths 10,5, for numbers where others have points.
func (h habits) decimalComma(separator byte) bool {
	return h.commas > h.points && (h.points == 0 || separator == ';')
}

// begin reads the first rows, for how they are written and how many may follow.
func (f *File) begin(t *text, names []string, start int64) {
	const mostBytes = 128 << 10
	t.known.Columns, t.known.Estimated, t.marks = names, true, []mark{{0, start}}
	last, seen := t.marks[0], habits{}
	_ = t.lines(start, func(r *records) bool {
		switch {
		case r.empty():
			f.Layout.EmptyRows = f.Layout.EmptyRows || len(r.line) > 0
		case t.aside(r):
			f.Layout.Comment = string(r.field(0)[:1])
		default:
			last = mark{last.row + 1, r.offset + int64(r.size)}
			seen.note(r)
		}
		return r.offset < start+mostBytes
	})
	if f.reader, f.Layout.Separator = t, string(t.separator); f.Layout.Format == Text {
		t.known.DecimalComma = seen.decimalComma(t.separator)
		f.Layout.Grouped = t.known.DecimalComma && seen.grouped
		f.Layout.DecimalComma, f.Layout.PlainQuotes = t.known.DecimalComma, seen.quotes && !seen.enclosed
	}
	if seen.broken {
		f.Notes = append(f.Notes, `some bytes are not UTF-8, and show like \xe4; save the file as UTF-8`)
	}
	t.estimate(last, t.content.size())
	_ = t.walk(context.Background(), walk{first: last.row, until: stop, visit: func(int, [][]byte) int { return stop }})
	t.checkEnd()
}
