package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/internal/config"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/theme"
	"omicos/ui/viewer"
)

const editorScopeName = "editor"

// textScope describes keys that the editor handles itself.
func textScope(name, title string, actions []editor.Action) keys.Scope {
	scope := keys.Scope{Name: name, Title: title, Within: "completion"}
	for _, action := range actions {
		label := strings.ToUpper(action.Help[:1]) + action.Help[1:]
		scope.Actions = append(scope.Actions, keys.Action{ID: action.ID, Keys: action.Keys, Label: label})
	}
	return scope
}

func editorScope(keymap *editor.Keymap) keys.Scope {
	return textScope(editorScopeName, "In any text", keymap.Actions())
}

// ViScope lists the keys of vi's normal mode, which cannot be changed.
func ViScope() keys.Scope { return textScope("", "In vi's normal mode", editor.ViActions()) }

// Scopes lists every action that a key can be bound to, with its default keys. None of them can be run.
func Scopes() []keys.Scope {
	all := []keys.Scope{keys.Vocabulary(), new(app).scope()}
	for _, k := range kinds() {
		all = append(all, k.scopes()...)
	}
	defaults, _ := editor.NewKeymap(nil) // only rebinding can fail
	return slices.Concat(all, []keys.Scope{editorScope(defaults)}, dialog.Scopes(), viewer.Scopes(), form.Scopes())
}

func (a *app) openHelp() {
	focus := a.focus()
	if focus.Type != nil {
		if focus.Scopes = append(focus.Scopes, editorScope(a.env.EditorKeys)); a.env.Settings.Vi {
			focus.Scopes = append(focus.Scopes, ViScope())
		}
	}
	lines := draw.Wrap(a.env.T("Kernels keep running when you quit or lose the connection. Code runs with your own permissions: omicos is not a sandbox."), a.width-4)
	moves := keys.Scope{Title: "Moving"}
	for _, scope := range focus.Scopes {
		var own []keys.Action
		for _, action := range scope.Actions {
			if action.Moves {
				moves.Actions = append(moves.Actions, action)
			} else if scope.Within != "shelf" || action.WhyNot() == "" { // the others are for other kinds of row
				own = append(own, action)
			}
		}
		lines = append(lines, a.helpOn(scope.Title, own)...)
	}
	lines = append(lines, a.helpOn(moves.Title, moves.Actions)...)
	lines = append(lines, "")
	lines = append(lines, draw.Wrap(a.env.T("%s lists every command. Keys and colours can be changed in %s.", a.env.Key(a.scope(), "palette"), config.UserFile()), a.width-4)...)
	a.guide = dialog.Page(a.env, a.env.T("Help"), lines)
}

// helpOn dims the actions that cannot run now, and leaves them out if their key serves another.
func (a *app) helpOn(title string, actions []keys.Action) (lines []string) {
	const keysWidth, leastLabel = 24, 20
	for _, action := range actions {
		if len(action.Keys) == 0 {
			continue
		}
		pen := theme.Pen("")
		if action.WhyNot() != "" {
			if slices.ContainsFunc(actions, func(other keys.Action) bool {
				return other.ID != action.ID && slices.Contains(other.Keys, action.Keys[0])
			}) {
				continue
			}
			pen = a.env.Theme.Pen(theme.Aside)
		}
		bound := strings.Join(action.Keys, ", ")
		left := "  " + a.env.Paint(theme.Marker, bound) + draw.Spaces(keysWidth-len(bound)) + " "
		for _, row := range draw.Wrap(a.env.T(action.Label), max(leastLabel, a.width-4-ansi.StringWidth(left))) {
			lines, left = append(lines, left+pen.Paint(row)), draw.Spaces(ansi.StringWidth(left))
		}
	}
	if lines == nil {
		return nil
	}
	return append([]string{"", a.env.Paint(theme.Strong, a.env.T(title))}, lines...)
}

// KeyReference is the text of docs/keys.md.
func KeyReference() string {
	var text strings.Builder
	text.WriteString("# Keys\n\n" +
		"This page is generated from the workbench's key table by `go test ./ui -run Reference -update`.\n\n" +
		"`?` or `f1` shows the keys that work where you are, and `ctrl+p` searches all commands. " +
		"A key that types a character works only while you are not typing. Two keys with a space between are pressed in turn. " +
		"`shift+enter` and `ctrl+enter` need a terminal that reports them.\n\n" +
		"To change the keys of an action, list them under its table in your `config.toml`; `[]` leaves it to the palette. " +
		"`[ui.keys.common]` changes a key in every pane at once. A misspelt key or a clash is reported at start.\n\n" +
		"```toml\n[ui.keys.common]\nrefresh = [\"f6\"]\n\n[ui.keys.notebook]\nrun = [\"f5\", \"shift+enter\"]\nclear-all = [\"alt+x\"]\n```\n")
	for _, scope := range append(Scopes(), ViScope()) {
		if scope.Name != keys.Common {
			scope.Actions = slices.DeleteFunc(scope.Actions, func(action keys.Action) bool { return action.Moves })
		}
		if len(scope.Actions) == 0 {
			continue
		}
		fmt.Fprintf(&text, "\n## %s\n\n", scope.Title)
		if scope.Name == "" {
			text.WriteString("With `vi = true`. These cannot be changed.\n\n| Keys | Action |\n|---|---|\n")
		} else {
			fmt.Fprintf(&text, "`[ui.keys.%s]`\n\n| Keys | Action | Name |\n|---|---|---|\n", scope.Name)
		}
		for _, action := range scope.Actions {
			var bound []string
			for _, key := range action.Keys {
				bound = append(bound, "`"+strings.ReplaceAll(key, "|", `\|`)+"`")
			}
			if fmt.Fprintf(&text, "| %s | %s |", strings.Join(bound, ", "), action.Label); action.ID != "" {
				fmt.Fprintf(&text, " %s |", action.ID)
			}
			text.WriteString("\n")
		}
	}
	return text.String()
}
