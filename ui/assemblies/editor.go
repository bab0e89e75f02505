package assemblies

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"omicos/figures/assembly"
	"omicos/figures/page"
	"omicos/figures/termgfx"
	"omicos/internal/op"
	"omicos/record"
	"omicos/store"
	"omicos/ui/dialog"
	"omicos/ui/drafts"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/shelf"
	"omicos/ui/theme"
)

const previewKey = "assembly"

// state is all that undo brings back.
type state struct {
	assembly.Content
	// gridded says that panels arrange themselves, as they do until one is placed by hand.
	gridded bool
	// columns and height are found from the panels while they are zero.
	columns, height int
	lettering       string
}

// editor implements pane.Editor.
type editor struct {
	env *pane.Env
	state
	earlier []state
	// saved has revision 0 until the first save.
	saved *assembly.Assembly
	leave func(id string)

	list     draw.List
	gallery  *gallery
	pictures map[assembly.Origin]assembly.Picture
	// painted is what the preview shows, or will once painting ends.
	painted  string
	painting bool
}

func newEditor(env *pane.Env, a *assembly.Assembly, leave func(string)) *editor {
	e := &editor{env: env, saved: a, leave: leave, gallery: new(gallery), pictures: map[assembly.Origin]assembly.Picture{}}
	if e.lettering = "a"; a == nil {
		const double = 183
		e.saved, e.gridded = new(assembly.Assembly), true
		e.saved.Layout.Size = page.Size{Width: page.Pixels(double), Height: page.MinSide, WidthMM: double}
	} else if first := a.Layout.Panels[0].Label; first == "A" || first == "1" {
		e.lettering = first
	}
	e.Content = e.saved.Content
	var origins []assembly.Origin
	for _, panel := range e.Layout.Panels {
		origins = append(origins, panel.Origin)
	}
	e.fetch(origins, func([]assembly.Origin) { e.recogniseGrid() })
	return e
}

func (e *editor) Name() string { return cmp.Or(e.Title, e.env.T("New assembly")) }

func (e *editor) Changed() bool {
	return len(e.Layout.Panels) > 0 && !reflect.DeepEqual(e.Content, e.saved.Content)
}

func (e *editor) Discard() { e.Content = e.saved.Content }

func (e *editor) Save(saved func()) {
	if e.saved.Revision > 0 && !e.Changed() {
		saved()
		return
	}
	if e.Title == "" {
		e.askWords("save", func() { e.Save(saved) })
		return
	}
	e.save(editOf(e.saved.Header), saved)
}

func (e *editor) save(edit record.Edit, saved func()) {
	pane.Call(e.env, assembly.OpSave, assembly.Draft{Edit: edit, Content: e.Content}, func(a *assembly.Assembly, err error) {
		switch t := e.env.T; {
		case op.CodeOf(err) == op.Conflict:
			dialog.Choose(e.env, e.Name(), e.env.Explain(err), dialog.Option{Key: "n", Label: t("Save as a new assembly"), Run: func() { e.save(editOf(store.Header{}), saved) }})
		case err != nil:
			e.env.Fail(err)
		default:
			e.saved = a
			e.env.Say("Saved revision %d, as a draft.", a.Revision)
			saved()
		}
	})
}

func (e *editor) close() {
	leave := func() {
		e.env.Graphics.Remove(previewKey)
		e.leave(e.saved.ID)
	}
	drafts.Leave(e.env, []pane.Editor{e}, leave)
}

// change makes one step that can be undone. It may write to the panels.
func (e *editor) change(step func()) {
	e.earlier = append(e.earlier, e.state)
	e.Layout.Panels = slices.Clone(e.Layout.Panels)
	if step(); e.gridded {
		e.fillGrid()
	}
	e.list.SetCount(len(e.Layout.Panels))
}

func (e *editor) undo() {
	last := len(e.earlier) - 1
	e.state, e.earlier = e.earlier[last], e.earlier[:last]
}

