// Package connections shows and edits a project's MCP connections.
package connections

import (
	"cmp"
	"slices"
	"strings"

	"omicos/agent/connections"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

type view struct {
	env      *pane.Env
	overview connections.Overview
	list     draw.List
	stop     func()
	// wanted is the ID of the connection to select when it comes.
	wanted string
}

// Open shows the connections. It starts none.
func Open(env *pane.Env) {
	v := &view{env: env}
	v.stop = pane.Watch(env, connections.OpWatch, func() connections.WatchInput { return connections.WatchInput{Seen: v.overview.Version} }, v.receive)
	env.Open(v)
}

// Scopes lists the view's keys.
func Scopes() []keys.Scope { return []keys.Scope{new(view).scope()} }

func (v *view) receive(overview connections.Overview, err error) {
	if err != nil {
		v.overview.Version = 0
		v.env.Fail(err)
		return
	}
	kept := v.selected().ID
	v.overview = overview
	v.list.SetCount(len(overview.Connections))
	if v.pick(cmp.Or(v.wanted, kept)) {
		v.wanted = ""
	}
}

func (v *view) pick(id string) bool {
	at := slices.IndexFunc(v.overview.Connections, func(c connections.Status) bool { return c.ID == id })
	if at >= 0 {
		v.list.Index = at
	}
	return at >= 0
}

func (v *view) selected() (c connections.Status) {
	if len(v.overview.Connections) > 0 {
		c = v.overview.Connections[v.list.Index]
	}
	return c
}

func (v *view) scope() keys.Scope {
	none := func() string { return v.env.Because(v.selected().ID == "", "There is no connection.") }
	off := func() string {
		return v.env.Because(v.selected().ID == "" || v.selected().State == connections.Disabled, "It is not enabled.")
	}
	control := func(action connections.Action) func() { return func() { v.control(v.selected(), action) } }
	dismiss := dialog.Dismiss(v.env, v, "close")
	closeDialog := dismiss.Run
	dismiss.Run = func() {
		v.stop()
		closeDialog()
	}
	return keys.Scope{Name: "connections", Title: "MCP connections", Actions: append(pane.ListActions(&v.list),
		keys.New.Do("New connection", func() { v.edit(connections.Connection{}) }),
		keys.Run.Do("Enable the connection", control(connections.Enable)).Hinted("enable").Unless(func() string {
			return v.env.Because(v.selected().State != connections.Disabled, "Select a disabled connection.")
		}),
		keys.Stop.Do("Disable the connection", control(connections.Disable)).On("x").Hinted("disable").Unless(off),
		keys.Refresh.Do("Start its server again", control(connections.Reconnect)).Unless(off),
		keys.Edit.Do("Edit the connection", func() { v.edit(v.selected().Connection) }).Unless(none),
		keys.Do("details", "Show all of the connection", func() {
			dialog.Page(v.env, v.selected().Config.ServerName, v.facts(v.selected().Facts(), 1<<20))
		}, "enter").Hinted("details").Unless(none),
		keys.Delete.Do("Delete the connection", v.remove).Unless(none),
		dismiss,
	)}
}

func (v *view) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{v.scope()}} }

func (v *view) Draw(width, height int) draw.Block {
	inner, all := width-2, v.overview.Connections
	var content draw.Block
	switch {
	case len(all) > 0:
		content = v.list.Draw(v.env.Theme, inner, min(len(all), max(1, height/3)), true, v.row)
		content.Add(v.env.Paint(theme.Rule, strings.Repeat("─", inner)))
		content.Add(v.facts(v.selected().Facts(), inner)...)
	case v.overview.Version != 0:
		content.Add("")
		content.Add(draw.Paragraph("", v.env.T("A connection gives the Scientist the tools and resources of another MCP server, such as your lab's sample database. You approve each call."), min(inner, 78))...)
		content.Add("")
		content.Add(draw.Paragraph("", v.env.T("Press %s to add one. It stays disabled until you enable it.", v.env.Key(v.scope(), "new")), inner)...)
	}
	box := draw.Box{Title: v.env.T("MCP connections"), Width: width, Height: height}
	if more := len(content.Rows) - (height - 2); more > 0 {
		box.Position = v.env.Paint(theme.Aside, v.env.T("↓ %d more lines", more))
	}
	return dialog.Frame(v.env, box, content)
}

func (v *view) row(i, width int) string {
	c, styles := v.overview.Connections[i], v.env.Theme
	mark := v.env.Paint(theme.Aside, "○")
	switch c.State {
	case connections.Registered, connections.Idle:
		mark = styles.OK.Render(styles.OK.Symbol)
	case connections.Failed:
		mark = styles.Failed.Render(styles.Failed.Symbol)
	case connections.Starting, connections.Stopping:
		mark = styles.Running.Render(styles.Running.Symbol)
	}
	return draw.Spread(mark+" "+render.Plain(c.Config.ServerName, width), v.env.T(string(c.State))+" ", width)
}

func (v *view) facts(facts []connections.Fact, width int) (rows []string) {
	const labelWidth = 13
	for _, fact := range facts {
		label := v.env.Paint(theme.Aside, draw.Pad(" "+v.env.T(fact.Label), labelWidth))
		if fact.Label == "Status" || fact.Label == "Problem" {
			fact.Text = v.env.Phrase(fact.Text)
		}
		for _, row := range draw.Wrap(fact.Text, width-labelWidth-1) {
			rows, label = append(rows, label+row), draw.Spaces(labelWidth)
		}
	}
	return rows
}
