// Package gallery is the Figures pane: thumbnails of captured and saved figures, and the sections that build on them.
package gallery

import (
	"slices"

	"omicos/figures/studio"
	"omicos/ui/assemblies"
	"omicos/ui/cellbook"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// Pane implements pane.Pane.
type Pane struct {
	env        *pane.Env
	sections   []section
	current    pane.Pane
	all, saved *grid
	assemblies *assemblies.View

	// page shows one figure in place of a grid, while reading is set.
	page    *shelf.View
	reading bool
}

// section is one tab of the pane's bar. Its title is English, and translated when shown.
type section struct {
	title string
	view  pane.Pane
}

// New returns the pane.
func New(env *pane.Env) *Pane {
	p := &Pane{env: env, assemblies: assemblies.New(env)}
	p.page = shelf.New(env, shelf.Section{Page: func(shelf.Reader, *shelf.Page) error { return nil }})
	newGrid := func(of source) *grid { return &grid{Pane: p, source: of, thumbnails: map[studio.Ref]*thumbnail{}} }
	p.all, p.saved = newGrid(capturedFigures()), newGrid(savedFigures())
	p.current = p.all
	p.sections = []section{
		{p.all.title, p.all}, {p.saved.title, p.saved},
		{"Assemblies", p.assemblies}, {"Preferences", assemblies.NewPreferences(env)}, {cellbook.Title, cellbook.New(env)},
	}
	return p
}

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope {
	g := &grid{Pane: new(Pane)}
	own := []keys.Scope{g.sectionScope(), g.scope(), g.searchScope(), g.figureScope(), g.pageScope(), new(comparison).scope()}
	return slices.Concat(own, assemblies.Scopes(), assemblies.PreferenceScopes(), cellbook.Scopes())
}

// ShowFigure opens a saved figure, or a captured one.
func (p *Pane) ShowFigure(id string) {
	p.turnTo(p.saved)
	p.open(studio.Ref{ID: id})
}

func (p *Pane) open(ref studio.Ref) {
	p.closePage()
	p.page.Open(pageOf(ref))
	p.reading = true
}

func (p *Pane) closePage() {
	p.page.Show("", "")
	p.reading = false
}

// figure is the one that is open, or else the selected one. It has no ID if there is none.
func (p *Pane) figure() (t tile) {
	if p.reading {
		t, _ = shelf.Selected[tile](p.page)
	} else if g, isGrid := p.current.(*grid); isGrid {
		t = g.selected()
	}
	return t
}

func (p *Pane) turnTo(view pane.Pane) {
	if g, isGrid := p.current.(*grid); isGrid {
		g.hold(nil)
	}
	p.closePage()
	p.current = view
}

// assemble starts an assembly from the marked figures.
func (g *grid) assemble() {
	var ids []string
	for _, t := range g.chosen(1) {
		ids = append(ids, t.ref.ID)
	}
	g.marked = nil
	g.turnTo(g.assemblies)
	g.assemblies.Compose(ids...)
}

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) (screen draw.Block) {
	var titles []string
	for _, s := range p.sections {
		titles = append(titles, s.title)
	}
	if screen = p.env.Sections(titles, p.section(), width, func(i int) { p.turnTo(p.sections[i].view) }); p.reading {
		screen.Below(p.page.Draw(width, height-1))
	} else {
		screen.Below(p.current.Draw(width, height-1))
	}
	return screen
}

func (p *Pane) section() int {
	return slices.IndexFunc(p.sections, func(s section) bool { return s.view == p.current })
}

func (p *Pane) sectionScope() keys.Scope {
	turn := func(by int) func() {
		return func() { p.turnTo(p.sections[(p.section()+by+len(p.sections))%len(p.sections)].view) }
	}
	return keys.Scope{Name: "figures", Title: "Figures", Within: "app", Actions: []keys.Action{
		keys.Do("next", "Next section", turn(1), "tab").Hinted("section"),
		keys.Do("previous", "Previous section", turn(-1), "shift+tab"),
	}}
}

// Focus implements pane.View.
func (p *Pane) Focus() pane.Focus {
	focus := p.current.Focus()
	if p.reading {
		focus = p.page.FocusWith(p.figureScope(), p.pageScope())
	}
	if focus.Type == nil {
		focus.Scopes = append(slices.Clip(focus.Scopes), p.sectionScope())
	}
	return focus
}

// Editors serves pane.EditorsOf.
func (p *Pane) Editors() []pane.Editor { return p.assemblies.Editors() }

// Commands serves pane.CommandsOf.
func (p *Pane) Commands() []keys.Scope {
	if p.reading {
		return p.Focus().Scopes
	}
	return append(pane.CommandsOf(p.current), p.sectionScope())
}
