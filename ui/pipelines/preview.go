package pipelines

import (
	"math"
	"slices"

	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// preview is the dialog that says what would run, and why.
type preview struct {
	env   *pane.Env
	title string
	items []dialog.Item
	start func()
	top   int
}

func (v *preview) scope() keys.Scope {
	scroll := func(rows int) func(int) { return func(direction int) { v.top += direction * rows } }
	return keys.Scope{Name: "pipeline-plan", Title: "What a pipeline would run", Actions: append(keys.Reading(scroll(1), scroll(10), scroll(math.MaxInt32)),
		keys.Do("accept", "Start the run", func() { v.env.Close(v); v.start() }, "enter").Hinted("start"),
		dialog.Dismiss(v.env, v, "cancel"),
	)}
}

func (v *preview) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{v.scope()}} }

func (v *preview) Draw(width, height int) draw.Block {
	width = min(width, 76)
	var rows []string
	for _, item := range v.items {
		rows = append(rows, " "+draw.Spread(item.Mark+" "+render.Plain(item.Label, width), " "+item.Detail, width-4))
		if item.Note != "" {
			for _, row := range aside(v.env, item.Note, width-4) {
				rows = append(rows, "  "+row)
			}
		}
	}
	rows = slices.Concat(rows, []string{""}, aside(v.env, v.env.T("Code runs with your own permissions. omicos is not a sandbox."), width-2))
	box, shown := draw.Box{Title: v.title, Width: width}, min(len(rows), height-2)
	if v.top = max(0, min(v.top, len(rows)-shown)); v.top+shown < len(rows) {
		box.Position = v.env.Paint(theme.Aside, "↓")
	}
	return dialog.Frame(v.env, box, draw.Block{Rows: rows[v.top : v.top+shown]})
}
