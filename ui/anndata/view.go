// Package anndata shows an AnnData file or variable: its summary, its tables and its plots.
package anndata

import (
	"omicos/execution"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Preview is a file's summary, without a frame or keys. It asks for it when first drawn.
type Preview struct{}

// NewPreview takes an absolute path.
func NewPreview(env *pane.Env, path string) *Preview { return &Preview{} }

// Draw returns at most height rows.
func (p *Preview) Draw(width, height int) draw.Block { return draw.Block{} }

// Close gives up a read that is under way.
func (p *Preview) Close() {}

// OpenFile opens the explorer, over the pane, on an absolute path.
func OpenFile(env *pane.Env, path string) {}

// OpenVariable opens the explorer on an AnnData in a running kernel.
func OpenVariable(env *pane.Env, ref execution.KernelRef, name string) {}

// Scopes lists the explorer's keys.
func Scopes() []keys.Scope { return nil }
