package tableview

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/data/table"
	"omicos/ui/draw"
	"omicos/ui/render"
)

// Print aligns rows for a terminal, in as many columns as fit its width.
func Print(columns []string, rows [][]string, width int) string {
	rows = append([][]string{columns}, rows...)
	lines, x := make([]string, len(rows)), 0
	for column := range columns {
		l := look{width: ansi.StringWidth(render.Plain(columns[column], width))}
		for _, row := range rows[1:] {
			l.admit(table.Header{DecimalComma: true}, row[column])
		}
		room := width - x
		if column < len(columns)-1 {
			room = min(room-gap-1, max(usualWidth, width/len(columns)))
		}
		if x > 0 && (room < min(l.width, usualWidth/2) || !l.text && room < min(l.width, usualWidth)) {
			for i := range lines {
				lines[i] += "…"
			}
			break
		}
		l.width = min(l.width, room)
		for i, row := range rows {
			lines[i] += l.align(shown(table.Header{}, row[column], l.width), l.width) + draw.Spaces(gap)
		}
		x += l.width + gap
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ") + "\n"
	}
	return strings.Join(lines, "")
}
