// Package cells shows and edits one open notebook.
package cells

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"omicos/draft"
	"omicos/execution"
	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/ui/assist"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/output"
	"omicos/ui/pane"
	"omicos/ui/syntax"
	"omicos/ui/workcopy"
)

// mode says what has the keys.
type mode uint8

const (
	commanding mode = iota
	editing
	finding
	answering
)

// Clipboard holds cells that were cut or copied. Notebooks share one.
type Clipboard struct{ cells []document.Cell }

// Notebook is the view of one notebook.
type Notebook struct {
	*workcopy.Copy
	// Active says that it has the keys.
	Active    bool
	Assistant *assist.Assistant

	env       *pane.Env
	clipboard *Clipboard
	views     map[string]*view
	mode      mode
	// The selection runs from anchor to cursor.
	anchor, cursor int
	undo, redo     []change
	search         search
	answer         answer
	lineNumbers    bool
	// typing is true from an edit until the next run, when a prompt must not take the keys.
	typing bool
	// watching is true from a run of many cells until the user moves, and leads to a cell that fails.
	watching bool
	// draftWaits says that another terminal's draft can be restored.
	draftWaits bool

	// height is the rows for cells, and room the same before any bar is taken off.
	width, height, room int
	pagerKey            string
	top                 draw.Place
	follow              follow
	// hidden marks the cells under folded headings, and is nil if there are none.
	hidden []bool
	// upcoming is the first cell below the screen.
	upcoming *view
	frame    int
	fetching int
	ticking  bool
}

// view is what is kept for a cell that has been on screen.
type view struct {
	editor *editor.Editor
	// A folded source shows one row, or for a heading hides its section.
	sourceFolded, outputFolded bool

	outputs  output.List
	items    map[string]*output.Item
	version  uint64
	fetching bool
	drawnIn  int // the last frame

	prose        []string
	proseOf      proseKey
	hash, hashOf string
	// addresses are those of the images in the Markdown imagesOf, which outputs then holds.
	imagesOf  string
	addresses []string
}

// Open shows a notebook, and offers any draft of it.
func Open(env *pane.Env, opened document.View, clipboard *Clipboard) *Notebook {
	n := &Notebook{env: env, clipboard: clipboard, views: map[string]*view{}, lineNumbers: env.Settings.LineNumbers}
	n.Copy, n.Assistant = workcopy.New(env, opened, n), assist.New(env, n)
	n.follow = followCell
	n.pagerKey = n.key("pager")
	for i, cell := range n.Cells {
		if state := n.States[cell.ID]; state.State == execution.Running {
			n.selectCell(i)
			n.follow = followEnd
			n.StateChanged(cell.ID, document.CellState{}, state)
		}
	}
	if opened.Kept && n.work() >= 0 {
		n.goToWork()
	}
	if len(n.Cells) == 1 && n.Cells[0].Source == "" {
		n.edit()
	}
	n.findDrafts(false)
	return n
}

// Close frees the notebook's figures and stops following it. Its kernel lives on.
func (n *Notebook) Close() {
	n.Copy.Close()
	for _, v := range n.views {
		n.release(v)
	}
}

func (n *Notebook) view(index int) *view {
	id := n.Cells[index].ID
	if n.views[id] == nil {
		n.views[id] = &view{}
	}
	return n.views[id]
}

func (n *Notebook) language(cell document.Cell) syntax.Language {
	if cell.Kind == notebook.Code {
		return syntax.Named(string(n.Heading.Language))
	}
	return syntax.Named(string(cell.Kind))
}

// editor returns a cell's editor, in step with the cell.
func (n *Notebook) editor(index int) *editor.Editor {
	cell, v := n.Cells[index], n.view(index)
	if v.editor == nil {
		v.editor = n.env.NewEditor(cell.Source, editor.Options{})
	}
	if e := v.editor; e.Text() != cell.Source {
		offset := e.Offset()
		e.Replace(0, len(e.Text()), cell.Source)
		if e.Text() != cell.Source { // Replace converts line endings
			e.Reset(cell.Source)
		}
		e.SetOffset(offset)
	}
	v.editor.SetLanguage(n.language(cell))
	v.editor.SetQuery(n.search.query)
	v.editor.SetWidth(n.textWidth() - n.numbersWidth())
	return v.editor
}

// Editor implements assist.Subject.
func (n *Notebook) Editor() *editor.Editor {
	if n.mode != editing {
		return nil
	}
	return n.editor(n.cursor)
}

