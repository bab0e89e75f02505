package render

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/ui/theme"
)

// A run is safe text in one style, or lineBreak.
type run struct {
	text string
	pen  theme.Pen
}

var lineBreak = run{text: "\n"}

// paint joins runs into a row.
func paint(runs []run) string {
	var row strings.Builder
	for i := 0; i < len(runs); {
		var text strings.Builder
		pen := runs[i].pen
		for ; i < len(runs) && runs[i].pen == pen; i++ {
			text.WriteString(runs[i].text)
		}
		row.WriteString(pen.Paint(text.String()))
	}
	return row.String()
}

// A filler packs glyphs into rows.
type filler struct {
	width  int
	rows   []string
	glyphs []run // of the row being filled
	used   int   // their width
	mark   int   // how many of them come before the last place to break
}

// fill wraps runs at spaces and beside wide characters, and inside a word only
// when it is longer than a row.
func fill(runs []run, width int) []string {
	f := filler{width: max(width, 1)}
	for _, r := range runs {
		if r == lineBreak {
			f.emit(len(f.glyphs))
			continue
		}
		for text := r.text; text != ""; {
			glyph := FirstGlyph(text)
			f.add(glyph, r.pen)
			text = text[glyph.Size:]
		}
	}
	if len(f.glyphs) > 0 {
		f.emit(len(f.glyphs))
	}
	return f.rows
}

func (f *filler) add(glyph Glyph, pen theme.Pen) {
	isSpace := glyph.Text == " "
	if isSpace && (f.used == 0 || f.glyphs[len(f.glyphs)-1].text == " ") {
		return
	}
	if glyph.Width == 2 && !strings.Contains("，。、；：！？）」』", glyph.Text) {
		f.mark = len(f.glyphs)
	}
	for !isSpace && f.used > 0 && f.used+glyph.Width > f.width {
		if f.mark == 0 {
			f.mark = len(f.glyphs)
		}
		f.emit(f.mark)
	}
	f.glyphs = append(f.glyphs, run{glyph.Text, pen})
	f.used += glyph.Width
	if isSpace {
		f.mark = len(f.glyphs)
	}
}

// emit makes a row of the first count glyphs.
func (f *filler) emit(count int) {
	row := f.glyphs[:count]
	if count > 0 && row[count-1].text == " " {
		row = row[:count-1]
	}
	f.rows = append(f.rows, clip(paint(row), f.width))
	f.glyphs, f.mark = f.glyphs[count:], 0
	f.used = ansi.StringWidth(paint(f.glyphs))
}

// hang puts first before the first row and rest before the others.
func hang(rows []string, first, rest string) []string {
	if len(rows) == 0 {
		return []string{first}
	}
	for i := range rows {
		rows[i] = first + rows[i]
		first = rest
	}
	return rows
}
