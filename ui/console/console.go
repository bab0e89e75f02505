// Package console runs code on a notebook's kernel without putting it in the notebook.
package console

import (
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"

	"omicos/execution"
	"omicos/ui/assist"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/output"
	"omicos/ui/pane"
	"omicos/ui/syntax"
	"omicos/ui/theme"
	"omicos/ui/viewer"
	"omicos/ui/workcopy"
)

// Console is a prompt under what has been run there.
type Console struct {
	// Active says that it has the keys.
	Active    bool
	Assistant *assist.Assistant

	env      *pane.Env
	notebook *workcopy.Copy
	input    *editor.Editor
	// reply and secret take its place while code asks for a line or a password.
	reply, secret *editor.Editor
	requests      pane.Queue
	entries       []*entry
	// recalled is how many entries back the input's text comes from, and typed what it held before.
	recalled int
	typed    string
	// back is how many rows the transcript is scrolled up.
	back, height int
}

// New returns the console of a notebook.
func New(env *pane.Env, notebook *workcopy.Copy) *Console {
	c := &Console{env: env, notebook: notebook}
	c.input = env.NewEditor("", editor.Options{Language: c.language(), Placeholder: env.T("code to run on this notebook's kernel")})
	c.reply, c.secret = env.NewField("", ""), env.NewEditor("", editor.Options{Masked: true})
	c.Assistant = assist.New(env, c)
	return c
}

func (c *Console) language() syntax.Language {
	return syntax.Named(string(c.notebook.Heading.Language))
}

// Close frees the figures.
func (c *Console) Close() {
	for _, e := range c.entries {
		e.outputs.Set(c.env, nil, false)
	}
}

// Editor implements assist.Subject.
func (c *Console) Editor() *editor.Editor {
	switch {
	case !c.answering():
		return c.input
	case c.unfinished().password:
		return c.secret
	}
	return c.reply
}

// Kernel implements assist.Subject.
func (c *Console) Kernel() execution.KernelRef { return c.notebook.Kernel() }

// Context implements assist.Subject.
func (c *Console) Context() string { return c.notebook.Text() }

// Edited implements assist.Subject.
func (c *Console) Edited() { c.back = 0 }

// Scope is the console's keys.
func (c *Console) Scope() keys.Scope {
	idle := func() string { return c.env.Because(c.unfinished() == nil, "The console is not running anything.") }
	noEntry := func() string { return c.env.Because(c.entries == nil, "Run something first.") }
	last := func() *entry { return c.entries[len(c.entries)-1] }
	enter := "run"
	if c.answering() {
		enter = "send"
	}
	return keys.Scope{Name: "console", Title: "The console", Within: "notebooks", Eager: true, Actions: []keys.Action{
		keys.Do("enter", "Run the code, if it is complete", c.submit, "enter").Hinted(enter).Unless(func() string {
			return c.env.Because(!c.answering() && continues(c.input.Text()), "The code is not complete.")
		}),
		keys.Do("run", "Run the code", c.submit, "ctrl+r", "ctrl+e", "shift+enter", "ctrl+enter"),
		keys.Do("newline", "Start a new line", func() { c.input.Do("newline") }, "alt+enter", "ctrl+j").Hinted("new line"),
		keys.Do("interrupt", "Interrupt the code", c.cancel, "ctrl+c").Hinted("interrupt").Unless(idle),
		keys.Do("answer", "Send the line to the running code", func() { c.answer(false) }, "alt+i").Hinted("input").Unless(idle),
		keys.Do("end", "Send end-of-file", func() { c.answer(true) }, "ctrl+d").Unless(idle),
		keys.Do("earlier", "Recall earlier code", func() { c.recall(1) }, "up").Unless(func() string {
			return c.env.Because(!c.input.OnFirstRow(), "The cursor is not on the first line.")
		}),
		keys.Do("later", "Recall later code", func() { c.recall(-1) }, "down").Unless(func() string {
			return c.env.Because(!c.input.OnLastRow(), "The cursor is not on the last line.")
		}),
		keys.Do("page-up", "Page up", func() { c.back += c.height - 1 }, "pgup"),
		keys.Do("page-down", "Page down", func() { c.back -= c.height - 1 }, "pgdown"),
		keys.Do("pager", "Show all of the last output", func() { output.PageExecution(c.env, c.env.T("Console"), last().id, nil) }, "alt+p").Unless(noEntry),
		keys.Do("figure", "View the last figure", func() { viewer.Open(c.env, last().outputs.Figures()) }, "alt+g").Hinted("figure").Unless(func() string {
			return c.env.Because(c.entries == nil || last().outputs.Figures() == nil, "The last code drew no figure.")
		}),
	}}
}

