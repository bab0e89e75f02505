package textformat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Render writes cells in a format. Like is the file that they were read from, or
// nil. It fails rather than write text that would read back as other cells.
func Render(format Format, like *File, kernel Kernelspec, cells []Cell) (string, error) {
	f := File{format: format, eol: "\n"}
	if like != nil && like.format.IsScript() == format.IsScript() {
		f = *like
		f.format = format
	}
	kernelAsRead := f.Kernel
	f.Kernel = kernel.completed(format.language())
	if format.IsScript() && f.Kernel.engine() != format.language() {
		return "", fmt.Errorf("the notebook is in %s, and this file name is that of a script in %s",
			f.Kernel.Language, UsualKernelspec(format.language()).Language)
	}
	cells, numbers, err := f.writable(cells)
	if err != nil {
		return "", err
	}
	text := f.render(cells)
	reread, err := Parse(format, text)
	if err == nil && f.Kernel != kernelAsRead && (reread.Kernel.Name != f.Kernel.Name || reread.Kernel.engine() != f.Kernel.engine()) {
		if cells, err = f.nameKernel(cells); err != nil {
			return "", err
		}
		numbers = append(make([]int, len(cells)-len(numbers)), numbers...)
		text = f.render(cells)
		reread, err = Parse(format, text)
	}
	if err != nil {
		return "", fmt.Errorf("it %w", err)
	}
	return text, f.checkCells(cells, numbers, reread)
}

// writable returns the cells that have lines in this format, and their numbers in the notebook.
func (f *File) writable(cells []Cell) (kept []Cell, numbers []int, err error) {
	isDocument, mirrors := !f.format.IsScript(), mirroredSources(cells)
	for i, cell := range cells {
		origin := cell.Origin
		generated := origin != nil && origin.generated
		if isDocument && generated && cell.Source != origin.cell.Source {
			return nil, nil, fmt.Errorf("cell %d only mirrors params in the front matter; undo its change and edit them there", i+1)
		}
		if isDocument && (generated || slices.Contains(mirrors, cell.Source)) {
			continue
		}
		if origin != nil && (generated || origin.format.IsScript() == isDocument) {
			cell.Origin = nil
		}
		if cell.Kind != code && cell.Kind != markdown {
			cell.Kind = raw
		}
		at := len(kept)
		if isDocument && cell.asRead().isFrontMatter() && cell.isFrontMatter() && origin.head == "" {
			at = 0 // anywhere else it would lose its meaning
		}
		kept, numbers = slices.Insert(kept, at, cell), slices.Insert(numbers, at, i+1)
	}
	return kept, numbers, nil
}

// nameKernel puts the kernelspec into the header, or into the cell that is the front matter.
func (f *File) nameKernel(cells []Cell) ([]Cell, error) {
	if f.format.IsScript() {
		texts, err := withKernelspec(mapped(splitLines(f.header).texts(), uncomment), f.Kernel)
		f.header, f.lead = f.join(mapped(texts, comment)...), cmp.Or(f.lead, f.eol)
		return cells, err
	}
	if len(cells) == 0 || !cells[0].isFrontMatter() {
		cells = slices.Insert(cells, 0, Cell{Kind: raw})
	}
	texts, err := withKernelspec(sourceLines(strings.TrimSpace(cells[0].Source)), f.Kernel)
	cells[0].Source = strings.Join(texts, "\n")
	return cells, err
}

func (c Cell) isFrontMatter() bool {
	_, is := DocumentTitle(c.Source)
	return is && c.Kind == raw
}

func (f *File) render(cells []Cell) string {
	var text strings.Builder
	text.WriteString(f.bom + f.shebang + f.header + f.lead)
	var previous *Origin
	wasProse := false
	for i, cell := range cells {
		written, isProse := f.cellText(cell, cells[i+1:], i == 0)
		if i > 0 {
			text.WriteString(f.gap(previous, cell.Origin, wasProse && isProse))
		}
		text.WriteString(written)
		previous, wasProse = cell.Origin, isProse
	}
	if len(cells) > 0 && f.last != nil {
		text.WriteString(f.last.gap)
	}
	if f.lacksFinalNewline {
		return strings.TrimSuffix(text.String(), f.eol)
	}
	return text.String()
}

// gap returns the blank lines between two cells. It takes two to part one piece of prose from another.
func (f *File) gap(above, below *Origin, inProse bool) string {
	needed := f.eol
	if inProse {
		needed += f.eol
	}
	if above != nil && above.next != nil {
		size := len(splitLines(above.gap))
		if above.next == below && !inProse || size >= len(splitLines(needed)) {
			return above.gap
		}
	}
	return needed
}

func (f *File) cellText(cell Cell, below []Cell, first bool) (text string, isProse bool) {
	if origin := cell.Origin; origin != nil && cell.sameContent(origin.cell) {
		text, bare := origin.head+origin.body+origin.foot, origin.head == ""
		staysAbove := len(below) == 0 || below[0].Origin == origin.next && below[0].Kind == code
		switch {
		case bare && cell.Kind == markdown:
			return text, true
		case bare && first, !bare && (f.format.IsScript() || origin.foot != "" || staysAbove && (origin.next != nil || len(below) == 0)):
			return text, false
		}
	}
	if f.format.IsScript() {
		return f.scriptCell(cell, first), false
	}
	return f.documentCell(cell, first)
}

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