func (e *editor) scope() keys.Scope {
	onPanel := func(id, label string, run func(), keyNames ...string) keys.Action {
		return keys.Do(id, label, run, keyNames...).Unless(func() string { return e.env.Because(len(e.Layout.Panels) == 0, "Add a panel first.") })
	}
	nudge := func(id, label string, by page.Frame, keyNames ...string) keys.Action {
		return onPanel(id, label, func() { e.nudge(by) }, keyNames...)
	}
	return keys.Scope{Name: "assembly", Title: "Editing an assembly", Within: "app", Actions: append(pane.ListActions(&e.list),
		keys.Do("add", "Add a panel", e.pick, "a").Hinted("add"),
		onPanel("save", "Save the assembly", func() { e.Save(func() {}) }).As(keys.Save),
		keys.Do("page", "Journal width, grid and letters", e.askPage, "p").Hinted("layout"),
		onPanel("panel", "Set the panel's label and place", e.askPanel, "enter").Hinted("place"),
		onPanel("export", "Save and export", func() { e.Save(func() { export(e.env, e.saved, new(assembly.Preference)) }) }).As(keys.Export),
		keys.Back.Do("Go back to the list", e.close),
		onPanel("why", "Show where its panels came from", func() { why(e.env, e.Name(), e.Layout.Panels) }).As(keys.Why),
		keys.Do("words", "Edit the title and caption", func() { e.askWords("apply", func() {}) }, "t"),
		onPanel("delete", "Delete the panel", e.remove).As(keys.Delete).Hinted(""),
		onPanel("earlier", "Swap with the panel before", func() { e.swap(-1) }, "["),
		onPanel("later", "Swap with the panel after", func() { e.swap(1) }, "]"),
		nudge("left", "Move the panel left", page.Frame{X: -1}, "H", "shift+left"),
		nudge("right", "Move the panel right", page.Frame{X: 1}, "L", "shift+right"),
		nudge("raise", "Move the panel up", page.Frame{Y: -1}, "K", "shift+up"),
		nudge("lower", "Move the panel down", page.Frame{Y: 1}, "J", "shift+down"),
		nudge("narrower", "Make the panel narrower", page.Frame{Width: -1}, "<"),
		nudge("wider", "Make the panel wider", page.Frame{Width: 1}, ">"),
		nudge("shorter", "Make the panel shorter", page.Frame{Height: -1}, "-"),
		nudge("taller", "Make the panel taller", page.Frame{Height: 1}, "+", "="),
		onPanel("latest", "Use the latest of every source", e.useLatest).As(keys.Refresh).Hinted(""),
		keys.Undo.Do("Undo", e.undo).Hinted("").Unless(func() string { return e.env.Because(len(e.earlier) == 0, "Nothing to undo.") }),
	)}
}

func (e *editor) Draw(width, height int) draw.Block {
	side, panels := max(26, width/4), e.Layout.Panels
	e.list.SetCount(len(panels))
	var details []string
	if scope := e.scope(); len(panels) > 0 {
		panel, key := panels[e.list.Index], func(id string) string { return e.env.Key(scope, id) }
		for _, line := range []string{
			fmt.Sprintf("%d×%d @ %d, %d", panel.Width, panel.Height, panel.X, panel.Y),
			e.env.T("%s move", key("left")+key("lower")+key("raise")+key("right")) + "  " + e.env.T("%s size", key("narrower")+key("wider")+key("shorter")+key("taller")),
			e.env.T("%s swap", key("earlier")+key("later")) + "  " + e.env.T("%s title", key("words")),
		} {
			details = append(details, " "+e.env.Paint(theme.Aside, render.Plain(line, side-3)))
		}
	}
	rows := max(1, height-2-len(details))
	left := e.list.Draw(e.env.Theme, side-2, rows, true, func(i, width int) string {
		return render.Plain(cmp.Or(panels[i].Label, "·")+"  "+cmp.Or(e.pictures[panels[i].Origin].Title, panels[i].File, panels[i].FigureID), width)
	})
	left.Add(make([]string, max(0, rows-len(left.Rows)))...)
	left.Add(details...)
	screen := draw.Box{Title: e.env.Paint(theme.Heading, e.env.T("Panels")), Width: side, Height: height, Active: true}.Around(e.env.Theme, left)
	box := draw.Box{Title: e.env.Paint(theme.Heading, render.Plain(e.Name(), width/2)), Position: printSize(e.Layout.Size), Width: width - side, Height: height}
	if e.Changed() {
		box.Status = e.env.T("unsaved")
	}
	screen.Beside(box.Around(e.env.Theme, e.preview(box.Width-2, height-2)))
	return screen
}

func (e *editor) preview(width, height int) (b draw.Block) {
	if len(e.Layout.Panels) == 0 {
		b.Add(draw.Paragraph(e.env.Theme.Pen(theme.Aside), e.env.T("Press %s to add a figure or an image file.", e.env.Key(e.scope(), "add")), width)...)
		return b
	}
	layout, selected := e.Layout, e.list.Index
	if shows := fmt.Sprint(layout, selected); shows != e.painted && !e.painting {
		e.painted, e.painting = shows, true
		shelf.Fetch(e.env, func(r shelf.Reader) ([]byte, error) { return e.gallery.paint(r, layout, selected) }, func(file []byte, err error) {
			if e.painting = false; err == nil {
				err = e.env.Graphics.Add(previewKey, termgfx.Image{Data: file})
			}
			if err != nil {
				e.env.Fail(err)
			}
		})
	}
	size := e.env.Graphics.Fit(previewKey, termgfx.Size{Cols: width, Rows: height})
	for _, row := range e.env.Graphics.Rows(previewKey, size, 0, size.Rows) {
		b.Add(draw.Spaces((width-size.Cols)/2) + row)
	}
	return b
}
