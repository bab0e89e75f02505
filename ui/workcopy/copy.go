// Package workcopy is one terminal's copy of a notebook: its own edits over
// the revision that they began from, kept in step with the host.
package workcopy

import (
	"maps"
	"slices"
	"strings"

	"omicos/execution"
	"omicos/notebook/document"
	"omicos/ui/drafts"
	"omicos/ui/pane"
)

// Copy is an open notebook. Its exported fields are for reading, and slices of cells are never changed in place.
type Copy struct {
	Heading document.Heading
	Cells   []document.Cell
	States  map[string]document.CellState
	// Conflicts has the other writer's version of cells that both changed, or nil where they deleted it.
	Conflicts map[string]*document.Cell
	Drafts    *drafts.Keeper

	env      *pane.Env
	observer Observer
	stop     func()
	seen     uint64
	// base is what Cells were edited from, and latest what the host last told of.
	base, latest snapshot
	requests     []request
}

type snapshot struct {
	revision int
	cells    []document.Cell
}

// Observer hears of changes to a Copy.
type Observer interface {
	// CellsReplaced follows every change to Cells but SetSource.
	CellsReplaced(before []document.Cell)
	StateChanged(id string, before, now document.CellState)
}

// New starts following a notebook that has been opened.
func New(env *pane.Env, view document.View, observer Observer) *Copy {
	first := snapshot{view.Revision, view.Cells}
	c := &Copy{
		Heading: view.Heading, Cells: view.Cells, States: view.States, Conflicts: map[string]*document.Cell{},
		Drafts: drafts.NewKeeper(env, "notebook:"+view.ID),
		env:    env, observer: observer, seen: view.Version, base: first, latest: first,
	}
	if c.States == nil {
		c.States = map[string]document.CellState{}
	}
	c.stop = pane.Watch(env, document.OpWatch,
		func() document.WatchInput { return document.WatchInput{ID: c.Heading.Path, Seen: c.seen} },
		func(view document.View, err error) {
			if err != nil {
				c.seen = 0 // another host may answer next, with versions of its own
				return
			}
			c.receive(view)
		})
	return c
}

// Close stops following the notebook.
func (c *Copy) Close() { c.stop() }

// Name implements pane.Editor.
func (c *Copy) Name() string { return c.Heading.Path }

// Changed implements pane.Editor.
func (c *Copy) Changed() bool {
	return len(c.Conflicts) > 0 || !slices.EqualFunc(c.Cells, c.base.cells, document.Cell.Equal)
}

// Discard implements pane.Editor.
func (c *Copy) Discard() {
	clear(c.Conflicts)
	c.Replace(c.base.cells)
}

// Kernel names the kernel that runs the notebook.
func (c *Copy) Kernel() execution.KernelRef {
	return execution.KernelRef{Kernel: c.Heading.Kernel}
}

// Text is the source of all cells.
func (c *Copy) Text() string { return JoinSources(c.Cells) }

// JoinSources puts the sources of cells together, with a blank line between them.
func JoinSources(cells []document.Cell) string {
	var sources []string
	for _, cell := range cells {
		if cell.Source != "" {
			sources = append(sources, cell.Source)
		}
	}
	return strings.Join(sources, "\n\n")
}

// IDs lists the IDs of cells.
func IDs(cells []document.Cell) []string {
	ids := make([]string, len(cells))
	for i, cell := range cells {
		ids[i] = cell.ID
	}
	return ids
}

// Index is the position of a cell, or -1.
func (c *Copy) Index(id string) int { return indexOf(c.Cells, id) }

// Saved reports whether the host has a cell of that ID.
func (c *Copy) Saved(id string) bool { return indexOf(c.base.cells, id) >= 0 }

func indexOf(cells []document.Cell, id string) int {
	return slices.IndexFunc(cells, func(cell document.Cell) bool { return cell.ID == id })
}

// Replace edits the list of cells.
func (c *Copy) Replace(cells []document.Cell) {
	before := c.Cells
	c.Cells = cells
	maps.DeleteFunc(c.Conflicts, func(id string, theirs *document.Cell) bool {
		at := c.Index(id)
		return at < 0 || theirs != nil && theirs.Equal(cells[at])
	})
	c.keepDraft()
	c.observer.CellsReplaced(before)
}

// SetSource edits one cell's text.
func (c *Copy) SetSource(index int, source string) {
	c.Cells = slices.Clone(c.Cells)
	c.Cells[index].Source = source
	c.keepDraft()
}

// Resolve ends a conflict by putting some cells, or none, in the place of the one in question.
func (c *Copy) Resolve(id string, with ...document.Cell) {
	if at := c.Index(id); at >= 0 {
		delete(c.Conflicts, id)
		c.Replace(slices.Concat(c.Cells[:at], with, c.Cells[at+1:]))
	}
}

func (c *Copy) receive(view document.View) {
	if view.Version < c.seen {
		return
	}
	if c.seen == 0 && view.CellsChanged && view.Revision < c.latest.revision {
		c.base.revision = 0 // the project's ledger has been started afresh
	}
	c.seen, c.Heading, c.latest.revision = view.Version, view.Heading, view.Revision
	if view.CellsChanged {
		c.latest.cells = view.Cells
	}
	// During a save the news may be our own, so it waits for the reply.
	if len(c.requests) == 0 {
		c.catchUp()
	}
	for id, now := range view.States {
		before := c.States[id]
		c.States[id] = now
		c.observer.StateChanged(id, before, now)
	}
}

// catchUp moves the edits on to the host's latest revision.
func (c *Copy) catchUp() {
	if c.latest.revision <= c.base.revision {
		return
	}
	if slices.EqualFunc(c.base.cells, c.latest.cells, document.Cell.Equal) {
		c.base = c.latest
	} else if clean := c.rebase(c.latest); !clean {
		c.env.Warn("%s changed elsewhere, in cells that you have changed too.", c.Name())
	} else if c.Changed() {
		c.env.Say("%s changed elsewhere; your unsaved changes are kept.", c.Name())
	}
}

// rebase moves the edits on to other cells, and reports whether that made no conflict.
func (c *Copy) rebase(onto snapshot) bool {
	merged, conflicts := document.Merge(c.base.cells, c.Cells, onto.cells)
	c.base = onto
	for id := range c.Conflicts {
		if at := indexOf(onto.cells, id); at >= 0 {
			c.Conflicts[id] = &onto.cells[at]
		}
	}
	maps.Copy(c.Conflicts, conflicts)
	c.Replace(merged)
	return len(conflicts) == 0
}
