// Package pane is what panes and dialogs are built on. Their methods all run
// in the event loop and never wait: I/O goes through Go, Call and Watch.
package pane

import (
	"time"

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

// Pane is a View with a tab of its own.
type Pane interface {
	View
	// Editors are the documents that it has open.
	Editors() []Editor
	// Commands are for the palette: the focused scopes, and any others that can be used from there.
	Commands() []keys.Scope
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
	return []keys.Action{
		keys.Do("down", "Next item", func() { list.Move(1) }, "down", "j"),
		keys.Do("up", "Previous item", func() { list.Move(-1) }, "up", "k"),
		keys.Do("page-down", "Page down", func() { list.Page(1) }, "pgdown"),
		keys.Do("page-up", "Page up", func() { list.Page(-1) }, "pgup"),
	}
}

// When gives a moment in the user's time zone.
func When(moment time.Time) string { return moment.Local().Format(time.DateTime) }

// NearLimit reports whether a kernel is close to being killed for its memory.
func NearLimit(status execution.KernelStatus) bool {
	return status.LimitBytes > 0 && float64(status.UsedBytes) > 0.85*float64(status.LimitBytes)
}
