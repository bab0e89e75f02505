package cells

import (
	"omicos/internal/human"
	"omicos/ui/shelf"
)

// evidence is the run behind the selected cell's outputs.
func (n *Notebook) evidence() (e shelf.Evidence) {
	if len(n.Cells) == 0 {
		return e
	}
	cell := n.Cells[n.cursor]
	if state := n.States[cell.ID]; !state.State.Active() {
		e = shelf.Evidence{Kind: "execution", ID: state.ExecutionID, Title: n.Name() + ": " + human.CodeHeadline(cell.Source, 60)}
	}
	return e
}
