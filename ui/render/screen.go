package render

import (
	"slices"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// These limits keep memory in proportion to the text.
const (
	reachableLines = 200     // how far up the cursor can go
	farthestMove   = 500     // the last column that a cursor move can reach
	longestLine    = 1 << 18 // columns, after which a line is broken
)

// A cell is one column of a line.
type cell struct {
	// content is a rune, rightHalf, or the complement of an index in
	// screen.clusters.
	content rune
	pen     penID
}

// rightHalf is the second column of a wide character.
const rightHalf = 0

var blank = cell{content: ' '}

// A screen is a terminal without a right edge. Lines that the cursor can no
// longer reach are wrapped into rows.
type screen struct {
	width       int
	rows        []string
	lines       [][]cell
	row, column int
	pen         penID
	pens        *penCase
	clusters    []string // glyphs of more than one rune
	scratch     []byte
}

func (s *screen) newline() {
	s.column = 0
	s.row++
	if s.row < len(s.lines) {
		return
	}
	var reused []cell
	if len(s.lines) >= reachableLines {
		s.wrap(s.lines[0])
		reused, s.lines = s.lines[0][:0], s.lines[1:]
		s.row--
	}
	s.lines = append(s.lines, reused)
}

// claim returns the next count cells for overwriting and moves past them.
func (s *screen) claim(count int) []cell {
	if s.column >= longestLine {
		s.newline()
	}
	line, start, end := s.lines[s.row], s.column, s.column+count
	splitWide(line, start)
	splitWide(line, end)
	for len(line) < start {
		line = append(line, blank)
	}
	if len(line) < end {
		line = slices.Grow(line, end-len(line))[:end]
	}
	s.lines[s.row], s.column = line, end
	return line[start:end]
}

// splitWide blanks a wide character that lies across the left edge of column.
func splitWide(line []cell, column int) {
	if column < len(line) && line[column].content == rightHalf {
		line[column-1], line[column] = blank, blank
	}
}

func (s *screen) putASCII(text string) {
	cells := s.claim(len(text))
	for i := range cells {
		cells[i] = cell{rune(text[i]), s.pen}
	}
}

func (s *screen) put(glyph string, width int) {
	content, size := utf8.DecodeRuneInString(glyph)
	if width > min(s.width, 2) {
		content, width = '…', 1
	} else if size < len(glyph) {
		content = ^rune(len(s.clusters))
		s.clusters = append(s.clusters, glyph)
	}
	cells := s.claim(width)
	cells[width-1] = cell{rightHalf, s.pen}
	cells[0] = cell{content, s.pen}
}

func (s *screen) eraseInLine(mode int) {
	line := s.lines[s.row]
	switch mode {
	case 0:
		splitWide(line, s.column)
		s.lines[s.row] = line[:min(s.column, len(line))]
	case 1:
		splitWide(line, s.column+1)
		for i := range min(s.column+1, len(line)) {
			line[i] = blank
		}
	case 2:
		s.lines[s.row] = line[:0]
	}
}

func (s *screen) finish() []string {
	if last := len(s.lines) - 1; len(trimBlanks(s.lines[last])) == 0 {
		s.lines = s.lines[:last]
	}
	for _, line := range s.lines {
		s.wrap(line)
	}
	return s.rows
}

// trimBlanks drops the padding of a progress bar, which would wrap.
func trimBlanks(line []cell) []cell {
	for len(line) > 0 && line[len(line)-1] == blank {
		line = line[:len(line)-1]
	}
	return line
}

// longestWord is how far back a row is broken to keep a word whole.
const longestWord = 16

func (s *screen) wrap(line []cell) {
	line = trimBlanks(line)
	for len(line) > s.width {
		end := s.width
		if line[end].content == rightHalf {
			end--
		}
		for at := end; at > max(end-longestWord, end/2) && line[end].content != ' '; at-- {
			if line[at-1].content == ' ' {
				end = at
				break
			}
		}
		s.rows = append(s.rows, s.draw(line[:end]))
		line = line[end:]
	}
	s.rows = append(s.rows, s.draw(line))
}

func (s *screen) draw(cells []cell) string {
	out, pen := s.scratch[:0], plainPen
	for _, c := range cells {
		if c.pen != pen {
			if pen != plainPen {
				out = append(out, ansi.ResetStyle...)
			}
			pen = c.pen
			out = append(out, s.pens.sequences[pen]...)
		}
		if c.content < 0 {
			out = append(out, s.clusters[^c.content]...)
		} else if c.content != rightHalf {
			out = utf8.AppendRune(out, c.content)
		}
	}
	if pen != plainPen {
		out = append(out, ansi.ResetStyle...)
	}
	s.scratch = out
	return string(out)
}
