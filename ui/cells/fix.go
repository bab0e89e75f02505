package cells

import (
	"omicos/execution"
	"omicos/notebook/document"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// fixer is the Chat pane.
type fixer interface {
	Fix(notebookPath, cellID string)
}

func (n *Notebook) fixAction() keys.Action {
	return keys.Do("fix", "Ask the Scientist to fix the failed cell", func() {
		id := n.failed()
		n.Sync(func() { pane.Show[fixer](n.env).Fix(n.Heading.Path, id) })
	}, "X", "alt+g").Hinted("fix").Unless(func() string { return n.env.Because(n.failed() == "", "No cell has failed.") })
}

// failed is the selected cell if that has failed, and else the last to fail, since running a cell leaves it.
func (n *Notebook) failed() string {
	for _, at := range []int{n.cursor, n.work()} {
		if at >= 0 && at < len(n.Cells) {
			if state := n.States[n.Cells[at].ID]; state.State == execution.Failed && state.RanSource == document.SourceHash(n.Cells[at].Source) {
				return n.Cells[at].ID
			}
		}
	}
	return ""
}
