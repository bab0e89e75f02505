package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	columnGap    = "  "
	widestColumn = 50
)

// A Table is a data frame read by ParseTable. It never changes, so keep it and
// call Rows again for another width or offset.
type Table struct {
	caption, footer string
	grid            [][]*tableCell // a spanning cell is in all its slots
	headerRows      int
	indexColumns    int
	widths          []int
	numeric         []bool
}

type tableCell struct {
	text    string
	heading bool
	x       int // its first column
	span    int // columns
}

func (t *Table) measure() {
	columns := len(t.grid[0])
	body := t.grid[t.headerRows:]
	t.widths, t.numeric = make([]int, columns), make([]bool, columns)
	for x := range columns {
		t.widths[x] = 1
		t.numeric[x] = holdsNumbers(body, x)
		isData := func(row []*tableCell) bool { return !row[x].heading }
		if x == t.indexColumns && x < columns-1 && len(body) > 0 && !slices.ContainsFunc(body, isData) {
			t.indexColumns++
		}
	}
	t.liftIndexNames()
	// Single cells go first, so that a spanning one adds only what is missing.
	for _, spanning := range []bool{false, true} {
		for _, row := range t.grid {
			for x, cell := range row {
				if cell.x == x && (cell.span > 1) == spanning {
					missing := min(ansi.StringWidth(cell.text), widestColumn) - tableWidth(t.widths[x:x+cell.span])
					t.widths[x+cell.span-1] += max(missing, 0)
				}
			}
		}
	}
}

// liftIndexNames moves the names of the index, to which pandas gives a row of
// their own, into the empty corner above.
func (t *Table) liftIndexNames() {
	if t.headerRows < 2 {
		return
	}
	y := t.headerRows - 1
	names, above := t.grid[y], t.grid[y-1]
	inUse := func(cell *tableCell) bool { return cell.text != "" || cell.span > 1 }
	if slices.ContainsFunc(names[t.indexColumns:], inUse) || slices.ContainsFunc(above[:t.indexColumns], inUse) {
		return
	}
	copy(above, names[:t.indexColumns])
	t.grid, t.headerRows = slices.Delete(t.grid, y, y+1), y
}

func holdsNumbers(body [][]*tableCell, x int) bool {
	found := false
	for _, row := range body {
		text := row[x].text
		if isFiller(text) {
			continue
		}
		if _, err := strconv.ParseFloat(strings.TrimSuffix(strings.ReplaceAll(text, ",", ""), "%"), 64); err != nil {
			return false
		}
		found = true
	}
	return found
}

// isFiller reports whether a cell stands for a missing or omitted value.
func isFiller(text string) bool {
	switch text {
	case "", "...", "…", "⋮", "⋯", "⋱", "NA", "<NA>", "NaN", "NaT", "None", "null":
		return true
	}
	return false
}

func tableWidth(widths []int) int {
	total := len(columnGap) * max(len(widths)-1, 0)
	for _, width := range widths {
		total += width
	}
	return total
}
