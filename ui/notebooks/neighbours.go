package notebooks

import "omicos/ui/pane"

// Notebook implements pane.Notebooks.
func (p *Pane) Notebook() pane.Notebook {
	if len(p.tabs) == 0 {
		return pane.Notebook{}
	}
	return pane.Notebook{Name: p.tab().Name(), Kernel: p.tab().Heading.Kernel, Language: p.tab().Heading.Language}
}

// Insert implements pane.Notebooks.
func (p *Pane) Insert(code string) {
	p.focus = inNotebook
	p.tab().Insert(code)
}

// OpenFile implements pane.Notebooks.
func (p *Pane) OpenFile(path string) { p.open(path, "") }
