package notebooks

import (
	"omicos/kernel"
	"omicos/ui/pane"
)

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

// Need implements pane.Notebooks.
func (p *Pane) Need(then func()) {
	if len(p.tabs) > 0 {
		then()
		return
	}
	p.askName(kernel.Python, then)
}
