package textformat

import (
	"cmp"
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
	header := frontMatterOf(cells)
	f.followJupytext(header)
	defaults := defaultsIn(header)
	for i, cell := range cells {
		cells[i].defaults = defaults
		defaults = append(defaults, defaultsSetBy(cell)...)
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
	// After a trip through .ipynb, the cells that mirror params are known only by their content.
	isDocument, mirrors := !f.format.IsScript(), paramCells(frontMatterOf(cells))
	for i, cell := range cells {
		origin := cell.Origin
		generated := origin != nil && origin.generated
		isMirror := slices.ContainsFunc(mirrors, cell.sameContent) // also once an undo has brought back earlier params
		if isDocument && generated && cell.Source != origin.cell.Source && !isMirror {
			return nil, nil, fmt.Errorf("cell %d only mirrors params in the front matter; undo its change and edit them there", i+1)
		}
		if isDocument && (generated || isMirror) {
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
	if origin := cell.Origin; origin != nil && cell.sameContent(origin.cell) && (f.commentsMagics || !origin.hasCommentedMagics) {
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