// continues reports whether code is plainly unfinished: in brackets or a block, or after an operator.
func continues(code string) bool {
	depth, quote, escaped, comment := 0, rune(0), false, false
	for _, r := range code {
		switch {
		case comment:
			comment = r != '\n'
		case escaped || r == '\\':
			escaped = !escaped
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '#':
			comment = true
		case strings.ContainsRune("([{", r):
			depth++
		case strings.ContainsRune(")]}", r):
			depth--
		}
	}
	line := code[strings.LastIndexByte(code, '\n')+1:]
	text := strings.TrimSpace(line)
	inBlock := line != code && text != "" && (line[0] == ' ' || line[0] == '\t') && strings.Contains(code, ":\n")
	return depth > 0 || escaped || inBlock || !comment && (strings.HasSuffix(text, ":") || strings.HasSuffix(text, "|>") || strings.HasSuffix(text, "%>%"))
}

func (c *Console) recall(by int) {
	if c.recalled == 0 {
		c.typed = c.input.Text()
	}
	c.recalled = max(0, min(c.recalled+by, len(c.entries)))
	text := c.typed
	if c.recalled > 0 {
		text = c.entries[len(c.entries)-c.recalled].code.Text()
	}
	c.input.Replace(0, len(c.input.Text()), text)
}

// Focus implements pane.View.
func (c *Console) Focus() pane.Focus {
	scopes := []keys.Scope{c.Assistant.Scope(), c.Scope()}
	if c.answering() { // an answer may be a password, which must not go out as a name to complete
		scopes = scopes[1:]
	}
	return pane.Focus{Scopes: scopes, Type: func(msg tea.Msg) bool {
		result := c.env.Type(c.Editor(), msg)
		if result.Changed {
			c.Edited()
		}
		return result.Handled
	}}
}

// Draw implements pane.View.
func (c *Console) Draw(width, height int) (b draw.Block) {
	const indent = 3
	input := c.Editor()
	input.SetWidth(width - indent - 1)
	x, y := input.Cursor()
	inputRows := min(input.Height(), max(1, height/2))
	c.height = height - inputRows

	look := output.Look{Width: width - indent - 1, FigureHeight: max(3, c.height-1), PagerKey: c.env.Key(c.Scope(), "pager")}
	var rows []string
	for i := len(c.entries) - 1; i >= 0 && len(rows) < c.back+c.height; i-- {
		rows = append(c.entries[i].draw(c.env, look), rows...)
	}
	c.back = max(0, min(c.back, len(rows)-c.height))
	b.Add(rows[max(0, len(rows)-c.back-c.height) : len(rows)-c.back]...)
	b.On(0, 0, width, height, func(m draw.Mouse) {
		if m.Gesture == draw.Wheel {
			c.back -= 3 * m.Steps
		}
	})

	first := max(0, y+1-inputRows)
	if c.Active {
		b.Cursor = &image.Point{X: indent + x, Y: len(b.Rows) + y - first}
	}
	b.Add(prompted(c.env.Paint(theme.Marker, " › "), input.Rows(first, first+inputRows, c.env.Theme))...)
	return b
}

// prompted puts a mark three columns wide before the first row, and indents the rest.
func prompted(mark string, rows []string) []string {
	marked := make([]string, len(rows))
	for i, row := range rows {
		marked[i], mark = mark+row, "   "
	}
	return marked
}
