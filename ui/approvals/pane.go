// Package approvals is the Approvals pane.
package approvals

import (
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Pane implements pane.Pane.
type Pane struct{ env *pane.Env }

// New returns the pane.
func New(env *pane.Env) *Pane { return &Pane{env: env} }

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope { return nil }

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

// Inline returns the oldest waiting request of one agent, with the keys that answer it, for
// another pane to show in place. It is nil when none waits. Ask for it at every Draw and Focus.
func (p *Pane) Inline(session string) *Card { return nil }

// Card shows one request in full, in a box. It implements pane.View.
type Card struct{}

// Height is how many rows it would like at that width. With fewer, it scrolls.
func (c *Card) Height(width int) int { return 0 }

// Draw implements pane.View.
func (c *Card) Draw(width, height int) draw.Block { return draw.Block{} }

// Focus implements pane.View.
func (c *Card) Focus() pane.Focus { return pane.Focus{} }
