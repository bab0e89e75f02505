package anndata

import (
	"context"
	"path/filepath"

	"omicos/data/anndata"
	"omicos/execution"
	"omicos/internal/op"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// explorer is a summary to move through, and the last plot.
type explorer struct {
	contents
	title  string
	origin origin
	// path is a file's, and name a variable's.
	path, name string
	ctx        context.Context
	stop       func()

	list draw.List
	// settings are those of the last plot, which the next one starts from.
	settings anndata.Settings
	figure   anndata.Figure
	// abandon is set while a plot is being drawn.
	abandon func()
	// onPlot says which half a narrow screen shows, and narrow that the screen is.
	onPlot, narrow bool
	// genes are listed by modality and source when a form first needs them.
	genes map[[2]string][]string
}

// OpenFile opens the explorer, over the pane, on an absolute path.
func OpenFile(env *pane.Env, path string) {
	open(env, &explorer{title: filepath.Base(path), path: path, origin: file{env.Client, path}})
}

// OpenVariable opens the explorer on an AnnData in a running kernel.
func OpenVariable(env *pane.Env, ref execution.KernelRef, name string) {
	open(env, &explorer{title: name, name: name, origin: variable{env.Client, anndata.Variable{Kernel: ref.Kernel, Name: name}}})
}

func open(env *pane.Env, e *explorer) {
	e.env, e.settings = env, anndata.Defaults()
	e.ctx, e.stop = context.WithCancel(env.Context)
	env.Open(e)
	e.load()
}

// Scopes lists the explorer's keys.
func Scopes() []keys.Scope { return []keys.Scope{new(explorer).scope()} }

func (e *explorer) load() {
	from := e.origin
	var pinned origin
	e.err, e.genes = nil, map[[2]string][]string{}
	pane.Go(e.env, func() (summary anndata.Summary, err error) {
		pinned, summary, err = from.describe(e.ctx)
		return summary, err
	}, func(summary anndata.Summary, err error) {
		if e.set(summary, err); err == nil {
			e.origin = pinned
		}
		e.list.SetCount(len(e.lines))
		e.offerTrust(err, e.load)
	})
}

// offerTrust asks whether to run the project's own Python, if err comes from passing it over.
func (e *explorer) offerTrust(err error, retry func()) (offered bool) {
	if op.CodeOf(err) != op.Denied || e.ctx.Err() != nil {
		return false
	}
	env := e.env
	dialog.Confirm(env, env.T("Use the project's Python?"), env.Phrase(err.Error()+"."),
		env.T("Yes, I trust this project"), func() {
			pane.Ask(env, anndata.OpTrust, op.None{}, func(op.None) { retry() })
		})
	return true
}

func (e *explorer) scope() keys.Scope {
	unread := func() string { return e.env.Because(e.summary == nil, "It has not been read yet.") }
	unplotted := func() string { return e.env.Because(e.figure.Image == nil, "There is no plot yet.") }
	unswitchable := func() string { return e.env.Because(!e.narrow || e.figure.Image == nil, "All is in view.") }
	hidden := func() string {
		return e.env.Because(e.summary == nil || e.narrow && e.onPlot, "The summary is not in view.")
	}
	dismiss := dialog.Dismiss(e.env, e, "close")
	dismiss.Run = e.close
	actions := append(pane.ListActions(&e.list),
		keys.Do("show", "Plot or open the selected item", e.show, "enter").Hinted("show").Unless(hidden),
		keys.Do("plot", "Choose a plot", e.openForm, "p").Hinted("plot").Unless(unread),
		keys.Do("insert", "Put the plot's code into the notebook", e.insert, "i").Hinted("to notebook").Unless(unplotted),
		keys.Do("switch", "Switch between the summary and the plot", func() { e.onPlot = !e.onPlot }, "tab").Hinted("switch").Unless(unswitchable),
		keys.Do("numbers", "Open the plot's numbers", e.openNumbers, "n").Hinted("numbers").Unless(unplotted),
		keys.Do("code", "Show the plot's code", e.showCode, "c").Unless(unplotted),
		keys.Do("obs", "Open the table of cells", func() { e.openTable("obs") }, "o").Hinted("obs").Unless(unread),
		keys.Do("var", "Open the table of features", func() { e.openTable("var") }, "v").Hinted("var").Unless(unread),
		keys.Figure.Do("Zoom into the plot, or save it", e.enlarge).Unless(unplotted),
		keys.Refresh.Do("Read it again", e.load).Hinted(""),
		dismiss,
	)
	return keys.Scope{Name: "anndata", Title: "The AnnData explorer", Actions: actions}
}

func (e *explorer) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{e.scope()}} }

func (e *explorer) close() {
	e.stop()
	e.env.Close(e)
	e.env.Graphics.Remove(figureKey)
}

// part is the modality that the selection is in.
func (e *explorer) part() anndata.Summary {
	part, _ := e.summary.Modality(e.lines[e.list.Index].Modality)
	return part
}

func (e *explorer) openTable(name string) {
	part := e.part()
	e.origin.openTable(e.env, e.title+" · "+filepath.Join(part.Name, name), part, name)
}

func (e *explorer) Draw(width, height int) draw.Block {
	const leastForBoth = 110
	e.narrow = width < leastForBoth
	switch {
	case e.figure.Image == nil:
		return e.drawSummary(width, height)
	case e.narrow && e.onPlot:
		return e.drawPlot(width, height)
	case e.narrow:
		return e.drawSummary(width, height)
	}
	b := e.drawSummary(min(width*3/8, 72), height)
	b.Beside(e.drawPlot(width-b.Width(), height))
	return b
}

func (e *explorer) drawSummary(width, height int) draw.Block {
	env, box := e.env, draw.Box{Title: e.title, Width: width, Height: height}
	if e.summary == nil {
		waiting := env.T("Reading…")
		if e.name != "" {
			waiting = env.T("Waiting for the kernel…")
		}
		advice := env.T("Press %s to be asked again.", env.Key(e.scope(), "reload"))
		return dialog.Frame(env, box, draw.Block{Rows: e.absence(waiting, advice, width-2)})
	}
	if e.abandon != nil && (e.narrow || e.figure.Image == nil) {
		box.Status = env.T("Drawing…")
	}
	content := draw.Block{Rows: []string{draw.Spread(" "+env.Paint(theme.Strong, e.size()), env.Paint(theme.Aside, e.summary.Format)+" ", width-2), ""}}
	content.Below(e.list.Draw(env.Theme, width-2, height-4, true, e.row))
	return dialog.Frame(env, box, content)
}
