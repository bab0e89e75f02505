package editor

import (
	"sort"
	"strings"

	"omicos/ui/render"
)

const tabWidth = 4

// A row is the part of a line that takes one screen row.
type row struct {
	line       int
	lineStart  int
	start, end int
	last       bool // of its line
}

// layout is the text cut into rows, made again on demand after a change.
type layout struct {
	current bool
	lines   []string
	rows    []row
	breaks  map[string][]int // where each line that had to be measured wraps
	scroll  int              // the first offset shown in a single line
}

// SetWidth sets the number of columns, 80 at first.
func (e *Editor) SetWidth(width int) {
	if width = max(width, 1); width != e.width {
		e.width, e.layout = width, layout{}
	}
}

// Height returns the number of screen rows, at least 1.
func (e *Editor) Height() int { return len(e.rows()) }

// Cursor returns the cursor's column and row, from the editor's top left
// corner. Add the editor's place on screen to get tea.View's cursor.
func (e *Editor) Cursor() (x, y int) {
	y = e.rowOf(e.cursor)
	return e.columns(e.rows()[y].start, e.cursor), y
}

// LineAt returns the line, from 0, that a row belongs to, and whether the row
// begins it; that is what a gutter of line numbers needs.
func (e *Editor) LineAt(y int) (line int, first bool) {
	r := e.rows()[min(max(y, 0), e.Height()-1)]
	return r.line, r.start == r.lineStart
}

// room is the width for text: the last column is kept for the cursor.
func (e *Editor) room() int { return max(e.width-1, 1) }

// glyph returns how the start of text is drawn in a column.
func (e *Editor) glyph(text string, column int) render.Glyph {
	g := render.FirstGlyph(text)
	switch {
	case e.options.Masked:
		g = render.Glyph{Text: "•", Size: g.Size, Width: 1}
	case text[0] == '\t' && !e.options.SingleLine: // a row that scrolls has no tab stops
		width := tabWidth - column%tabWidth
		g = render.Glyph{Text: strings.Repeat(" ", width), Size: 1, Width: width}
	case g.Text == "\u00a0":
		g.Text, g.Hidden = "·", true // it looks like a space, but breaks code
	}
	if g.Width > e.room() {
		g.Text, g.Width = "…", 1
	}
	return g
}

// columns measures the text from the start of a row to an offset.
func (e *Editor) columns(start, end int) int {
	column := 0
	for start < end {
		g := e.glyph(e.text[start:], column)
		start, column = start+g.Size, column+g.Width
	}
	return column
}

// fit returns how many bytes of text fit in a width.
func (e *Editor) fit(text string, width int) int {
	size := 0
	for column := 0; size < len(text); {
		g := e.glyph(text[size:], column)
		if column += g.Width; column > width {
			break
		}
		size += g.Size
	}
	return size
}

func (e *Editor) rows() []row {
	if e.options.SingleLine {
		e.scrollToCursor()
	} else if !e.layout.current {
		e.wrap()
	}
	return e.layout.rows
}

func (e *Editor) wrap() {
	l := &e.layout
	known := l.breaks
	l.current, l.lines, l.rows, l.breaks = true, l.lines[:0], l.rows[:0], make(map[string][]int, len(known))
	for start := 0; ; start = e.nextLineStart(start) {
		end := e.lineEnd(start)
		line := e.text[start:end]
		r := row{line: len(l.lines), lineStart: start, start: start}
		l.lines = append(l.lines, line)
		if len(line) > e.room() || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
			breaks, found := known[line]
			if !found {
				breaks = e.breaksOf(line)
			}
			l.breaks[line] = breaks
			for _, at := range breaks {
				r.end = start + at
				l.rows = append(l.rows, r)
				r.start = r.end
			}
		}
		r.end, r.last = end, true
		l.rows = append(l.rows, r)
		if end == len(e.text) {
			return
		}
	}
}

// breaksOf wraps a line, after a space if there is one in the row's right half.
func (e *Editor) breaksOf(line string) []int {
	var breaks []int
	for start := 0; ; {
		rest := line[start:]
		size := e.fit(rest, e.room())
		if size == len(rest) {
			return breaks
		}
		if after := strings.LastIndexByte(rest[:size], ' ') + 1; after > size/2 && render.FirstGlyph(rest[after-1:]).Size == 1 {
			size = after
		}
		start += size
		breaks = append(breaks, start)
	}
}

// scrollToCursor lays out a single line, moving it no more than it must.
func (e *Editor) scrollToCursor() {
	l := &e.layout
	l.scroll = min(e.snap(l.scroll), e.earliestStart(len(e.text)), e.cursor)
	l.scroll = max(l.scroll, e.earliestStart(e.cursor))
	end := l.scroll + e.fit(e.text[l.scroll:], e.width)
	l.lines = append(l.lines[:0], e.text)
	l.rows = append(l.rows[:0], row{start: l.scroll, end: end, last: true})
}

// earliestStart returns the first offset from which a row reaches end.
func (e *Editor) earliestStart(end int) int {
	for used := 0; end > 0; {
		before := e.previous(end)
		if used += e.glyph(e.text[before:], 0).Width; used >= e.width {
			break
		}
		end = before
	}
	return end
}

func (e *Editor) rowOf(offset int) int {
	rows := e.rows()
	return sort.Search(len(rows), func(y int) bool { return rows[y].start > offset }) - 1
}

func (e *Editor) offsetAt(x, y int) int {
	rows := e.rows()
	r := rows[min(max(y, 0), len(rows)-1)]
	offset := r.start + e.fit(e.text[r.start:r.end], x)
	if offset == r.end && !r.last {
		return e.previous(offset) // the end of a wrapped row is the next one's start
	}
	return offset
}
