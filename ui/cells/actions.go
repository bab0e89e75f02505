package cells

import (
	"fmt"
	"strconv"

	"omicos/notebook"
	"omicos/ui/assist"
	"omicos/ui/keys"
	"omicos/ui/shelf"
	"omicos/ui/trail"
)

// Scopes lists the keys of a notebook in all its modes.
func Scopes() []keys.Scope {
	n := &Notebook{}
	return []keys.Scope{n.notebookScope(), n.commandScope(), n.editScope(), new(assist.Assistant).Scope(), n.findScope(), n.answerScope()}
}

// OtherCommands are the commands on cells while their keys are not at hand. Each first leaves the present mode.
func (n *Notebook) OtherCommands() []keys.Scope {
	if n.mode == commanding {
		return nil
	}
	scope := n.commandScope()
	for i, action := range scope.Actions {
		scope.Actions[i].Run = func() {
			n.mode = commanding
			action.Run()
		}
	}
	return []keys.Scope{scope}
}

func (n *Notebook) notebookScope() keys.Scope {
	return keys.Scope{Name: "notebook", Title: "Running and saving", Within: "notebooks", Actions: []keys.Action{
		keys.Do("run", "Run the cell and go to the next", n.runAndAdvance, "ctrl+r", "shift+enter").Hinted("run").Unless(n.noCell),
		keys.Do("run-here", "Run the cell and stay", n.runSelected, "ctrl+e", "ctrl+enter").Hinted("run here").Unless(n.noCell),
		n.fixAction(),
		keys.Do("run-insert", "Run the cell and add one below", n.runAndInsert, "alt+enter").Unless(n.noCell),
		keys.Do("run-all", "Run all cells", func() { n.runRange(0, len(n.Cells)) }, "R").Unless(n.noCell),
		keys.Do("run-above", "Run the cells above", func() { n.runRange(0, min(n.anchor, n.cursor)) }, "A").Unless(n.noCell),
		keys.Do("run-below", "Run this cell and those below", func() { n.runRange(min(n.anchor, n.cursor), len(n.Cells)) }, "B").Unless(n.noCell),
		keys.Do("interrupt", "Interrupt the kernel", n.interrupt, "ctrl+c", "i i").Hinted("interrupt").Unless(n.notBusy),
		keys.Do("run-stale", "Run the stale cells", n.runStale, "S", "alt+s").Hinted("run stale").Unless(n.noStale),
		keys.Do("answer", "Type a line to the running cell", n.answerRunning, "I", "alt+i").Hinted("input").Unless(n.notRunning),
		keys.Do("go-to-work", "Go to the running cell, or the last to fail", n.goToWork, "E").Unless(func() string {
			return n.env.Because(n.work() < 0, "No cell is running or has failed.")
		}),
		keys.Do("restart", "Restart the kernel", func() { n.restart(func() {}) }, "0 0"),
		keys.Do("restart-run", "Restart the kernel and run all cells", func() { n.restart(func() { n.runRange(0, len(n.Cells)) }) }),
		keys.Do("kernel", "Choose the kernel", n.pickKernel, "ctrl+k"),
		keys.Do("save-variables", "Save the kernel's variables", n.saveVariables).Unless(n.notIdle),
		keys.Do("restore-variables", "Restore the kernel's saved variables", n.restoreVariables),
		n.renewAction(),
		keys.Save.Do("Save", n.save).On("ctrl+s", "s").Hinted(""),
		keys.Search.Do("Search and replace", n.openSearch).On("ctrl+f", "/").Hinted(""),
		keys.Do("external", "Edit the cell in $EDITOR", n.editOutside, "e", "alt+e").Unless(n.noCell),
		keys.Do("pager", "Show all of the cell's output", n.pageOutput, "p", "alt+p").Unless(n.noOutput),
		keys.Figure.Do("View the cell's figure", n.showFigures).Unless(n.noFigure),
		keys.Do("clear", "Clear the cell's output", func() { n.clearOutputs(n.selected()) }).Unless(n.noCell),
		keys.Do("clear-all", "Clear all outputs", func() { n.clearOutputs(n.Cells) }).Unless(n.noCell),
		keys.Do("resolve", "Resolve a conflict", n.resolve, "ctrl+g").Hinted("resolve").Unless(n.noConflict),
		keys.Do("revisions", "Compare or restore an earlier revision", n.pickRevision, "U"),
		keys.Do("draft", "Restore an unsaved draft", func() { n.findDrafts(true) }, "D"),
		keys.Do("revert", "Discard the unsaved changes", n.revert).Unless(n.unchanged),
	}}
}

