package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/ui/theme"
)

// A view is the columns of a table that are on screen.
type view struct {
	columns, widths []int
}

func (v *view) add(column, width int) {
	v.columns, v.widths = append(v.columns, column), append(v.widths, width)
}

// room is the width left for one more column.
func (v *view) room(width int) int {
	if len(v.widths) == 0 {
		return width
	}
	return width - tableWidth(v.widths) - len(columnGap)
}

// index is the view of the frozen columns. If the table must scroll, they
// take no more than half of the width.
func (t *Table) index(width int) view {
	var v view
	for x := range t.indexColumns {
		v.add(x, t.widths[x])
	}
	for tableWidth(t.widths) > width && tableWidth(v.widths) > width/2 && slices.Max(v.widths) > 1 {
		v.widths[slices.Index(v.widths, slices.Max(v.widths))]--
	}
	return v
}

// MaxOffset returns the offset at which the last column comes into view; it is
// 0 when the whole table fits.
func (t *Table) MaxOffset(width int) int {
	index := t.index(max(width, 1))
	first := len(t.widths) - 1
	for first > t.indexColumns && tableWidth(t.widths[first-1:]) <= index.room(width) {
		first--
	}
	return first - t.indexColumns
}

// Rows lays the table out with its first offset data columns scrolled away and
// its index in place. The offset is held between 0 and MaxOffset. A last row
// says how many columns lie to either side.
func (t *Table) Rows(width, offset int, styles *theme.Theme) []string {
	width = max(width, 1)
	offset = min(max(offset, 0), t.MaxOffset(width))
	v := t.index(width)
	next := t.indexColumns + offset
	v.add(next, min(t.widths[next], max(v.room(width), 1)))
	for next++; next < len(t.widths) && t.widths[next] <= v.room(width); next++ {
		v.add(next, t.widths[next])
	}

	aside := styles.Pen(theme.Aside)
	rows := fill([]run{{t.caption, aside}}, width)
	for y := range t.grid {
		rows = append(rows, clip(t.row(y, v, styles), width))
		if y == t.headerRows-1 {
			rows = append(rows, styles.Pen(theme.Rule).Paint(strings.Repeat("─", min(tableWidth(v.widths), width))))
		}
	}
	footer := []run{{t.footer, aside}}
	if hidden := hiddenColumns(offset, len(t.widths)-next); hidden != "" {
		if t.footer != "" {
			footer = append(footer, run{" · ", aside})
		}
		footer = append(footer, run{hidden, styles.Pen(theme.Marker)})
	}
	return append(rows, fill(footer, width)...)
}

func hiddenColumns(left, right int) string {
	var sides []string
	if left > 0 {
		sides = append(sides, fmt.Sprintf("← %d more", left))
	}
	if right > 0 {
		sides = append(sides, fmt.Sprintf("%d more →", right))
	}
	return strings.Join(sides, " · ")
}

func (t *Table) row(y int, v view, styles *theme.Theme) string {
	var parts []string
	for i := 0; i < len(v.columns); {
		x := v.columns[i]
		cell, end := t.grid[y][x], i+1
		for end < len(v.columns) && t.grid[y][v.columns[end]] == cell {
			end++
		}
		width, text := tableWidth(v.widths[i:end]), ""
		if y == 0 || t.grid[y-1][x] != cell {
			text = clip(cell.text, width)
		}
		share := alignLeft
		if t.numeric[x] && end == i+1 {
			share = alignRight
		} else if cell.span > 1 && y < t.headerRows && text != "" {
			text = groupHeading(text, width)
		}
		parts = append(parts, pad(styles.Pen(roleOf(cell, y < t.headerRows)).Paint(text), width, share))
		i = end
	}
	return strings.TrimRight(strings.Join(parts, columnGap), " ")
}

// groupHeading shows how far a heading of several columns reaches.
func groupHeading(text string, width int) string {
	if spare := width - ansi.StringWidth(text) - 1; spare > 0 {
		return text + " " + strings.Repeat("╌", spare)
	}
	return text
}

func roleOf(cell *tableCell, inHeader bool) theme.Token {
	isType := inHeader && strings.HasPrefix(cell.text, "<") && strings.HasSuffix(cell.text, ">")
	switch {
	case isType || isFiller(cell.text):
		return theme.Aside
	case inHeader:
		return theme.Strong
	case cell.heading:
		return theme.Marker
	}
	return theme.Text
}
