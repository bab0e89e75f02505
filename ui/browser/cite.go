package browser

import (
	"omicos/data/imports"
	"omicos/ui/shelf"
)

// evidence is the selected import, once it is complete.
func (l *importList) evidence() (e shelf.Evidence) {
	if r := l.selected(); r.State == imports.Completed {
		e = shelf.Evidence{Kind: "import", ID: r.ID, Title: r.Target}
	}
	return e
}

// ShowFile goes to a file, by a path from the project's folder or the root.
func (p *Pane) ShowFile(path string) {
	p.inImports = false
	p.tree.reveal(p.env.Path(path))
}
