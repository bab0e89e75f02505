// Package tableview shows any table.Source, inside a pane or over the whole screen.
package tableview

import (
	"omicos/data/table"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Viewer holds only the cells near those in view.
type Viewer struct {
	// Active says that it has the keys, and so shows its cursor.
	Active bool
}

// New returns a Viewer of a source.
func New(env *pane.Env, title string, source table.Source) *Viewer { return &Viewer{} }

// NewFile returns a Viewer that opens a file in the background, and shows in its own place why it cannot.
func NewFile(env *pane.Env, path string) *Viewer { return &Viewer{} }

// Open shows a source over the whole screen, until the user closes it.
func Open(env *pane.Env, title string, source table.Source) {}

// Expand shows the viewer over the whole screen. When the user closes that, the viewer can still be drawn.
func (v *Viewer) Expand() {}

// Close stops the viewer's work, and closes the file of NewFile.
func (v *Viewer) Close() {}

// Draw implements pane.View. It draws no frame; its last row tells the table's size.
func (v *Viewer) Draw(width, height int) draw.Block { return draw.Block{} }

// Focus implements pane.View.
func (v *Viewer) Focus() pane.Focus { return pane.Focus{} }

// Scopes lists the viewer's keys.
func Scopes() []keys.Scope { return nil }
