// Package research is the Research pane.
package research

import (
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// Pane implements pane.Pane.
type Pane struct{ env *pane.Env }

// New returns the pane.
func New(env *pane.Env) *Pane { return &Pane{env: env} }

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope { return shelf.Scopes() }

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) draw.Block {
	return draw.Box{Width: width, Height: height}.Around(p.env.Theme, draw.Block{})
}

// Focus implements pane.View.
func (p *Pane) Focus() pane.Focus { return pane.Focus{} }

// Editors implements pane.Pane.
func (p *Pane) Editors() []pane.Editor { return nil }

// Commands implements pane.Pane.
func (p *Pane) Commands() []keys.Scope { return p.Focus().Scopes }

// Cite serves shelf.Cite.
func (p *Pane) Cite(shelf.Evidence) {}
