package ui

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/ui/chat"
	"omicos/ui/connections"
	"omicos/ui/dialog"
	"omicos/ui/drafts"
	"omicos/ui/keys"
	"omicos/ui/locale"
	"omicos/ui/pane"
	"omicos/ui/research"
	"omicos/ui/theme"
)

func (a *app) scope() keys.Scope {
	actions := []keys.Action{
		keys.Do("palette", "Search all commands", a.openPalette, "ctrl+p", "ctrl+space", ":").Hinted("commands"),
		keys.Do("help", "Show the keys that work here", a.openHelp, "?", "f1").Hinted("help"),
		keys.Do("quit", "Quit; kernels keep running", func() { a.leave(nil) }, "q", "ctrl+q").Hinted("quit"),
		keys.Do("project", "Switch to another project", a.pickProject, "P"),
		keys.Do("search", "Search records, notebooks and history", func() { a.search("", false) }),
		keys.Do("search-all", "Search all projects", func() { a.search("", true) }),
		keys.Do("mcp", "MCP connections", func() { connections.Open(a.env) }),
		keys.Do("language", "Language / 语言", a.pickLanguage),
		keys.Do("theme", "Choose a light or dark theme", a.pickTheme),
		keys.Do("capabilities", "Show what this omicos can do", func() {
			dialog.Page(a.env, a.env.T("Capabilities"), a.workspace.Capabilities.lines(a.env.Catalog))
		}),
		keys.Do("redraw", "Redraw the screen", func() { a.env.Do(tea.ClearScreen) }, "ctrl+l"),
	}
	for i, k := range kinds() {
		action := keys.Do("pane-"+strings.ToLower(k.title), k.title, func() { a.env.Current = i })
		if digit := strconv.Itoa(i + 1); i < len(tabbed()) {
			action.Keys = []string{"alt+" + digit, digit}
		}
		actions = append(actions, action)
	}
	return keys.Scope{Name: "app", Title: "Everywhere", Actions: actions}
}

// overDialog is the part of scope that works while a dialog is open.
func (a *app) overDialog() keys.Scope {
	scope := a.scope()
	scope.Actions = []keys.Action{scope.Find("palette").Hinted(""), *scope.Find("help"), *scope.Find("redraw")}
	if a.env.Showing(a.guide) {
		scope.Actions = scope.Actions[2:]
	}
	return scope
}

// leave ends the project's screen, once any unsaved changes have been settled.
func (a *app) leave(next *Workspace) {
	var editors []pane.Editor
	for _, p := range a.env.Panes {
		editors = append(editors, pane.EditorsOf(p)...)
	}
	leave := func() {
		drafts.Leave(a.env, editors, func() {
			a.next = next
			a.env.Do(tea.Quit)
		})
	}
	for _, p := range a.env.Panes {
		if conversation, is := p.(*chat.Pane); is {
			conversation.Leave(leave)
			return
		}
	}
	leave()
}

func (a *app) openPalette() {
	scopes := append(pane.CommandsOf(a.env.Panes[a.env.Current]), a.scope())
	if dialogs := a.env.Dialogs; len(dialogs) > 0 {
		scopes = dialogs[len(dialogs)-1].Focus().Scopes
	}
	var items, disabled []dialog.Item
	for _, scope := range keys.Bindings(a.env.Settings.Keys).Apply(scopes, false) {
		for _, action := range scope.Actions {
			if action.Moves {
				continue
			}
			item := dialog.Item{
				Label: a.env.T(action.Label), Alias: action.Label + " " + action.ID, Pick: func() { a.perform(action) },
				Detail: strings.Join(action.Keys[:min(len(action.Keys), 2)], ", "),
			}
			if item.Dim = action.WhyNot() != ""; item.Dim {
				disabled = append(disabled, item)
			} else {
				items = append(items, item)
			}
		}
	}
	overDialog := len(a.env.Dialogs) > 0
	palette := dialog.Pick(a.env, a.env.T("Commands"), slices.Concat(items, disabled))
	if a.guide = palette; overDialog {
		return
	}
	palette.Extra = func(query string) []dialog.Item {
		return []dialog.Item{{Label: a.env.T("Search records, notebooks and history for %s", query), Pick: func() { a.search(query, false) }}}
	}
}

func (a *app) search(text string, everywhere bool) {
	pane.Show[*research.Pane](a.env).Search(text, everywhere)
}

func (a *app) switchProject(root string) {
	pane.Go(a.env, func() (Workspace, error) { return a.workspace.Switch(root) }, pane.Shown(a.env, func(next Workspace) { a.leave(&next) }))
}

func (a *app) pickProject() {
	switchTo := func(root string) func() { return func() { a.switchProject(root) } }
	pane.Go(a.env, func() ([]project.Registration, error) { return project.Registered(), nil }, pane.Shown(a.env, func(known []project.Registration) {
		var items []dialog.Item
		for _, entry := range known {
			item := dialog.Item{Mark: "  ", Label: filepath.Base(entry.Root), Alias: entry.Root, Note: entry.Root, Detail: pane.When(entry.OpenedAt), Pick: switchTo(entry.Root)}
			if entry.Root == a.env.Root {
				item.Mark, item.Pick = a.env.Paint(theme.Marker, "● "), func() {}
			}
			items = append(items, item)
		}
		dialog.Pick(a.env, a.env.T("Projects"), items).Extra = func(query string) []dialog.Item {
			return []dialog.Item{{Mark: "  ", Label: a.env.T("Open the folder %s", query), Dim: true, Pick: switchTo(query)}}
		}
	}))
}

// setting is an option that takes effect now and is saved for later.
func (a *app) setting(key, label, name, value string, apply func() error) dialog.Option {
	return dialog.Option{Key: key, Label: label, Run: func() {
		if err := apply(); err != nil {
			a.env.Fail(err)
			return
		}
		pane.Go(a.env, func() (op.None, error) { return op.None{}, config.SaveUI(name, value) }, pane.Shown[op.None](a.env, nil))
	}}
}

func (a *app) pickLanguage() {
	option := func(key, label, name string) dialog.Option {
		return a.setting(key, label, "locale", name, func() (err error) {
			a.env.Catalog, err = locale.Load(name)
			a.env.Look++
			return err
		})
	}
	dialog.Choose(a.env, "Language / 语言", a.env.T("Your choice is saved in %s.", config.UserFile()), option("e", "English", "en"), option("z", "中文", "zh"))
}

func (a *app) pickTheme() {
	option := func(label, name string) dialog.Option {
		return a.setting(name[:1], label, "theme", name, func() error {
			a.env.Settings.Theme = name
			return a.restyle()
		})
	}
	dialog.Choose(a.env, a.env.T("Theme"), a.env.T("Your choice is saved in %s.", config.UserFile()),
		option(a.env.T("Follow the terminal"), "auto"), option(a.env.T("For a dark background"), "dark"), option(a.env.T("For a light background"), "light"))
}
