package textformat

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// readsAs reports whether text on its own is that cell with that source.
func (f *File) readsAs(text string, cell Cell, source string) bool {
	cell.Source = source
	alone, err := Parse(f.format, text)
	return err == nil && len(alone.Cells) == 1 && alone.Cells[0].sameContent(cell)
}

// checkCells names the first cell that would be split, or joined with the next.
func (f *File) checkCells(cells []Cell, numbers []int, reread *File) error {
	found := slices.DeleteFunc(reread.Cells, func(c Cell) bool { return c.Origin.generated })
	for i, cell := range cells {
		if i < len(found) && found[i].Kind == cell.Kind && f.substance(found[i]) == f.substance(cell) {
			continue
		}
		for row, text := range sourceLines(cell.Source) {
			if cell.Kind != code {
				text = comment(text)
			}
			if f.format.IsScript() && markerLine().MatchString(text) || regionClosing().MatchString(uncomment(text)) {
				return fmt.Errorf("line %d of cell %d would be read as the edge of a cell; change it, or split the cell there", row+1, numbers[i])
			}
		}
		return fmt.Errorf("cell %d would run into the next one when read again; close its string or fence", numbers[i])
	}
	if len(found) > len(cells) {
		return errors.New("the last cell ends with a line that would be read as the start of another; remove that line")
	}
	return nil
}

// substance is a source less what a format may add or drop: option lines, and white space at the ends.
func (f *File) substance(cell Cell) string {
	texts := sourceLines(cell.Source)
	if !f.format.IsScript() && cell.Kind == code {
		texts = texts[pipeLines(texts):]
	}
	return strings.TrimSpace(strings.Join(mapped(texts, func(text string) string { return strings.TrimRight(text, " \t") }), "\n"))
}
