package cells

import (
	"fmt"
	"slices"

	"omicos/draft"
	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/store"
	"omicos/ui/dialog"
	"omicos/ui/pane"
	"omicos/ui/workcopy"
)

// findDrafts offers other terminals' drafts. Unasked, it interrupts only for one whose terminal has gone.
func (n *Notebook) findDrafts(asked bool) {
	n.Drafts.Others(n.Copy, func(others []*draft.Draft) {
		at := max(0, slices.IndexFunc(others, func(d *draft.Draft) bool { return !d.Held }))
		n.draftWaits = false
		switch {
		case others == nil && asked:
			n.env.Say("There is no draft of this notebook.")
		case len(others) > 1 && asked:
			n.pickDraft(others)
		case others != nil && (asked || !others[at].Held):
			n.draftWaits = len(others) > 1
			n.Drafts.Offer(restorer{n}, others[at])
		default:
			n.draftWaits = others != nil
		}
	})
}

func (n *Notebook) pickDraft(drafts []*draft.Draft) {
	var items []dialog.Item
	for _, d := range drafts {
		item := dialog.Item{Label: pane.When(d.UpdatedAt), Pick: func() { n.Drafts.Offer(restorer{n}, d) }}
		if d.Held {
			item.Detail = n.env.T("open in another terminal")
		}
		items = append(items, item)
	}
	dialog.Pick(n.env, n.env.T("Unsaved drafts"), items)
}

func (n *Notebook) revert() {
	before := n.Cells
	n.Discard()
	n.undo = append(n.undo, change{before, n.Cells, n.cursor})
	n.env.Say("Discarded; %s undoes it.", n.env.Key(n.commandScope(), "undo"))
}

// resolve asks about the selected cell's conflict, or else the first.
func (n *Notebook) resolve() {
	conflicted := func(cell document.Cell) bool { _, ok := n.Conflicts[cell.ID]; return ok }
	if !conflicted(n.Cells[n.cursor]) {
		n.selectCell(slices.IndexFunc(n.Cells, conflicted))
	}
	n.mode = commanding
	mine := n.Cells[n.cursor]
	option := func(key, label string, cells ...document.Cell) dialog.Option {
		return dialog.Option{Key: key, Label: label, Run: func() {
			before := n.Cells
			n.Resolve(mine.ID, cells...)
			n.undo = append(n.undo, change{before, n.Cells, n.cursor})
		}}
	}
	options := []dialog.Option{option("m", n.env.T("Keep mine"), mine)}
	text := n.env.T("You changed this cell, and it was deleted elsewhere.")
	if theirs := n.Conflicts[mine.ID]; theirs != nil {
		duplicate := mine
		duplicate.ID = notebook.NewID()
		text = n.env.T("You changed this cell, and it was changed elsewhere too.")
		options = append(options, option("t", n.env.T("Take theirs"), *theirs), option("b", n.env.T("Keep both, as two cells"), *theirs, duplicate))
	} else {
		options = append(options, option("t", n.env.T("Delete it")))
	}
	dialog.Choose(n.env, n.env.T("Conflict in cell %d", n.cursor+1), text, options...)
}

func (n *Notebook) pickRevision() {
	picker := dialog.Pick(n.env, n.env.T("Revisions of %s", n.Name()), nil)
	picker.Stay = true
	causes := map[string]string{
		"created": n.env.T("created"), "opened": n.env.T("first opened"), "saved": n.env.T("saved"), "changed on disk": n.env.T("changed on disk"),
	}
	var items []dialog.Item
	var load func(before int)
	load = func(before int) {
		pane.Ask(n.env, document.OpRevisions, document.RevisionsInput{ID: n.Heading.ID, Before: before}, func(page []document.RevisionInfo) {
			for _, info := range page {
				items = append(items, dialog.Item{
					Label: pane.When(info.At) + "  " + causes[info.Cause], Detail: fmt.Sprint("#", info.Revision),
					Pick: func() { n.compare(picker, info.Revision) },
				})
			}
			if picker.SetItems(items); len(page) == store.PageSize {
				picker.More = func() { load(page[len(page)-1].Revision) }
			}
		})
	}
	load(0)
}

func (n *Notebook) compare(picker *dialog.Picker, revision int) {
	pane.Ask(n.env, document.OpRevision, document.RevisionRef{ID: n.Heading.ID, Revision: revision}, func(cells []document.Cell) {
		pager := dialog.Page(n.env, n.env.T("What restoring revision %d would change", revision), workcopy.Differences(n.env, n.Cells, cells))
		pager.AcceptHint = n.env.T("restore")
		pager.Accept = func() {
			n.env.Close(picker)
			n.mode = commanding
			n.apply(cells)
			n.env.Say("Restored revision %d, not yet saved; %s undoes it.", revision, n.env.Key(n.commandScope(), "undo"))
		}
	})
}

// restorer goes to the first cell that a draft changes.
type restorer struct{ *Notebook }

func (n restorer) Restore(d *draft.Draft) error {
	before := n.Cells
	err := n.Copy.Restore(d)
	for i, cell := range n.Cells {
		if i >= len(before) || !cell.Equal(before[i]) {
			n.selectCell(i)
			break
		}
	}
	return err
}
