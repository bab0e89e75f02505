package pane

import (
	"context"
	"image"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"omicos/execution"
	"omicos/figures/termgfx"
	"omicos/internal/config"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/kernel"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/locale"
	"omicos/ui/theme"
)

// Env is what all panes of one project share.
type Env struct {
	locale.Catalog
	// Context ends when the project is left.
	Context context.Context
	Client  op.Client
	Root    string
	// Scope says which files may be shown. It reads the disk, so call it in the background.
	Scope    func() safepath.Scope
	Settings config.UI

	Theme    *theme.Theme
	Graphics *termgfx.Graphics
	// Width is that of the screen.
	Width int
	// Look changes with the theme, the language and the size of figures; cached rows are then out of date.
	Look       int
	EditorKeys *editor.Keymap
	Kernels    execution.Kernels

	// Panes are in the order of their tabs, and Current is the one on screen.
	Panes   []Pane
	Current int
	// Dialogs lie over the pane, the last on top.
	Dialogs []View
	// Notice stays until the next key.
	Notice Notice
	// AtExit runs after the event loop has ended, however it did, and may wait for the host.
	AtExit []func(context.Context)

	// HintedAt is the one place that shows how to get sharper figures.
	HintedAt any

	clipboard editor.Clipboard
	commands  []tea.Cmd
}

// Notice is a message for the footer.
type Notice struct {
	Text    string
	Problem bool
}

// Say shows a message, translated.
func (e *Env) Say(text string, arguments ...any) {
	e.Notice = Notice{Text: human.Text(e.T(text, arguments...))}
}

// Warn shows a problem, translated.
func (e *Env) Warn(text string, arguments ...any) {
	e.Say(text, arguments...)
	e.Notice.Problem = true
}

// Fail shows an error.
func (e *Env) Fail(err error) { e.Notice = Notice{e.Explain(err), true} }

// Explain is an error as safe text, translated if it is known, with paths from the project's folder.
func (e *Env) Explain(err error) string {
	text := err.Error()
	if len(e.Root) > 1 {
		text = strings.TrimPrefix(strings.ReplaceAll(" "+text, " "+e.Root+"/", " "), " ")
	}
	return human.Text(e.Phrase(text))
}

// Because gives a reason, translated, if it applies. It serves keys.Action.Unless.
func (e *Env) Because(applies bool, reason string) string {
	if !applies {
		return ""
	}
	return e.T(reason)
}

// Path reads a path that the user typed: from the project's folder, the home folder or the root.
func (e *Env) Path(typed string) string {
	if path := kernel.InHome(typed + "/"); typed != "" && filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(e.Root, typed)
}

// Showing reports whether a dialog is still open.
func (e *Env) Showing(dialog View) bool { return slices.Contains(e.Dialogs, dialog) }

// Open shows a dialog.
func (e *Env) Open(dialog View) { e.Dialogs = append(e.Dialogs, dialog) }

// Close removes a dialog.
func (e *Env) Close(dialog View) {
	e.Dialogs = slices.DeleteFunc(e.Dialogs, func(other View) bool { return other == dialog })
}

// Paint writes safe text in one of the theme's pens.
func (e *Env) Paint(token theme.Token, text string) string { return e.Theme.Pen(token).Paint(text) }

// Key is the first key of an action as the user has bound it, for use in a sentence.
func (e *Env) Key(scope keys.Scope, id string) string {
	for _, action := range keys.Bindings(e.Settings.Keys).Apply([]keys.Scope{scope}, false)[0].Actions {
		if action.ID == id && len(action.Keys) > 0 {
			return action.Keys[0]
		}
	}
	return e.T("the palette")
}

// Kernel is the status of the named kernel, which is cold if the host does not list it.
func (e *Env) Kernel(name string) execution.KernelStatus {
	for _, status := range e.Kernels.Kernels {
		if status.Name == name {
			return status
		}
	}
	return execution.KernelStatus{Name: name, State: execution.Cold}
}

// NewEditor returns an editor with the user's keys and the shared clipboard.
func (e *Env) NewEditor(text string, options editor.Options) *editor.Editor {
	options.Keymap, options.Clipboard, options.Vi = e.EditorKeys, &e.clipboard, e.Settings.Vi
	return editor.New(text, options)
}

// NewField returns a one-line editor.
func (e *Env) NewField(text, placeholder string) *editor.Editor {
	return e.NewEditor(text, editor.Options{SingleLine: true, Placeholder: placeholder})
}

// Type gives an editor a key or a paste, and passes what it copies to the terminal's clipboard.
func (e *Env) Type(into *editor.Editor, msg tea.Msg) editor.Result {
	result := into.Update(msg)
	if result.Copied != "" {
		e.Do(tea.SetClipboard(result.Copied))
	}
	return result
}

// Field draws a one-line editor after a label.
func (e *Env) Field(label string, field *editor.Editor, width int, focused bool) draw.Block {
	indent := ansi.StringWidth(label)
	field.SetWidth(max(1, width-indent-1))
	row := draw.Block{Rows: []string{label + field.Rows(0, 1, e.Theme)[0]}}
	if x, _ := field.Cursor(); focused {
		row.Cursor = &image.Point{X: indent + x}
	}
	return row
}

// Banner draws a standing warning, which need not be safe. No text gives no rows.
func (e *Env) Banner(text string, width int) []string {
	const mostRows = 3
	if text == "" {
		return nil
	}
	rows := draw.Paragraph("", "! "+human.Text(e.Phrase(text)), width)
	rows = rows[:min(len(rows), mostRows)]
	for i, row := range rows {
		rows[i] = e.Theme.Warning.Render(row)
	}
	return rows
}