// Context implements assist.Subject.
func (n *Notebook) Context() string { return n.Text() }

// Edited implements assist.Subject.
func (n *Notebook) Edited() {
	n.SetSource(n.cursor, n.view(n.cursor).editor.Text())
	n.follow, n.typing = followCell, true
}

// CellsReplaced implements workcopy.Observer. The selection and the scrolling stay with their cells.
func (n *Notebook) CellsReplaced(before []document.Cell) {
	track := func(index int) (_ int, kept bool) {
		if index < len(before) {
			if at := n.Index(before[index].ID); at >= 0 {
				return at, true
			}
		}
		return max(0, min(index, len(n.Cells)-1)), false
	}
	var kept bool
	if n.cursor, kept = track(n.cursor); !kept && n.mode == editing {
		n.mode = commanding
	}
	n.anchor, _ = track(n.anchor)
	if n.top.Item, kept = track(n.top.Item); !kept {
		n.top.Row = 0
	}
	if n.draftWaits { // the other terminal may just have saved it
		n.Drafts.Others(n.Copy, func(others []*draft.Draft) { n.draftWaits = n.draftWaits && others != nil })
	}
	n.refold()
}

// Focus implements pane.View.
func (n *Notebook) Focus() pane.Focus {
	switch n.mode {
	case editing:
		scopes := []keys.Scope{n.editScope(), n.notebookScope(), n.Assistant.Scope()}
		if n.Assistant.Offering() { // its keys then lead the footer
			slices.Reverse(scopes)
		}
		return pane.Focus{Scopes: scopes, Type: n.typeInCell}
	case finding:
		return pane.Focus{Scopes: []keys.Scope{n.findScope(), n.notebookScope()}, Type: n.typeInSearch}
	case answering:
		return pane.Focus{Scopes: []keys.Scope{n.answerScope(), n.notebookScope()}, Type: func(msg tea.Msg) bool {
			return n.env.Type(n.answer.field, msg).Handled
		}}
	}
	return pane.Focus{Scopes: []keys.Scope{n.notebookScope(), n.commandScope()}}
}

func (n *Notebook) typeInCell(msg tea.Msg) bool {
	result := n.env.Type(n.editor(n.cursor), msg)
	if result.Changed {
		n.Edited()
	} else if result.Handled {
		n.follow = followCell
	}
	return result.Handled
}

// selection is the selected cells' range, which is empty only in an empty notebook.
func (n *Notebook) selection() (from, to int) {
	return min(n.anchor, n.cursor), min(max(n.anchor, n.cursor)+1, len(n.Cells))
}

func (n *Notebook) selected() []document.Cell {
	from, to := n.selection()
	return slices.Clone(n.Cells[from:to])
}

// selectCell selects one cell, and brings it into view.
func (n *Notebook) selectCell(index int) {
	if v := n.currentView(); v != nil && v.editor != nil && index != n.cursor {
		v.editor.SetOffset(v.editor.Offset())
	}
	n.cursor = max(0, min(index, len(n.Cells)-1))
	n.anchor, n.follow, n.watching = n.cursor, followCell, false
	n.unfoldTo(n.cursor)
}

func (n *Notebook) currentView() *view {
	if n.cursor >= len(n.Cells) {
		return nil
	}
	return n.view(n.cursor)
}

// GoTo selects a cell and puts it at the top.
func (n *Notebook) GoTo(index int) {
	n.mode = commanding
	n.selectCell(index)
	n.top = draw.Place{Item: n.cursor}
}

// neighbour is the next cell up or down that is not folded away, or the current one.
func (n *Notebook) neighbour(direction int) int {
	for i := n.cursor + direction; i >= 0 && i < len(n.Cells); i += direction {
		if !n.isHidden(i) {
			return i
		}
	}
	return n.cursor
}

func (n *Notebook) edit() {
	if len(n.Cells) == 0 {
		n.insert(0)
	}
	n.selectCell(n.cursor)
	n.mode, n.view(n.cursor).sourceFolded = editing, false
	n.refold()
}

// editNeighbour carries the cursor on into the next cell up or down.
func (n *Notebook) editNeighbour(direction int) {
	next := n.neighbour(direction)
	if next == n.cursor {
		return
	}
	x, _ := n.editor(n.cursor).Cursor()
	n.selectCell(next)
	n.edit()
	if e := n.editor(next); direction < 0 {
		e.Click(x, e.Height()-1)
	} else {
		e.Click(x, 0)
	}
}
