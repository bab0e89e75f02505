// Package gallery is the Figures pane.
package gallery

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// Pane implements pane.Pane.
type Pane struct {
	env     *pane.Env
	titles  []string
	views   []pane.Pane
	current int
}

// New returns the pane.
func New(env *pane.Env) *Pane {
	p := &Pane{env: env}
	for _, s := range otherSections() {
		p.titles, p.views = append(p.titles, s.title), append(p.views, s.open(env))
	}
	return p
}

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope {
	all := []keys.Scope{new(Pane).scope()}
	for _, s := range otherSections() {
		all = append(all, s.scopes()...)
	}
	return all
}

// ShowFigure opens a saved figure, or a captured one.
func (p *Pane) ShowFigure(id string) {}

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) (screen draw.Block) {
	line := " "
	for i, title := range p.titles {
		label := p.env.Paint(theme.Aside, p.env.T(title))
		if i == p.current {
			label = p.env.Paint(theme.Heading, ansi.Style{}.Underline(true).String()+p.env.T(title))
		}
		screen.OnClick(ansi.StringWidth(line), 0, ansi.StringWidth(label)+2, func() { p.current = i })
		line += " " + label + " "
	}
	screen.Add(draw.Pad(line, width))
	if len(p.views) > 0 {
		screen.Below(p.views[p.current].Draw(width, height-1))
	}
	return screen
}

func (p *Pane) scope() keys.Scope {
	turn := func(by int) func() { return func() { p.current = (p.current + by + len(p.views)) % len(p.views) } }
	return keys.Scope{Name: "figures", Title: "Figures", Within: "app", Actions: []keys.Action{
		keys.Do("next", "Next section", turn(1), "tab").Hinted("section"),
		keys.Do("previous", "Previous section", turn(-1), "shift+tab"),
	}}
}

// Focus implements pane.View.
func (p *Pane) Focus() pane.Focus {
	if len(p.views) == 0 {
		return pane.Focus{}
	}
	focus := p.views[p.current].Focus()
	focus.Scopes = append(slices.Clip(focus.Scopes), p.scope())
	return focus
}

// Editors implements pane.Pane.
func (p *Pane) Editors() (all []pane.Editor) {
	for _, view := range p.views {
		all = append(all, view.Editors()...)
	}
	return all
}

// Commands implements pane.Pane.
func (p *Pane) Commands() []keys.Scope {
	if len(p.views) == 0 {
		return nil
	}
	return append(p.views[p.current].Commands(), p.scope())
}
