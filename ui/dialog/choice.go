// Package dialog holds the boxes that any pane can open over itself.
package dialog

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

const dialogWidth = 72

// Scopes lists the keys of every kind of dialog.
func Scopes() []keys.Scope {
	return []keys.Scope{
		new(choice).scope(), new(prompt).scope(), new(Picker).scope(),
		new(Pager).scope(), new(Pager).searchScope(),
	}
}

// Dismiss is the action that closes a dialog.
func Dismiss(env *pane.Env, dialog pane.View, label string) keys.Action {
	return keys.Do("close", "Close", func() { env.Close(dialog) }, "esc", "q", "ctrl+c", "ctrl+q").Hinted(label)
}

// Frame boxes a dialog's content. The title need not be safe.
func Frame(env *pane.Env, box draw.Box, content draw.Block) draw.Block {
	box.Title, box.Active = env.Paint(theme.Heading, render.Plain(box.Title, box.Width)), true
	if box.Height == 0 {
		box.Height = len(content.Rows) + 2
	}
	return box.Around(env.Theme, content)
}

// Option is one answer to a question.
type Option struct {
	// Key picks it at once.
	Key   string
	Label string
	// Run may be nil.
	Run func()
}

type choice struct {
	env         *pane.Env
	title, text string
	options     []Option
	list        draw.List
}

// Choose asks a question. Escape declines it.
func Choose(env *pane.Env, title, text string, options ...Option) {
	c := &choice{env: env, title: title, text: human.Text(text), options: options}
	c.list.SetCount(len(options))
	c.list.Pick = c.pick
	env.Open(c)
}

// Confirm asks before something that cannot be undone. Only y agrees; enter and escape change nothing.
func Confirm(env *pane.Env, title, text, verb string, run func()) {
	Choose(env, title, text, Option{Key: "n", Label: env.T("Change nothing")}, Option{Key: "y", Label: verb, Run: run})
}

// Unsaved asks before something that was written is lost. save and keep may be nil.
func Unsaved(env *pane.Env, text string, save, discard, keep func()) {
	options := []Option{{"k", env.T("Keep editing"), keep}, {"d", env.T("Discard the changes"), discard}}
	if save != nil {
		options = slices.Insert(options, 0, Option{"s", env.T("Save the changes"), save})
	}
	Choose(env, env.T("Unsaved changes"), text, options...)
}

func (c *choice) pick() {
	c.env.Close(c)
	if run := c.options[c.list.Index].Run; run != nil {
		run()
	}
}

func (c *choice) scope() keys.Scope {
	return keys.Scope{Name: "question", Title: "Questions", Actions: append(pane.ListActions(&c.list),
		keys.Do("pick", "Choose", c.pick, "enter").Hinted("choose"), Dismiss(c.env, c, "cancel"))}
}

func (c *choice) Focus() pane.Focus {
	return pane.Focus{Scopes: []keys.Scope{c.scope()}, Type: func(msg tea.Msg) bool {
		for i, option := range c.options {
			if key, ok := msg.(tea.KeyPressMsg); ok && key.String() == option.Key {
				c.list.Index = i
				c.pick()
				return true
			}
		}
		return false
	}}
}

func (c *choice) Draw(width, height int) draw.Block {
	width = min(width, dialogWidth-8)
	text := draw.Paragraph("", c.text, width-2)
	var content draw.Block
	content.Add(text[:min(len(text), max(1, height-len(c.options)-3))]...)
	content.Add("")
	content.Below(c.list.Draw(c.env.Theme, width-2, len(c.options), true, func(i, width int) string {
		return c.env.Theme.Key.Render(c.options[i].Key) + "  " + render.Plain(c.options[i].Label, width-3)
	}))
	return Frame(c.env, draw.Box{Title: c.title, Width: width}, content)
}
