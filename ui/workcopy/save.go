package workcopy

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"omicos/internal/op"
	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/ui/pane"
)

// request is a save, and perhaps a run after it. Requests go one at a time, since each raises the revision.
type request struct {
	// force writes even an unchanged notebook, whose file may have been removed.
	force bool
	run   []string
	// isRange makes run a stretch of the notebook, whose cells and tags a save may change.
	isRange bool
	done    func()
	tries   int
}

// mostTries bounds how often a request follows other writers to a newer revision.
const mostTries = 5

// Save implements pane.Editor.
func (c *Copy) Save(saved func()) { c.enqueue(request{force: true, done: saved}) }

// Run saves any changes, and then runs those of the cells that hold code.
func (c *Copy) Run(ids []string) { c.enqueue(request{run: ids}) }

// RunRange is Run for a stretch of the notebook, less the cells that are tagged to be skipped.
func (c *Copy) RunRange(ids []string) { c.enqueue(request{run: ids, isRange: true}) }

// Sync saves any changes, and calls then once States has caught up with them.
func (c *Copy) Sync(then func()) { c.enqueue(request{done: func() { c.refresh(c.env.Fail, then) }}) }

func (c *Copy) refresh(failed func(error), then func()) {
	pane.Call(c.env, document.OpOpen, document.OpenInput{Path: c.Heading.Path}, func(view document.View, err error) {
		if err != nil {
			failed(err)
			return
		}
		c.receive(view)
		then()
	})
}

// Runnable reports whether a cell holds code.
func Runnable(cell document.Cell) bool {
	return cell.Kind == notebook.Code && strings.TrimSpace(cell.Source) != ""
}

func (c *Copy) enqueue(r request) {
	if c.requests = append(c.requests, r); len(c.requests) == 1 {
		c.begin()
	}
}

func (c *Copy) begin() {
	c.catchUp()
	switch {
	case len(c.requests) == 0:
	case len(c.Conflicts) > 0:
		c.requests = nil
		c.env.Warn("Nothing was saved or run: resolve the conflicts in %s first.", c.Name())
	case c.requests[0].force || c.Changed():
		sent := c.Cells
		pane.Call(c.env, document.OpSave, document.SaveInput{ID: c.Heading.ID, Revision: c.base.revision, Cells: sent}, func(saved document.Saved, err error) {
			if err != nil {
				c.fail(err)
				return
			}
			c.base = snapshot{saved.Revision, sent}
			if saved.Cells != nil {
				c.takeDerived(saved.Cells)
			}
			c.keepDraft()
			c.runSaved()
		})
	default:
		c.runSaved()
	}
}

// takeDerived takes the cells that the host made of those just saved. A new one joins the ranges that hold the cell above it.
func (c *Copy) takeDerived(cells []document.Cell) {
	sent := document.ByID(c.base.cells)
	for i := range c.requests {
		r := &c.requests[i]
		for at := 1; r.isRange && at < len(cells); at++ {
			if _, known := sent[cells[at].ID]; known {
				continue
			}
			if above := slices.Index(r.run, cells[at-1].ID); above >= 0 {
				r.run = slices.Insert(r.run, above+1, cells[at].ID)
			}
		}
	}
	c.rebase(snapshot{c.base.revision, cells})
}

func (c *Copy) runSaved() {
	saved, r := document.ByID(c.base.cells), c.requests[0]
	ids := slices.DeleteFunc(slices.Clone(r.run), func(id string) bool {
		return !Runnable(saved[id]) || r.isRange && slices.Contains(saved[id].Tags, "skip-execution")
	})
	if len(ids) == 0 {
		c.finish()
		return
	}
	in := document.RunInput{ID: c.Heading.ID, Revision: c.base.revision, Cells: ids, OperationID: uuid.NewString(), Answerable: true}
	pane.Call(c.env, document.OpRun, in, func(started document.Started, err error) {
		if err != nil {
			c.fail(err)
			return
		}
		c.base.revision = started.Revision
		c.finish()
	})
}

func (c *Copy) finish() {
	done := c.requests[0].done
	c.requests = c.requests[1:]
	c.begin()
	if done != nil {
		done()
	}
}

// fail tries again after a stale revision, which wrote and ran nothing. Any other outcome may be unknown, and is never repeated.
func (c *Copy) fail(cause error) {
	giveUp := func(err error) {
		c.requests = nil
		c.catchUp()
		c.env.Fail(err)
	}
	if c.requests[0].tries++; op.CodeOf(cause) != op.Conflict || c.requests[0].tries == mostTries {
		giveUp(cause)
		return
	}
	c.refresh(giveUp, c.begin)
}
