package tableview

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/data/table"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/theme"
)

// Draw implements pane.View. It draws no frame; its last row tells the table's size.
func (v *Viewer) Draw(width, height int) (b draw.Block) {
	if v.failure != nil {
		b.Add(v.env.Banner(strings.TrimPrefix(v.failure.Error(), v.path+": "), width)...)
	}
	if v.source == nil || width < 12 || height < 4 {
		return b
	}
	h := v.header()
	if len(h.Columns) == 0 {
		b.Add(draw.Paragraph(v.env.Theme.Pen(theme.Aside), v.env.T("There are no columns."), width)...)
		return b
	}
	remarks := v.remarks(h, width)
	remarks = remarks[:min(len(remarks), height-4)]
	v.height = height - 3 - len(remarks)
	rows := v.rows(h)
	v.cursor = table.Place{Row: max(0, min(v.cursor.Row, rows-1)), Column: max(0, min(v.cursor.Column, len(h.Columns)-1))}
	v.corner.Row = max(0, min(v.corner.Row, v.cursor.Row, rows-v.height), v.cursor.Row-v.height+1)
	until, gutter := min(rows, v.corner.Row+v.height), 2
	if v.selection != nil {
		gutter = max(gutter, len(strconv.Itoa(h.Rows)))
	}
	gutter = max(gutter, len(strconv.Itoa(until)))
	slots := v.place(h, gutter+1+gap, width-1)
	if v.fetch(h, width); v.page == nil {
		b.Add(make([]string, 2)...)
	} else {
		b.Add(v.drawHeader(h, slots), v.drawRule(h, slots, width))
		for row := v.corner.Row; row < until; row++ {
			b.Add(v.drawRow(h, slots, row, gutter))
		}
	}
	if rows == 0 {
		b.Add(draw.Paragraph(v.env.Theme.Pen(theme.Aside), v.env.T("There are no rows."), width)[0])
	}
	b.Add(make([]string, v.height+2-len(b.Rows))...)
	b.On(0, 0, width, len(b.Rows), func(m draw.Mouse) { v.mouse(m, slots) })
	b.Add(remarks...)
	b.Add(v.status(h, width))
	for i, row := range b.Rows {
		b.Rows[i] = draw.Pad(row, width)
	}
	return b
}

func (v *Viewer) drawHeader(h table.Header, slots []slot) string {
	row := draw.Spaces(slots[0].x)
	for _, s := range slots {
		pen := theme.Strong
		if v.Active && s.column == v.cursor.Column {
			pen = theme.Heading
		}
		row += v.look(s.column).align(v.env.Paint(pen, v.heading(h, s.column, s.width)), s.width) + draw.Spaces(gap)
	}
	return strings.TrimRight(row, " ")
}

// drawRule points to where columns are out of view.
func (v *Viewer) drawRule(h table.Header, slots []slot, width int) string {
	line := func(length int) string { return v.env.Paint(theme.Rule, strings.Repeat("─", max(0, length))) }
	rule, x := "", 0
	if s := slots[len(slots)-v.across]; s.column > len(slots)-v.across {
		rule, x = line(s.x-gap)+v.env.Paint(theme.Marker, "‹"), s.x-gap+1
	}
	if slots[len(slots)-1].column < len(h.Columns)-1 {
		return rule + line(width-x-1) + v.env.Paint(theme.Marker, "›")
	}
	return rule + line(width-x)
}

func (v *Viewer) drawRow(h table.Header, slots []slot, row, gutter int) string {
	current, pen := v.Active && row == v.cursor.Row, theme.Aside
	if current {
		pen = theme.Heading
	}
	number, query := strconv.Itoa(v.sourceRow(row)+1), editor.NewQuery(v.searched)
	line := draw.Spaces(gutter+1-len(number)) + v.env.Paint(pen, number) + " "
	for _, s := range slots {
		cell, held := v.page.cell(table.Place{Row: row, Column: s.column})
		if !held {
			cell = "…"
		}
		text := shown(h, cell, s.width)
		switch _, isMissing := h.Numeric(cell); {
		case current && s.column == v.cursor.Column:
			line += v.env.Paint(theme.Selected, " "+v.look(s.column).align(ansi.Strip(text), s.width)+" ")
			continue
		case v.searched != "" && query.Matches(cell) != nil:
			text = v.env.Paint(theme.Matched, text)
		case isMissing || !held:
			text = v.env.Paint(theme.Aside, text)
		}
		line += " " + v.look(s.column).align(text, s.width) + " "
	}
	return line
}

func (v *Viewer) mouse(m draw.Mouse, slots []slot) {
	switch {
	case m.Gesture == draw.Wheel && !m.Shift:
		v.corner.Row += 3 * m.Steps
		v.move(3*m.Steps, 0)
	case m.Gesture == draw.Wheel || m.Gesture == draw.WheelSideways:
		v.corner.Column += m.Steps
		v.cursor.Column = max(v.cursor.Column+m.Steps, v.corner.Column)
	case m.Gesture != draw.Drag:
		for _, s := range slots {
			if m.X >= s.x-1 {
				v.cursor.Column = s.column
			}
		}
		if row := v.corner.Row + m.Y - 2; m.Y == 0 && v.Active {
			v.sort()
		} else if m.Y >= 2 && row < v.rows(v.source.Header()) {
			if v.cursor.Row = row; m.Gesture == draw.DoubleClick && v.noCell() == "" {
				v.showCell()
			}
		}
	}
}
