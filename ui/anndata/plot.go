package anndata

import (
	"context"
	"path/filepath"
	"strings"

	"omicos/data/anndata"
	"omicos/data/table"
	"omicos/figures/termgfx"
	"omicos/kernel"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/tableview"
	"omicos/ui/theme"
	"omicos/ui/viewer"
)

const figureKey = "anndata"

// show does the likeliest thing with the selected line.
func (e *explorer) show() {
	line, part, last := e.lines[e.list.Index], e.part(), e.settings
	s := anndata.Defaults()
	s.Modality, s.AllCells = part.Name, true
	if last.Modality == part.Name && last.Plot == anndata.Embedding {
		s, s.AllCells = last, last.AllCells || e.figure.Image == nil
	}
	switch {
	case line.Slot == "var" || line.Slot == "obs" && line.Name == "":
		e.openTable(line.Slot)
		return
	case line.Slot == "obsm":
		s.Embedding, s.Axes = line.Name, anndata.Defaults().Axes
	case line.Slot == "obs":
		if s.Color, s.Field = "obs", line.Name; len(part.Obsm) == 0 {
			s.Plot = anndata.Distribution
		}
	default:
		e.openForm()
		return
	}
	e.plot(s, pane.Shown[struct{}](e.env, nil))
}

// plot draws in place of any plot under way, and tells done how it ended.
func (e *explorer) plot(settings anndata.Settings, done func(struct{}, error)) {
	settings.Variable = e.name
	settings, err := settings.Checked()
	if err != nil {
		done(struct{}{}, err)
		return
	}
	if e.abandon != nil {
		e.abandon()
	}
	ctx, abandon := context.WithCancel(e.ctx)
	from := e.origin
	e.abandon = abandon
	pane.Go(e.env, func() (anndata.Figure, error) { return from.plot(ctx, settings) }, func(figure anndata.Figure, err error) {
		if ctx.Err() != nil {
			return
		}
		if e.abandon = nil; err == nil {
			err = e.env.Graphics.Add(figureKey, termgfx.Image{Data: figure.Image})
		}
		if abandon(); err == nil {
			e.settings, e.figure, e.onPlot = settings, figure, true
		}
		done(struct{}{}, err)
		e.offerTrust(err, func() { e.plot(settings, done) })
	})
}

func (e *explorer) enlarge() {
	extension := ".png"
	if e.figure.Image[0] == '<' {
		extension = ".svg"
	}
	viewer.Open(e.env, []viewer.Figure{{Data: e.figure.Image, Extension: extension}})
}

func (e *explorer) openNumbers() {
	pane.Go(e.env, e.figure.Numbers, pane.Shown(e.env, func(numbers table.Source) {
		tableview.Open(e.env, e.title+" · "+e.settings.Plot, numbers)
	}))
}

func (e *explorer) showCode() {
	dialog.Page(e.env, e.title, dialog.Lines(e.code(e.notebookFolder())))
}

// code is for a notebook in a folder. A file of the project is named from there, so that the project can move.
func (e *explorer) code(folder string) string {
	path := e.path
	if within, err := filepath.Rel(e.env.Root, path); err == nil && filepath.IsLocal(within) {
		path, _ = filepath.Rel(folder, path)
	}
	return e.settings.Code(path)
}

func (e *explorer) notebookFolder() string {
	return filepath.Join(e.env.Root, filepath.Dir(pane.Find[pane.Notebooks](e.env).Notebook().Name))
}

func (e *explorer) insert() {
	env, folder := e.env, e.notebookFolder()
	switch notebook := pane.Find[pane.Notebooks](env).Notebook(); {
	case notebook.Name == "":
		pane.Find[pane.Notebooks](env).Need(e.insert)
		return
	case notebook.Language != kernel.Python:
		env.Warn("This code needs a Python notebook.")
		return
	}
	e.close()
	pane.Show[pane.Notebooks](env).Insert(e.code(folder))
	pane.Go(env, func() (bool, error) { return anndata.CopyPackage(folder) }, pane.Shown(env, func(copied bool) {
		if copied {
			env.Say("Saved %s/ beside the notebook, so that this runs in Jupyter too.", anndata.Package)
		}
	}))
}

func (e *explorer) drawPlot(width, height int) draw.Block {
	const leastForCode = 26
	env, inner := e.env, width-2
	box := draw.Box{Title: e.title, Width: width, Height: height, Status: env.Paint(theme.Aside, env.Graphics.Hint())}
	if !e.narrow {
		box.Title = env.T("Plot")
	}
	if e.abandon != nil {
		box.Status = env.T("Drawing…")
	}
	var code []string
	if height >= leastForCode {
		_, call, _ := strings.Cut(e.code(e.notebookFolder()), "\n\n")
		code = render.Markdown("~~~python\n"+call+"\n~~~", inner, env.Theme)
		code = code[:min(len(code), height/5)]
	}
	window := termgfx.Size{Cols: inner, Rows: height - 2 - len(code)}
	size := env.Graphics.Fit(figureKey, window)
	content := draw.Block{Rows: make([]string, window.Rows)}
	for i, row := range env.Graphics.Rows(figureKey, size, 0, size.Rows) {
		content.Rows[(window.Rows-size.Rows)/2+i] = draw.Spaces((inner-size.Cols)/2) + row
	}
	content.Add(code...)
	return dialog.Frame(env, box, content)
}
