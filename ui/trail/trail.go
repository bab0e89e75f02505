// Package trail shows where a file or a figure came from.
package trail

import (
	"omicos/provenance"
	"omicos/ui/pane"
)

// Open shows the trail of a file or an execution over the present pane, until the user closes it.
func Open(env *pane.Env, question provenance.Question) {}
