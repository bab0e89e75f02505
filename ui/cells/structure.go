package cells

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/ui/dialog"
	"omicos/ui/workcopy"
)

// change is one step that can be undone.
type change struct {
	before, after []document.Cell
	cursor        int
}

const mostChanges = 200

// apply replaces the cells as one step.
func (n *Notebook) apply(cells []document.Cell) {
	n.undo = append(n.undo[max(0, len(n.undo)+1-mostChanges):], change{n.Cells, cells, n.cursor})
	n.redo, n.follow = nil, followCell
	n.Replace(cells)
}

// splice puts cells in place of a range, and selects the first of them.
func (n *Notebook) splice(from, to int, cells ...document.Cell) {
	n.apply(slices.Concat(n.Cells[:from], cells, n.Cells[to:]))
	n.selectCell(from)
}

// travel takes back the last change on one stack. It merges, so that later typing and others' changes stay.
func (n *Notebook) travel(from, to *[]change) {
	last := (*from)[len(*from)-1]
	merged, _ := document.Merge(last.after, n.Cells, last.before)
	*from, *to = (*from)[:len(*from)-1], append(*to, change{n.Cells, merged, n.cursor})
	n.Replace(merged)
	n.selectCell(last.cursor)
}

func newCell(kind notebook.Kind, source string) document.Cell {
	return document.Cell{ID: notebook.NewID(), Kind: kind, Source: source}
}

func (n *Notebook) insert(at int) { n.splice(at, at, newCell(notebook.Code, "")) }

func (n *Notebook) insertBelow() {
	_, to := n.selection()
	n.insert(to)
}

// Insert adds a code cell below the selection, or fills that if it is blank.
func (n *Notebook) Insert(code string) {
	from, to := n.selection()
	if to != from+1 || n.Cells[from].Source != "" {
		from = to
	}
	n.splice(from, to, newCell(notebook.Code, code))
	n.mode = commanding
	n.editor(n.cursor).SetOffset(len(code))
}

func (n *Notebook) deleteCells() {
	from, to := n.selection()
	n.splice(from, to)
	n.env.Say("Deleted; %s undoes it.", n.env.Key(n.commandScope(), "undo"))
}

func (n *Notebook) copyCells() {
	n.clipboard.cells = n.selected()
	n.env.Do(tea.SetClipboard(workcopy.JoinSources(n.clipboard.cells)))
	n.env.Say("Copied.")
}

// pasteCells keeps the ID of a cell that was cut, so that its outputs come back with it.
func (n *Notebook) pasteCells() {
	cells := slices.Clone(n.clipboard.cells)
	for i := range cells {
		if n.Index(cells[i].ID) >= 0 {
			cells[i].ID = notebook.NewID()
		}
	}
	_, to := n.selection()
	n.splice(to, to, cells...)
	n.cursor += len(cells) - 1
}

func (n *Notebook) merge() {
	from, to := n.selection()
	to = max(to, from+2)
	merged := n.Cells[from]
	merged.Source = workcopy.JoinSources(n.Cells[from:to])
	n.splice(from, to, merged)
}

func (n *Notebook) split() {
	at, first := n.cursor, n.Cells[n.cursor]
	offset := n.editor(at).Offset()
	second := newCell(first.Kind, strings.TrimLeft(first.Source[offset:], "\r\n"))
	first.Source = strings.TrimRight(first.Source[:offset], "\r\n")
	n.splice(at, at+1, first, second)
	n.selectCell(at + 1)
}

func (n *Notebook) move(direction int) {
	from, to := n.selection()
	switch cells := n.Cells; {
	case direction < 0 && from > 0:
		n.apply(slices.Concat(cells[:from-1], cells[from:to], cells[from-1:from], cells[to:]))
	case direction > 0 && to < len(cells):
		n.apply(slices.Concat(cells[:from], cells[to:to+1], cells[from:to], cells[to+1:]))
	}
	n.top.Item = min(n.top.Item, from)
	n.unfoldTo(n.cursor)
}

func (n *Notebook) changeSelected(change func(*document.Cell)) {
	cells := slices.Clone(n.Cells)
	for i, to := n.selection(); i < to; i++ {
		change(&cells[i])
	}
	n.apply(cells)
}

func (n *Notebook) setKind(kind notebook.Kind) {
	n.changeSelected(func(cell *document.Cell) { cell.Kind = kind })
}

func (n *Notebook) setHeading(level int) {
	n.changeSelected(func(cell *document.Cell) {
		cell.Kind, cell.Source = notebook.Markdown, strings.Repeat("#", level)+" "+strings.TrimLeft(cell.Source, "# ")
	})
}

func (n *Notebook) editTags() {
	note := n.env.T("Separate tags with commas. omicos run knows parameters, raises-exception and skip-execution.")
	dialog.Prompt(n.env, n.env.T("Tags"), note, strings.Join(n.Cells[n.cursor].Tags, ", "), func(text string) {
		var tags []string
		for tag := range strings.SplitSeq(text, ",") {
			if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(tags, tag) {
				tags = append(tags, tag)
			}
		}
		n.changeSelected(func(cell *document.Cell) { cell.Tags = tags })
	})
}
