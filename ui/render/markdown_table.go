package render

import (
	"math"
	"slices"
	"strings"

	gfm "github.com/yuin/goldmark/extension/ast"

	"omicos/ui/theme"
)

// table lays out a Markdown table. Its cells are prose, so they wrap where
// those of a data frame would scroll.
func (d document) table(table *gfm.Table, width int) []string {
	widths := make([]int, len(table.Alignments))
	var grid [][][]run
	pen := d.styles.Pen(theme.Strong)
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		cells := make([][]run, len(widths))
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(cells); i, cell = i+1, cell.NextSibling() {
			cells[i] = d.inlines(cell, pen)
			widths[i] = max(widths[i], min(widest(fill(cells[i], math.MaxInt)), width), 1)
		}
		grid, pen = append(grid, cells), ""
	}
	for tableWidth(widths) > width && slices.Max(widths) > 1 {
		widths[slices.Index(widths, slices.Max(widths))]--
	}

	var rows []string
	for i, cells := range grid {
		rows = append(rows, wrapCells(cells, widths, table.Alignments)...)
		if i == 0 {
			rows = append(rows, d.rule(tableWidth(widths)))
		}
	}
	return rows
}

func wrapCells(cells [][]run, widths []int, alignments []gfm.Alignment) []string {
	wrapped := make([][]string, len(cells))
	height := 1
	for i, cell := range cells {
		wrapped[i] = fill(cell, widths[i])
		height = max(height, len(wrapped[i]))
	}
	shares := map[gfm.Alignment]float64{gfm.AlignCenter: alignCenter, gfm.AlignRight: alignRight}
	rows := make([]string, height)
	for y := range rows {
		parts := make([]string, len(cells))
		for i, lines := range wrapped {
			if y < len(lines) {
				parts[i] = lines[y]
			}
			parts[i] = pad(parts[i], widths[i], shares[alignments[i]])
		}
		rows[y] = strings.TrimRight(strings.Join(parts, columnGap), " ")
	}
	return rows
}
