package editor

import (
	"sort"
	"strings"

	"omicos/ui/render"
	"omicos/ui/syntax"
	"omicos/ui/theme"
)

// Rows draws the screen rows from one index up to another, as far as they
// exist. They are not padded, and the cursor is left to the terminal.
func (e *Editor) Rows(from, to int, styles *theme.Theme) []string {
	rows := e.rows()
	from, to = max(from, 0), min(to, len(rows))
	if from >= to {
		return nil
	}
	if e.text == "" {
		return []string{styles.Pen(theme.Aside).Paint(render.Plain(e.options.Placeholder, e.width))}
	}
	language := e.options.Language
	if e.options.Masked {
		language = syntax.Plain
	}
	first, last := rows[from], rows[to-1]
	spans := e.highlighter.Spans(language, e.layout.lines, first.line, last.line+1)
	p := painter{Editor: e, styles: styles, matches: e.matchesBetween(first.lineStart, e.lineEnd(last.end))}
	p.selected.Start, p.selected.End = e.Selection()

	drawn := make([]string, 0, to-from)
	for _, r := range rows[from:to] {
		drawn = append(drawn, p.row(r, spans[r.line-first.line]))
	}
	return drawn
}

type painter struct {
	*Editor
	styles   *theme.Theme
	selected Range
	matches  []Range
}

func (p painter) row(r row, spans []syntax.Span) string {
	var out, run strings.Builder
	var runPen theme.Pen
	column := 0
	for offset := r.start; offset < r.end; {
		for spans[0].End <= offset-r.lineStart {
			spans = spans[1:]
		}
		g := p.glyph(p.text[offset:r.end], column)
		token := spans[0].Token
		if g.Hidden {
			token = theme.Placeholder
		}
		if pen := p.styles.Pen(token) + p.mark(offset); pen != runPen {
			out.WriteString(runPen.Paint(run.String()))
			run.Reset()
			runPen = pen
		}
		run.WriteString(g.Text)
		offset, column = offset+g.Size, column+g.Width
	}
	out.WriteString(runPen.Paint(run.String()))
	// A selected line ending shows as a space, so that empty lines show too.
	if r.last && column < p.width && p.selected.holds(r.end) {
		out.WriteString(p.styles.Pen(theme.Selected).Paint(" "))
	}
	return out.String()
}

func (p painter) mark(offset int) theme.Pen {
	if p.selected.holds(offset) {
		return p.styles.Pen(theme.Selected)
	}
	i := sort.Search(len(p.matches), func(i int) bool { return p.matches[i].End > offset })
	if i < len(p.matches) && p.matches[i].holds(offset) {
		return p.styles.Pen(theme.Matched)
	}
	return ""
}
