package tableview

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/data/table"
	"omicos/ui/draw"
	"omicos/ui/render"
)

// A column's width, unless it is the last or has been widened, and the space after it.
const leastWidth, usualWidth, gap = 3, 28, 2

// look is how a column is drawn. It only ever grows, so that scrolling does not shake the table.
type look struct {
	width int
	text  bool // not only numbers
	wide  bool
}

func (l *look) admit(h table.Header, cell string) {
	isNumber, isMissing := h.Numeric(cell)
	l.width, l.text = max(l.width, ansi.StringWidth(shown(h, cell, 400))), l.text || !isNumber && !isMissing
}

func (l *look) align(text string, width int) string {
	if l.text {
		return draw.Pad(text, width)
	}
	return draw.Spaces(width-ansi.StringWidth(text)) + text
}

// shown makes a cell safe and at most so wide. A number loses its last digits rather than its exponent.
func shown(h table.Header, cell string, width int) string {
	if len(cell) > 8 && len(cell) < 40 && strings.Contains(cell, ".") {
		if value, err := strconv.ParseFloat(cell, 64); err == nil {
			if h.Round {
				cell = figure(value)
			}
			if at := strings.IndexAny(cell, "eE"); at > 0 && len(cell) > width && width > len(cell)-at+2 {
				return render.Plain(cell[:at], width-len(cell[at:])) + cell[at:]
			}
		}
	}
	return render.Plain(strings.ReplaceAll(cell, "\n", "↵"), width)
}

// figure gives a number to six digits, or its whole part if that has more.
func figure(value float64) string {
	if size := max(value, -value); size >= 1e5 && size < 1e15 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}

func (v *Viewer) look(column int) *look {
	if v.looks == nil {
		v.looks = map[int]*look{}
	}
	if v.looks[column] == nil {
		v.looks[column] = &look{width: leastWidth}
	}
	return v.looks[column]
}

// header is the source's, with the user's choice of rounding.
func (v *Viewer) header() table.Header {
	h := v.source.Header()
	h.Round = h.Round != v.reround
	return h
}

func (v *Viewer) toggleRounding() {
	if v.reround, v.looks = !v.reround, nil; v.page != nil {
		v.measure()
	}
}

func (v *Viewer) measure() {
	h := v.header()
	for _, row := range v.page.cells {
		for i, cell := range row {
			v.look(v.page.columns[i]).admit(h, cell)
		}
	}
}

// heading is a column's name, with the mark of a sort.
func (v *Viewer) heading(h table.Header, column, width int) string {
	query, marks := v.query(), ""
	if query.Order != nil && query.Order.Column == column {
		marks = " " + arrow(*query.Order)
	}
	return render.Plain(h.Columns[column], max(1, width-ansi.StringWidth(marks))) + marks
}

func (v *Viewer) widthOf(h table.Header, column, room int) int {
	l := v.look(column)
	width := max(l.width, ansi.StringWidth(v.heading(h, column, room)))
	if !l.wide && column < len(h.Columns)-1 {
		width = min(width, usualWidth)
	}
	return max(1, min(width, room))
}

// slot is where a column is on the screen.
type slot struct{ column, x, width int }

// place scrolls until the cursor's column is whole, and lays out those that fit from x on.
func (v *Viewer) place(h table.Header, x, width int) (slots []slot) {
	first, last := 0, len(h.Columns)-1
	if !v.unfrozen && last > 0 {
		room := (width - x) * 2 / 5
		if v.look(0).wide {
			room = width - x - 12
		}
		slots, first = []slot{{0, x, v.widthOf(h, 0, room)}}, 1
		x += slots[0].width + gap
	}
	// leftmost is the first column from which all up to another one fit.
	leftmost := func(column int) int {
		for used := v.widthOf(h, column, width-x); column > first; column-- {
			if used += v.widthOf(h, column-1, width-x) + gap; used > width-x {
				break
			}
		}
		return column
	}
	if v.cursor.Column >= first {
		v.corner.Column = max(min(v.corner.Column, v.cursor.Column), leftmost(v.cursor.Column))
	}
	v.corner.Column, v.across = max(first, min(v.corner.Column, leftmost(last))), 0
	for column := v.corner.Column; column <= last && (width-x > leastWidth || v.across == 0); column++ {
		s := slot{column, x, v.widthOf(h, column, width-x)}
		if l := v.look(column); !l.text && s.width < min(l.width, usualWidth) && v.across > 0 {
			break // part of a number would mislead
		}
		slots, x, v.across = append(slots, s), x+s.width+gap, v.across+1
	}
	return slots
}