func (n *Notebook) commandScope() keys.Scope {
	kind := func(kind notebook.Kind) func() { return func() { n.setKind(kind) } }
	extend := func(direction int) func() { return func() { n.cursor, n.follow = n.neighbour(direction), followCell } }
	actions := []keys.Action{
		keys.Do("edit", "Edit the cell", n.edit, "enter").Hinted("edit"),
		keys.Do("down", "Next cell", func() { n.step(1) }, "j"),
		keys.Do("up", "Previous cell", func() { n.step(-1) }, "k"),
		keys.Do("read-down", "Down through a tall cell, then to the next", func() { n.read(1) }, "down"),
		keys.Do("read-up", "Up through a tall cell, then to the previous", func() { n.read(-1) }, "up"),
		keys.Do("page-down", "Page down", func() { n.page(1) }, "pgdown", "space", "ctrl+d"),
		keys.Do("page-up", "Page up", func() { n.page(-1) }, "pgup", "ctrl+u"),
		keys.Do("first", "First cell", func() { n.selectCell(0) }, "g", "home"),
		keys.Do("last", "Last cell", func() { n.selectCell(len(n.Cells)); n.follow = followEnd }, "G", "end"),
		keys.Do("select-down", "Extend the selection down", extend(1), "shift+down", "J"),
		keys.Do("select-up", "Extend the selection up", extend(-1), "shift+up", "K"),
		keys.Do("select-all", "Select all cells", func() { n.anchor, n.cursor = 0, max(0, len(n.Cells)-1) }, "ctrl+a"),
		keys.Do("deselect", "Select only this cell", func() { n.anchor = n.cursor }, "esc"),
		keys.Do("table-right", "Scroll a table right", func() { n.currentView().outputs.Scroll(1) }, "right", "l").Hinted("columns").Unless(n.noWideTable),
		keys.Do("table-left", "Scroll a table left", func() { n.currentView().outputs.Scroll(-1) }, "left", "h").Unless(n.noWideTable),
		keys.Do("add-above", "Add a cell above", func() { n.insert(min(n.anchor, n.cursor)) }, "a"),
		keys.Do("add-below", "Add a cell below", n.insertBelow, "b").Hinted("add"),
		keys.Delete.Do("Delete the cells", n.deleteCells).Unless(n.noCell),
		keys.Do("cut", "Cut the cells", func() { n.copyCells(); n.deleteCells() }, "x").Unless(n.noCell),
		keys.Do("copy", "Copy the cells", n.copyCells, "c").Unless(n.noCell),
		keys.Do("paste", "Paste cells below", n.pasteCells, "v").Unless(n.nothingCopied),
		keys.Do("undo", "Undo a change to the cells", func() { n.travel(&n.undo, &n.redo) }, "z", "ctrl+z").Unless(n.lacks(&n.undo)),
		keys.Do("redo", "Redo a change to the cells", func() { n.travel(&n.redo, &n.undo) }, "Z", "ctrl+y").Unless(n.lacks(&n.redo)),
		keys.Do("merge", "Merge the cells, or with the next", n.merge, "M").Unless(n.nothingToMerge),
		keys.Do("move-down", "Move the cells down", func() { n.move(1) }, "alt+down", "ctrl+shift+down").Unless(n.noCell),
		keys.Do("move-up", "Move the cells up", func() { n.move(-1) }, "alt+up", "ctrl+shift+up").Unless(n.noCell),
		keys.Do("code", "Change to code", kind(notebook.Code), "y").Unless(n.noCell),
		keys.Do("markdown", "Change to Markdown", kind(notebook.Markdown), "m").Unless(n.noCell),
		keys.Do("raw", "Change to raw text", kind(notebook.Raw), "r").Unless(n.noCell),
		keys.Do("tags", "Edit the cell's tags", n.editTags, "t").Unless(n.noCell),
		shelf.Cite(n.env, n.evidence),
		trail.Why(n.env, func() string { return n.evidence().ID }).Hinted(""),
		keys.Do("fold", "Fold or unfold the code, or a heading's section", n.foldSource, "f").Unless(n.noCell),
		keys.Do("fold-output", "Fold or unfold the output", n.foldOutput, "o").Unless(n.noOutput),
		keys.Do("line-numbers", "Show or hide line numbers", func() { n.lineNumbers = !n.lineNumbers }, "L"),
	}
	for level := 1; level <= 6; level++ {
		digit := strconv.Itoa(level)
		actions = append(actions, keys.Do("heading-"+digit, fmt.Sprint("Change to heading ", level), func() { n.setHeading(level) }, "# "+digit).Unless(n.noCell))
	}
	return keys.Scope{Name: "cells", Title: "Cells (after esc)", Within: "notebook", Actions: actions}
}

func (n *Notebook) editScope() keys.Scope {
	return keys.Scope{Name: "editing", Title: "In a cell (after enter)", Within: "notebook", Actions: []keys.Action{
		keys.Do("leave", "Stop editing", func() { n.mode = commanding }, "esc").Hinted("cells"),
		keys.Do("down", "Go on into the cell below", func() { n.editNeighbour(1) }, "down", "pgdown"),
		keys.Do("up", "Go on into the cell above", func() { n.editNeighbour(-1) }, "up", "pgup"),
		keys.Do("split", "Split the cell at the cursor", n.split, "ctrl+\\", "ctrl+shift+-", "alt+-"),
	}}
}

// key is the first key of one of the notebook's actions.
func (n *Notebook) key(id string) string { return n.env.Key(n.notebookScope(), id) }

func (n *Notebook) noCell() string { return n.env.Because(len(n.Cells) == 0, "There is no cell.") }

func (n *Notebook) unchanged() string {
	return n.env.Because(!n.Changed(), "There are no unsaved changes.")
}

func (n *Notebook) noConflict() string {
	return n.env.Because(len(n.Conflicts) == 0, "There is no conflict.")
}

func (n *Notebook) nothingCopied() string {
	return n.env.Because(len(n.clipboard.cells) == 0, "Cut or copy some cells first.")
}

func (n *Notebook) nothingToMerge() string {
	return n.env.Because(n.anchor == n.cursor && n.cursor >= len(n.Cells)-1, "There is no cell below to merge with.")
}

func (n *Notebook) lacks(changes *[]change) func() string {
	return func() string { return n.env.Because(len(*changes) == 0, "There is no such change.") }
}

func (n *Notebook) noOutput() string {
	return n.env.Because(len(n.Cells) == 0 || !n.States[n.Cells[n.cursor].ID].HasOutputs, "This cell has no output.")
}

func (n *Notebook) noFigure() string {
	return n.env.Because(len(n.Cells) == 0 || n.currentView().outputs.Figures() == nil, "This cell has no figure.")
}

func (n *Notebook) noWideTable() string {
	return n.env.Because(len(n.Cells) == 0 || n.currentView().outputs.Overhang() == 0, "This cell has no table wider than the screen.")
}
