package cells

import (
	"slices"

	"omicos/notebook/document"
)

func (n *Notebook) editOutside() {
	cell := n.Cells[n.cursor]
	n.env.EditText(cell.Source, n.language(cell), func(edited string) { n.takeBack(cell, edited) })
}

// takeBack puts edited text in its cell, or in a new one if that has changed meanwhile.
func (n *Notebook) takeBack(cell document.Cell, source string) {
	switch at := n.Index(cell.ID); {
	case source == cell.Source:
	case at >= 0 && n.Cells[at].Source == cell.Source:
		cells := slices.Clone(n.Cells)
		cells[at].Source = source
		n.apply(cells)
	default:
		_, below := n.selection()
		n.splice(below, below, newCell(cell.Kind, source))
	}
}
