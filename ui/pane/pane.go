// Package pane is what panes and dialogs are built on. Their methods all run
// in the event loop and never wait: I/O goes through Go, Call and Watch.
package pane

import (
	"math"

	tea "charm.land/bubbletea/v2"

	"omicos/execution"
	"omicos/ui/draw"
	"omicos/ui/keys"
)

// View is a pane, a part of one, or a dialog.
type View interface {
	// Draw is called after every event. It may ask for what it lacks.
	Draw(width, height int) draw.Block
	Focus() Focus
}

// Focus says where keys go now.
type Focus struct {
	Scopes []keys.Scope
	// Type is set while text is being typed. It gets keys and pastes, and reports whether it used them.
	Type func(tea.Msg) bool
}

// Pane is a View with a tab of its own. It may also be Badged, and have what EditorsOf and CommandsOf ask for.
type Pane = View

// EditorsOf gives the documents that a pane has open.
func EditorsOf(p Pane) []Editor {
	if holder, ok := p.(interface{ Editors() []Editor }); ok {
		return holder.Editors()
	}
	return nil
}

// CommandsOf gives the scopes for the palette: the focused ones, unless the pane names others.
func CommandsOf(p Pane) []keys.Scope {
	if own, ok := p.(interface{ Commands() []keys.Scope }); ok {
		return own.Commands()
	}
	return p.Focus().Scopes
}

// Editor is a document that may have changes to lose.
type Editor interface {
	Name() string
	Changed() bool
	// Save calls saved only if it succeeds, and reports a failure itself.
	Save(saved func())
	Discard()
}

// ListActions are the keys that move through any list.
func ListActions(list *draw.List) []keys.Action {
	return keys.Moves(list.Move, list.Page, func(direction int) { list.Move(direction * math.MaxInt32) })
}

// NearLimit reports whether a kernel is close to being killed for its memory.
func NearLimit(status execution.KernelStatus) bool {
	return status.LimitBytes > 0 && float64(status.UsedBytes) > 0.85*float64(status.LimitBytes)
}
