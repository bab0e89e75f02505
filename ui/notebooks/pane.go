// Package notebooks is the Notebook pane: the open notebooks, and the panels beside them.
package notebooks

import (
	"slices"

	"omicos/ui/cells"
	"omicos/ui/console"
	"omicos/ui/drafts"
	"omicos/ui/draw"
	"omicos/ui/history"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/variables"
)

// part is a place in the pane that can have the keys.
type part uint8

const (
	inNotebook part = iota
	inVariables
	inOutline
	inConsole
	partCount
)

// tab is an open notebook.
type tab struct {
	*cells.Notebook
	console *console.Console
}

// Pane implements pane.Pane.
type Pane struct {
	env       *pane.Env
	tabs      []tab
	current   int
	opening   int
	clipboard cells.Clipboard
	// fresh is true at a start with no notebook named, which goes to a failed run that awaits its owner.
	fresh bool

	welcome   welcome
	variables *variables.Panel
	outline   draw.List
	shown     [partCount]bool
	focus     part
}

// New returns the pane, which opens the notebook at path if there is one.
func New(env *pane.Env, path string) *Pane {
	p := &Pane{env: env, variables: variables.New(env), shown: [partCount]bool{inNotebook: true, inVariables: true, inOutline: true}}
	p.welcome.list.Pick, p.outline.Pick = p.welcome.pick, p.jump
	if p.fresh = path == ""; !p.fresh {
		p.openOrCreate(path)
	}
	return p
}

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope {
	p := &Pane{}
	return slices.Concat(cells.Scopes(), []keys.Scope{p.scope(), new(console.Console).Scope(), p.outlineScope(), p.welcomeScope()}, variables.Scopes())
}

// Editors serves pane.EditorsOf.
func (p *Pane) Editors() (editors []pane.Editor) {
	for _, t := range p.tabs {
		editors = append(editors, t.Copy)
	}
	return editors
}

func (p *Pane) tab() tab { return p.tabs[p.current] }

func (p *Pane) scope() keys.Scope {
	none := func() string { return p.env.Because(len(p.tabs) == 0, "Open a notebook first.") }
	alone := func() string { return p.env.Because(len(p.tabs) < 2, "No other notebook is open.") }
	turn := func(by int) func() { return func() { p.current = (p.current + by + len(p.tabs)) % len(p.tabs) } }
	toggle := func(which part) func() { return func() { p.toggle(which) } }
	return keys.Scope{Name: "notebooks", Title: "Notebooks and panels", Within: "app", Actions: []keys.Action{
		keys.Do("back", "Go back to the notebook", func() { p.focus = inNotebook }, "esc").Hinted("notebook").Unless(func() string {
			return p.env.Because(p.focus == inNotebook, "The notebook has the keys already.")
		}),
		keys.Do("open", "Open a notebook", p.pickFile, "ctrl+o").Hinted("open"),
		keys.New.Do("New notebook", p.askLanguage).On("ctrl+n", "n").Hinted(""),
		keys.Do("save-as", "Save a copy under another name", p.saveAs).Unless(none),
		keys.Do("close", "Close the notebook", p.close, "W", "alt+w").Unless(none),
		keys.Do("next", "Next notebook", turn(1), "]", "alt+.", "ctrl+pgdown").Unless(alone),
		keys.Do("previous", "Previous notebook", turn(-1), "[", "alt+,", "ctrl+pgup").Unless(alone),
		keys.Do("variables", "Show or hide the variables", toggle(inVariables), "V", "alt+v").Hinted("variables").Unless(none),
		keys.Do("console", "Show or hide the console", toggle(inConsole), "C", "alt+c").Hinted("console").Unless(none),
		keys.Do("outline", "Show or hide the outline", toggle(inOutline), "T", "alt+t").Unless(none),
		keys.History.Do("Search the history", func() { history.Open(p.env, p.tab().Heading.Language) }).Hinted("").Unless(none),
		keys.Do("panel", "Go to the next panel", p.nextPart, "tab").Unless(none),
	}}
}

// Focus implements pane.View.
func (p *Pane) Focus() (focus pane.Focus) {
	switch {
	case len(p.tabs) == 0:
		focus.Scopes = []keys.Scope{p.welcomeScope()}
	case p.focus == inVariables:
		focus = p.variables.Focus()
	case p.focus == inOutline:
		focus.Scopes = []keys.Scope{p.outlineScope()}
	case p.focus == inConsole:
		focus = p.tab().console.Focus()
	default:
		focus = p.tab().Focus()
	}
	focus.Scopes = append(focus.Scopes, p.scope())
	return focus
}

// Commands serves pane.CommandsOf.
func (p *Pane) Commands() []keys.Scope {
	scopes := p.Focus().Scopes
	if len(p.tabs) > 0 && p.focus == inNotebook {
		scopes = append(scopes, p.tab().OtherCommands()...)
	}
	return scopes
}

// toggle goes to a panel, or hides it if it has the keys.
func (p *Pane) toggle(which part) {
	if p.shown[which] = p.focus != which; p.shown[which] {
		p.enter(which)
	} else {
		p.focus = inNotebook
	}
}

func (p *Pane) enter(which part) {
	if which == inOutline && p.focus != which {
		_, p.outline.Index = p.tab().Outline()
	}
	p.focus = which
}

func (p *Pane) nextPart() {
	next := (p.focus + 1) % partCount
	for !p.shown[next] {
		next = (next + 1) % partCount
	}
	p.enter(next)
}

func (p *Pane) close() {
	closing := p.tab()
	drafts.Leave(p.env, []pane.Editor{closing.Copy}, func() { p.remove(closing) })
}

func (p *Pane) remove(closing tab) {
	closing.Close()
	closing.console.Close()
	p.tabs = slices.DeleteFunc(p.tabs, func(t tab) bool { return t == closing })
	p.current, p.focus, p.welcome.asked = max(0, min(p.current, len(p.tabs)-1)), inNotebook, false
}
