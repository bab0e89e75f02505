package gallery

import (
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// section is one tab of the pane's bar. Its view is made at start-up, so it must do no I/O until it is drawn.
type section struct {
	// title is English, and translated when shown.
	title  string
	open   func(*pane.Env) pane.Pane
	scopes func() []keys.Scope
}

// otherSections follow the gallery's own. Tab turns to the next, unless a view takes that key.
func otherSections() []section {
	return []section{}
}
