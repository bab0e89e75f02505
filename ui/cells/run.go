package cells

import (
	"slices"
	"time"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/ui/dialog"
	"omicos/ui/pane"
	"omicos/ui/workcopy"
)

func (n *Notebook) run(cells []document.Cell) {
	n.makeReady(cells)
	n.Run(workcopy.IDs(cells))
}

func (n *Notebook) makeReady(cells []document.Cell) {
	n.typing = false
	n.Assistant.Close()
	for _, cell := range cells {
		if v := n.views[cell.ID]; v != nil {
			v.outputFolded = false
		}
	}
}

func (n *Notebook) runRange(from, to int) {
	n.makeReady(n.Cells[from:to])
	n.RunRange(workcopy.IDs(n.Cells[from:to]))
	n.watching = true
}

func (n *Notebook) runSelected() {
	n.run(n.selected())
	n.mode, n.follow = commanding, followEnd
}

func (n *Notebook) runAndAdvance() {
	if n.anchor, n.cursor = min(n.anchor, n.cursor), max(n.anchor, n.cursor); n.neighbour(1) == n.cursor {
		n.runAndInsert()
		return
	}
	n.run(n.selected())
	n.mode = commanding
	n.selectCell(n.neighbour(1))
	n.follow = followStart
}

// runAndInsert adds its cell first, so that the run's save includes it.
func (n *Notebook) runAndInsert() {
	cells := n.selected()
	n.insertBelow()
	n.edit()
	n.run(cells)
}

// staleness is the host's verdict, corrected for unsaved edits.
func (n *Notebook) staleness(index int) document.Staleness {
	cell := n.Cells[index]
	state, v := n.States[cell.ID], n.views[cell.ID]
	if cell.Kind != notebook.Code || state.RanSource == "" || state.State.Active() {
		return ""
	}
	if v == nil {
		return state.Stale
	}
	if v.hash == "" || v.hashOf != cell.Source {
		v.hash, v.hashOf = document.SourceHash(cell.Source), cell.Source
	}
	switch {
	case v.hash != state.RanSource:
		return document.SourceChanged
	case state.Stale == document.UpstreamChanged:
		return state.Stale
	}
	return ""
}

func (n *Notebook) staleCells() (stale []document.Cell) {
	for i, cell := range n.Cells {
		if n.staleness(i) != "" && workcopy.Runnable(cell) {
			stale = append(stale, cell)
		}
	}
	return stale
}

func (n *Notebook) noStale() string { return n.env.Because(n.staleCells() == nil, "No cell is stale.") }

// runStale saves first, since only then does the host know which cells the edits have made stale.
func (n *Notebook) runStale() { n.Sync(func() { n.run(n.staleCells()) }) }

// running is the position of the cell that is running, or -1.
func (n *Notebook) running() int {
	return slices.IndexFunc(n.Cells, func(cell document.Cell) bool { return n.States[cell.ID].State == execution.Running })
}

// work is the position of the running cell, or else of the last to fail, or -1.
func (n *Notebook) work() int {
	at, latest := n.running(), time.Time{}
	if at >= 0 {
		return at
	}
	for i, cell := range n.Cells {
		if state := n.States[cell.ID]; state.State == execution.Failed && state.EndedAt.After(latest) {
			at, latest = i, state.EndedAt
		}
	}
	return at
}

func (n *Notebook) goToWork() {
	n.selectCell(n.work())
	n.mode, n.follow = commanding, followEnd
}

// reportFailure goes to a failure that happens out of sight, or tells of it if the user has turned to something else.
func (n *Notebook) reportFailure(id string) {
	switch at := n.Index(id); {
	case at < 0:
	case n.watching && n.mode == commanding && !slices.Contains(n.Cells[at].Tags, "raises-exception"):
		n.selectCell(at)
		n.follow = followEnd
	case n.views[id] == nil || n.views[id].drawnIn != n.frame:
		n.env.Warn("Cell %d of %s failed; %s goes to it.", at+1, n.Name(), n.key("go-to-work"))
	}
}

func (n *Notebook) notRunning() string { return n.env.Because(n.running() < 0, "No cell is running.") }

func (n *Notebook) notBusy() string {
	return n.env.Because(n.env.Kernel(n.Heading.Kernel).State != execution.Busy && n.running() < 0, "The kernel is not running anything.")
}

// interrupt offers to kill the kernel only when its code has ignored an interrupt already.
func (n *Notebook) interrupt() {
	again := func() { pane.Ask(n.env, execution.OpInterrupt, n.Kernel(), nil) }
	if at := n.running(); at < 0 || !n.States[n.Cells[at].ID].Stopping {
		again()
		return
	}
	dialog.Choose(n.env, n.env.T("The code has not stopped yet"), n.env.T("Restarting the kernel stops it, but loses all variables."),
		dialog.Option{Key: "i", Label: n.env.T("Interrupt again"), Run: again},
		dialog.Option{Key: "r", Label: n.env.T("Restart the kernel"), Run: func() { n.stopKernel(func() {}) }},
	)
}

func (n *Notebook) restart(then func()) {
	status := n.env.Kernel(n.Heading.Kernel)
	if status.State == execution.Cold {
		n.env.Say("The kernel starts with the next run.")
		then()
		return
	}
	text := n.env.T("All of its variables are lost, and running code is stopped.")
	if others := n.sharers(status); others != "" {
		text += " " + n.env.T("It is shared with %s.", others)
	}
	dialog.Confirm(n.env, n.env.T("Restart the kernel?"), text,
		n.env.T("Restart the kernel"), func() { n.stopKernel(then) })
}

func (n *Notebook) stopKernel(then func()) {
	pane.Ask(n.env, execution.OpStopKernel, n.Kernel(), func(op.None) {
		n.env.Say("The kernel starts with the next run.")
		then()
	})
}

func (n *Notebook) clearOutputs(cells []document.Cell) {
	pane.Ask(n.env, document.OpClearOutputs, document.CellsInput{ID: n.Heading.ID, Cells: workcopy.IDs(cells)}, nil)
}

// save keeps quiet if there are newer changes by the time it ends.
func (n *Notebook) save() {
	n.Save(func() {
		if !n.Changed() {
			n.env.Say("Saved %s.", n.Name())
		}
	})
}
