package variables

import (
	"omicos/execution"
	"omicos/kernel"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// table pages through a variable, holding only the rows near those in view.
type table struct {
	env  *pane.Env
	at   execution.TableInput // of the rows held
	part kernel.Table
	// top is the first row in view, and left how many columns are scrolled away.
	top, left, height int
	asking            bool
}

const heldRows = 400

func openTable(env *pane.Env, ref execution.KernelRef, name string) {
	at := execution.TableInput{KernelRef: ref, Name: name, Rows: heldRows}
	pane.Ask(env, execution.OpTable, at, func(part kernel.Table) { env.Open(&table{env: env, at: at, part: part}) })
}

func (t *table) scope() keys.Scope {
	by := func(rows, columns int) func() { return func() { t.top, t.left = t.top+rows, t.left+columns } }
	return keys.Scope{Name: "table", Title: "A variable's table", Actions: []keys.Action{
		keys.Do("down", "Scroll down", by(1, 0), "down", "j").Hinted("rows"),
		keys.Do("up", "Scroll up", by(-1, 0), "up", "k"),
		keys.Do("right", "Scroll a table right", by(0, 1), "right", "l").Hinted("columns"),
		keys.Do("left", "Scroll a table left", by(0, -1), "left", "h"),
		keys.Do("page-down", "Page down", by(t.height, 0), "space", "pgdown").Hinted("page"),
		keys.Do("page-up", "Page up", by(-t.height, 0), "b", "pgup"),
		keys.Do("start", "Go to the start", by(-t.top, 0), "g", "home"),
		keys.Do("end", "Go to the end", by(t.part.TotalRows, 0), "G", "end").Hinted("end"),
		dialog.Dismiss(t.env, t, "close"),
	}}
}

func (t *table) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{t.scope()}} }

func (t *table) fetch() {
	at := t.at
	at.FirstRow, t.asking = max(0, t.top-(heldRows-t.height)/2), true
	pane.Call(t.env, execution.OpTable, at, func(part kernel.Table, err error) {
		if t.asking = false; err != nil {
			t.top = t.at.FirstRow
			t.env.Fail(err)
			return
		}
		t.at, t.part = at, part
	})
}

func (t *table) Draw(width, height int) draw.Block {
	const chrome = 5 // the box, the names, their rule, and the count of hidden columns
	t.height = max(1, min(height-chrome, heldRows/2))
	t.top = max(0, min(t.top, t.part.TotalRows-t.height))
	first := t.top - t.at.FirstRow
	if (first < 0 || first+t.height > heldRows) && !t.asking {
		t.fetch()
	}
	first = max(0, min(first, len(t.part.Rows)-t.height))
	rows := t.part.Rows[first:min(first+t.height, len(t.part.Rows))]

	var content draw.Block
	if len(t.part.Columns) > 0 {
		grid := render.NewTable(t.part.Columns, rows)
		t.left = max(0, min(t.left, grid.MaxOffset(width-4)))
		for _, row := range grid.Rows(width-4, t.left, t.env.Theme) {
			content.Add(" " + row)
		}
	}
	content.On(0, 0, width, height, func(m draw.Mouse) {
		if m.Gesture == draw.Wheel && !m.Shift {
			t.top += 3 * m.Steps
		} else {
			t.left += m.Steps
		}
	})
	first += t.at.FirstRow
	box := draw.Box{Title: t.at.Name, Width: width, Height: height}
	box.Position = t.env.Paint(theme.Aside, t.env.T("rows %d–%d of %d", min(first+1, first+len(rows)), first+len(rows), t.part.TotalRows))
	if shown := len(t.part.Columns) - 1; shown < t.part.TotalColumns {
		box.Status = t.env.Paint(theme.Aside, t.env.T("the first %d of %d columns", shown, t.part.TotalColumns))
	}
	return dialog.Frame(t.env, box, content)
}
