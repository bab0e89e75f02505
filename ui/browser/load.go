package browser

import (
	"cmp"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"omicos/data/loadcode"
	"omicos/kernel"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
)

// review shows loading code before it goes into the notebook.
type review struct {
	env      *pane.Env
	pane     *Pane
	request  loadcode.Request
	notebook string
	code     string
}

// writeCode makes the loading code for the notebook in front.
func (p *Pane) writeCode(then func(*review)) {
	env := p.env
	if !p.preview.loadable {
		env.Warn("There is loading code for tables, H5AD, RDS and 10x data.")
		return
	}
	front := pane.Find[pane.Notebooks](env).Notebook()
	r := &review{env: env, pane: p, notebook: front.Name, request: loadcode.Request{
		Path: p.preview.path, Root: env.Root, Dir: env.Root, Language: cmp.Or(front.Language, kernel.Python),
	}}
	if front.Name != "" {
		// A kernel starts in the folder of the notebook that it is named after, which may be another one.
		r.request.Dir = cmp.Or(env.Kernel(front.Kernel).Dir, filepath.Dir(p.env.Path(cmp.Or(front.Kernel, front.Name))))
	}
	if p.preview.table != nil {
		r.request.Sheet = p.preview.table.Sheet()
	}
	pane.Go(env, func() (string, error) { return loadcode.Write(env.Context, r.request) }, pane.Shown(env, func(code string) {
		r.code = code
		then(r)
	}))
}

func (r *review) scope() keys.Scope {
	return keys.Scope{Name: "loading-code", Title: "Loading code", Actions: []keys.Action{
		keys.Do("insert", "Put the code into the notebook", r.insert, "enter", "i").Hinted("to notebook"),
		keys.Copy.Do("Copy the code", func() { r.env.Do(tea.SetClipboard(r.code)); r.env.Say("Copied.") }),
		dialog.Dismiss(r.env, r, "close"),
	}}
}

// insert writes the code anew, as its paths depend on where a new notebook is put.
func (r *review) insert() {
	r.env.Close(r)
	pane.Find[pane.Notebooks](r.env).Need(func() {
		r.pane.writeCode(func(fresh *review) { pane.Show[pane.Notebooks](r.env).Insert(fresh.code) })
	})
}

func (r *review) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{r.scope()}} }

func (r *review) Draw(width, height int) draw.Block {
	width = min(width-4, 88)
	var content draw.Block
	for _, row := range render.Markdown("```"+string(r.request.Language)+"\n"+r.code+"\n```", width-4, r.env.Theme) {
		content.Add(" " + row)
	}
	content.Add("")
	content.Below(aside(r.env, r.env.T("It becomes a new cell of %s, and is not run.", cmp.Or(r.notebook, r.env.T("a new notebook"))), width-2))
	box := draw.Box{Title: r.env.T("Load %s", filepath.Base(r.request.Path)), Width: width, Height: min(height, len(content.Rows)+2)}
	return dialog.Frame(r.env, box, content)
}
