package approvals

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"omicos/approval"
	"omicos/ui/approvals/sheet"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// Card shows one request in full, in a box. It implements pane.View.
type Card struct {
	env *pane.Env
	// request follows the host. Only its state and times ever change.
	request approval.Request
	title   string

	lines []sheet.Line
	// laidOut is what the lines were asked for, and loaded says that they have come.
	laidOut layout
	loaded  bool

	top           draw.Place
	width, height int
	// settled is when keys begin to count. It is zero while the card is out of sight.
	settled      time.Time
	seenToTheEnd bool
	answered     bool
}

type layout struct {
	look    int
	state   approval.State
	failure string
}

func (c *Card) writer() sheet.Writer { return sheet.Writer{Catalog: c.env.Catalog, Theme: c.env.Theme} }

// load fetches and highlights in the background, since code can be long.
func (c *Card) load() {
	wanted := layout{c.env.Look, c.request.State, c.request.Failure}
	if c.laidOut == wanted || c.request.ID == "" {
		return
	}
	c.laidOut = wanted
	env, writer, id := c.env, c.writer(), c.request.ID
	pane.Go(env, func() ([]sheet.Line, error) {
		whole, err := approval.OpGet.Call(env.Context, env.Client, approval.ID{ID: id})
		return writer.Request(whole), err
	}, func(lines []sheet.Line, err error) {
		if err != nil {
			env.After(pane.RetryGap, func() { c.laidOut = layout{} })
		} else if c.laidOut == wanted {
			c.lines, c.loaded = lines, true
		}
	})
}

// Height is how many rows it would like at that width. With fewer, it scrolls.
func (c *Card) Height(width int) int {
	const tallerThanAnyScreen = 200
	c.load()
	rows := 2
	for i := 0; i < len(c.lines) && rows < tallerThanAnyScreen; i++ {
		rows += len(c.lines[i].Rows(width - 4))
	}
	return max(rows, 3)
}

func (c *Card) column() draw.Column {
	return draw.Column{Count: len(c.lines), Height: func(line int) int { return len(c.lines[line].Rows(c.width)) }}
}

func (c *Card) scroll(rows int) { c.top = c.column().Move(c.top, rows) }

// Draw implements pane.View.
func (c *Card) Draw(width, height int) draw.Block {
	c.load()
	c.width, c.height = width-4, max(1, height-2)
	c.top = c.column().Settle(c.top, c.height)
	var content draw.Block
	line := c.top.Item
	for skip := c.top.Row; line < len(c.lines) && len(content.Rows) < c.height; line, skip = line+1, 0 {
		rows := c.lines[line].Rows(c.width)
		for _, row := range rows[min(skip, len(rows)):] {
			content.Add(" " + row)
		}
	}
	more := len(c.lines) - line
	if len(content.Rows) > c.height {
		more++
	}
	if !c.loaded || len(c.env.Dialogs) > 0 {
		c.settled = time.Time{}
	} else if c.seenToTheEnd = c.seenToTheEnd || more == 0; c.settled.IsZero() {
		c.unsettle()
	}
	content.On(0, 0, width-2, c.height, func(m draw.Mouse) {
		if m.Gesture == draw.Wheel {
			c.scroll(3 * m.Steps)
		}
	})
	box := draw.Box{Title: c.env.Paint(theme.Heading, c.title), Status: c.status(), Width: width, Height: c.height + 2, Active: c.waits()}
	if more > 0 {
		box.Position = c.env.Theme.Warning.Render(c.env.T("↓ %d more lines", more))
	}
	return box.Around(c.env.Theme, content)
}

func (c *Card) status() string {
	if c.request.ID == "" {
		return ""
	}
	status := c.request.ID
	if c.waits() && !c.request.ExpiresAt.IsZero() {
		status = fmt.Sprintf("%s · %s", status, c.env.T("waits until %s", c.request.ExpiresAt.Local().Format(time.TimeOnly)))
	}
	return c.env.Paint(theme.Aside, status)
}

func (c *Card) waits() bool { return c.request.State == approval.Waiting && !c.answered }

func (c *Card) unsettle() {
	c.settled = time.Now().Add(sheet.SettleTime)
	c.env.After(sheet.SettleTime, func() {}) // for the footer to offer the keys
}

func (c *Card) isSettled() bool { return !c.settled.IsZero() && !time.Now().Before(c.settled) }

// Focus implements pane.View. Until the card has settled it drops what is typed, which was meant for something else.
func (c *Card) Focus() pane.Focus {
	focus := pane.Focus{Scopes: []keys.Scope{c.scope()}}
	if !c.isSettled() {
		focus.Type = func(msg tea.Msg) bool {
			key, isKey := msg.(tea.KeyPressMsg)
			if isKey && key.Text == "" {
				return false
			}
			c.unsettle()
			return true
		}
	}
	return focus
}
