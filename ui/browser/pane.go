// Package browser is the Data pane: a tree of files, a preview, and the imports.
package browser

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"omicos/data/loadcode"
	"omicos/execution"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/kernel"
	"omicos/provenance"
	"omicos/ui/anndata"
	"omicos/ui/dialog"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/trail"
)

// Pane implements pane.Pane.
type Pane struct {
	env     *pane.Env
	tree    tree
	preview *preview
	// reading is the path being read for the next preview, if any.
	reading      string
	readingSince time.Time
	drawn        bool
	imports      importList
	inImports    bool
}

// New returns the pane.
func New(env *pane.Env) *Pane {
	return &Pane{env: env, imports: importList{env: env}, tree: tree{env: env, top: &folder{path: env.Root}}}
}

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope {
	p := new(Pane)
	return append([]keys.Scope{p.scope(), p.filesScope(), p.importsScope(), new(review).scope()}, anndata.Scopes()...)
}

func (p *Pane) scope() keys.Scope {
	return keys.Scope{Name: "data", Title: "The Data pane", Within: "app", Actions: []keys.Action{
		keys.Search.Do("Search for a file", p.find),
		keys.Import.Do("Import files from this machine", func() { p.askImport(false) }),
		keys.Do("download", "Download a URL, or a list of them", func() { p.askImport(true) }, "D").Hinted("download"),
		keys.Do("switch", "Switch between the files and the imports", func() { p.inImports = !p.inImports }, "tab", "shift+tab").
			Hinted("switch").Unless(func() string { return p.env.Because(len(p.imports.Receipts) == 0, "Nothing has been imported yet.") }),
		keys.Do("anndata", "Audit and plot an AnnData in the kernel", p.pickAnnData, "A").Hinted("AnnData"),
	}}
}

func (p *Pane) filesScope() keys.Scope {
	t := &p.tree
	empty := func() string { return p.env.Because(len(t.rows) == 0, "This folder is empty.") }
	return keys.Scope{Name: "files", Title: "Files", Within: "data", Actions: append(pane.ListActions(&t.list),
		keys.Do("open", "Open the file or folder", p.open, "enter").Hinted("open").Unless(empty),
		keys.Do("load", "Show the code that loads it, for the notebook", func() { p.withPreview(func() { p.writeCode(func(r *review) { p.env.Open(r) }) }) }, "i").Hinted("load").Unless(func() string {
			r, ok := t.selected()
			loadable := ok && (r.Folder && p.previewed() && p.preview.loadable || !r.Folder && loadcode.Offered(r.Name.Name))
			return p.env.Because(!loadable, "There is loading code for tables, H5AD, RDS and 10x data.")
		}),
		keys.Why.Do("Show where the file came from", p.why).Unless(func() string {
			r, ok := t.selected()
			return p.env.Because(!ok || r.Folder, "Select a file to see its trail.")
		}),
		keys.Do("expand", "Expand the folder", t.stepIn, "right", "l"),
		keys.Do("collapse", "Collapse the folder, or go to the one that holds this", t.stepOut, "left", "h"),
		keys.Do("climb", "Show the folder above, also outside the project", t.climb, "-", "backspace"),
		keys.Do("descend", "Show only this folder", func() { t.show(p.folder()) }, "+", "=").Unless(empty),
		keys.Do("go", "Go to a path", p.askPath, "o"),
		keys.Do("home", "Go back to the project", func() { t.show(p.env.Root) }, "~", "esc").Hinted("project").Unless(func() string {
			return p.env.Because(t.top.path == p.env.Root, "This is the project's folder.")
		}),
		keys.Do("hidden", "Show or hide dot-files", func() { t.hidden = !t.hidden; t.flatten() }, "."),
		keys.Copy.Do("Copy the path", p.copyPath).Hinted("").Unless(empty),
	)}
}

// Focus implements pane.View.
func (p *Pane) Focus() pane.Focus {
	if p.inImports {
		return pane.Focus{Scopes: []keys.Scope{p.importsScope(), p.scope()}}
	}
	return pane.Focus{Scopes: []keys.Scope{p.filesScope(), p.scope()}}
}

// folder is the selected one, or the one that holds the selection.
func (p *Pane) folder() string {
	switch r, ok := p.tree.selected(); {
	case !ok:
		return p.tree.top.path
	case r.Folder:
		return r.path()
	default:
		return r.in.path
	}
}

// short is a path as the user would type it here.
func (p *Pane) short(path string) string {
	relative, _ := safepath.Within(p.env.Root, path)
	return relative
}

func (p *Pane) open() {
	switch r, _ := p.tree.selected(); {
	case r.Folder && r.in.open[r.Name.Name] != nil:
		p.tree.stepOut()
	case r.Folder:
		p.tree.stepIn()
	default:
		p.withPreview(func() { p.preview.open() })
	}
}

func (p *Pane) why() {
	r, _ := p.tree.selected()
	trail.Open(p.env, provenance.Question{Path: p.short(r.path())})
}

func (p *Pane) copyPath() {
	r, _ := p.tree.selected()
	p.env.Do(tea.SetClipboard(p.short(r.path())))
	p.env.Say("Copied.")
}

func (p *Pane) pickAnnData() {
	ref := execution.KernelRef{Language: kernel.Python}
	if front := pane.Find[pane.Notebooks](p.env).Notebook(); front.Language == kernel.Python {
		ref.Kernel = front.Kernel
	}
	pane.Call(p.env, execution.OpVariables, ref, func(variables []kernel.Variable, err error) {
		// A notebook that has not run has no kernel yet.
		if err != nil && op.CodeOf(err) != op.NotFound {
			p.env.Fail(err)
			return
		}
		var items []dialog.Item
		for _, v := range slices.DeleteFunc(variables, func(v kernel.Variable) bool { return v.Type != "AnnData" }) {
			items = append(items, dialog.Item{Label: v.Name, Note: strings.Join(v.Details, "; "), Pick: func() { anndata.OpenVariable(p.env, ref, v.Name) }})
		}
		switch len(items) {
		case 0:
			p.env.Warn("The kernel holds no AnnData. Load one, or open an H5AD file here.")
		case 1:
			items[0].Pick()
		default:
			dialog.Pick(p.env, p.env.T("Which AnnData?"), items)
		}
	})
}
