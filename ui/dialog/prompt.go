package dialog

import (
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

type prompt struct {
	env         *pane.Env
	title, note string
	field       *editor.Editor
	done        func(string)
}

// Prompt asks for a line of text, and gives it to done without spaces at its ends.
// The suggestion is selected up to its extension, so that typing replaces that part.
func Prompt(env *pane.Env, title, note, suggestion string, done func(string)) {
	p := &prompt{env, title, note, env.NewField(suggestion, ""), done}
	if strings.Contains(suggestion, ".") {
		SelectName(p.field)
	}
	env.Open(p)
}

func (p *prompt) accept() {
	p.env.Close(p)
	p.done(strings.TrimSpace(p.field.Text()))
}

func (p *prompt) scope() keys.Scope {
	return keys.Scope{Name: "prompt", Title: "Prompts", Actions: []keys.Action{
		keys.Do("accept", "Accept", p.accept, "enter").Hinted("accept"), Dismiss(p.env, p, "cancel"),
	}}
}

func (p *prompt) Focus() pane.Focus {
	return pane.Focus{Scopes: []keys.Scope{p.scope()}, Type: func(msg tea.Msg) bool { return TypeName(p.env, p.field, msg).Handled }}
}

func (p *prompt) Draw(width, _ int) draw.Block {
	width = min(width, dialogWidth-8)
	content := p.env.Field(p.env.Paint(theme.Marker, " › "), p.field, width-2, true)
	content.Add("")
	content.Add(draw.Paragraph(p.env.Theme.Pen(theme.Aside), p.note, width-2)...)
	return Frame(p.env, draw.Box{Title: p.title, Width: width}, content)
}

// SelectName selects a field's text, less any folder and extension.
func SelectName(field *editor.Editor) {
	text := field.Text()
	field.Select(strings.LastIndexByte(text, '/')+1, len(text)-len(filepath.Ext(text)))
}

// TypeName is Env.Type for a field that SelectName has prepared. An extension that is typed takes the place of the suggested one.
func TypeName(env *pane.Env, field *editor.Editor, msg tea.Msg) editor.Result {
	dots := strings.Count(field.Text(), ".")
	if start, end := field.Selection(); start < end {
		dots -= strings.Count(field.Text()[start:end], ".")
	}
	result := env.Type(field, msg)
	text, at := field.Text(), field.Offset()
	if typed := filepath.Base(text[:at]); result.Changed && strings.Count(text, ".") > dots && strings.LastIndexByte(typed, '.') > 0 && text[at:] == filepath.Ext(text) {
		field.Replace(at, len(text), "")
	}
	return result
}
