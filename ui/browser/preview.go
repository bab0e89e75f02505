package browser

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/data/browse"
	"omicos/figures/termgfx"
	"omicos/internal/human"
	"omicos/notebook"
	"omicos/ui/anndata"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/tableview"
	"omicos/ui/theme"
	"omicos/ui/viewer"
)

const imageKey = "data-preview"

// preview shows the content of one path.
type preview struct {
	content
	env   *pane.Env
	table *tableview.Viewer
	hdf5  *anndata.Preview
}

// previewed reports whether the preview is that of the selection.
func (p *Pane) previewed() bool {
	r, ok := p.tree.selected()
	return ok && p.preview != nil && p.preview.path == r.path()
}

// withPreview calls then once the preview is that of the selection.
func (p *Pane) withPreview(then func()) {
	if r, _ := p.tree.selected(); p.previewed() {
		then()
	} else {
		p.loadPreview(r.path(), then)
	}
}

// refreshPreview reads one file at a time, but does not wait long for one that is no longer selected.
func (p *Pane) refreshPreview(path string) {
	const patience = 300 * time.Millisecond
	free := p.reading == "" || p.reading != path && time.Since(p.readingSince) > patience
	// A dialog may be showing the present preview's viewer.
	if free && len(p.env.Dialogs) == 0 && (!p.previewed() || p.preview.outdated(p.tree.infos[path])) {
		p.loadPreview(path, nil)
	}
}

// loadPreview leaves the old preview on screen until the new one is there, and then calls then, which may be nil.
func (p *Pane) loadPreview(path string, then func()) {
	p.reading, p.readingSince = path, time.Now()
	scope := p.env.Scope
	pane.Go(p.env, func() (content, error) { return readContent(scope(), path), nil }, func(c content, _ error) {
		if p.reading == path {
			p.reading = ""
		}
		if r, ok := p.tree.selected(); !ok || r.path() != path || len(p.env.Dialogs) > 0 {
			return
		}
		p.preview.close()
		p.preview = &preview{content: c, env: p.env}
		switch v := p.preview; {
		case c.isTable:
			v.table = tableview.NewFile(p.env, path)
		case c.isHDF5:
			v.hdf5 = anndata.NewPreview(p.env, path)
		case c.image != nil:
			v.err = p.env.Graphics.Add(imageKey, termgfx.Image{Data: c.image})
		}
		if _, inView := p.tree.infos[path]; inView && c.info != nil {
			p.tree.infos[path] = c.info
		}
		if then != nil {
			then()
		}
	})
}

func (v *preview) outdated(now fs.FileInfo) bool {
	return now != nil && v.info != nil && (now.Size() != v.info.Size() || !now.ModTime().Equal(v.info.ModTime()))
}

func (v *preview) close() {
	switch {
	case v == nil:
	case v.table != nil:
		v.table.Close()
	case v.hdf5 != nil:
		v.hdf5.Close()
	case v.image != nil:
		v.env.Graphics.Remove(imageKey)
	}
}

func (v *preview) open() {
	switch env := v.env; {
	case v.info != nil && v.info.Mode().IsRegular() && notebook.Supported(v.path):
		pane.Show[pane.Notebooks](env).OpenFile(v.path)
	case v.err != nil:
		env.Warn("It cannot be read: %s.", cause(v.err))
	case v.table != nil:
		v.table.Expand()
	case v.hdf5 != nil:
		anndata.OpenFile(env, v.path)
	case v.image != nil:
		viewer.Open(env, []viewer.Figure{{Data: v.image, Extension: filepath.Ext(v.path)}})
	case v.isText:
		pane.Go(env, func() (browse.Preview, error) { return browse.ReadText(v.path, pagerBytes) }, pane.Shown(env, func(text browse.Preview) {
			title := filepath.Base(v.path)
			if text.Truncated {
				title = env.T("%s (the first %s)", title, human.Bytes(pagerBytes))
			}
			dialog.Page(env, title, dialog.Lines(cmp.Or(text.Text, env.T("There is no viewer for this kind of file."))))
		}))
	default:
		env.Warn("There is no viewer for this kind of file.")
	}
}

func (v *preview) draw(width, height int) (b draw.Block) {
	switch env := v.env; {
	case v.err != nil:
		return aside(env, env.T("It cannot be read: %s.", cause(v.err)), width)
	case v.table != nil:
		return v.table.Draw(width, height)
	case v.hdf5 != nil:
		return v.hdf5.Draw(width, height)
	case v.image != nil:
		size := env.Graphics.Fit(imageKey, termgfx.Size{Cols: width - 2, Rows: height})
		for _, row := range env.Graphics.Rows(imageKey, size, 0, size.Rows) {
			b.Add(draw.Spaces((width-size.Cols)/2) + row)
		}
	case v.info.IsDir():
		return v.drawFolder(width, height)
	case v.info.Size() == 0 && v.isText:
		return aside(env, env.T("This file is empty."), width)
	case v.isText:
		for _, line := range v.lines[:min(len(v.lines), height)] {
			b.Add(" " + render.Plain(strings.ReplaceAll(line[:min(len(line), 8*width)], "\t", "    "), width-2))
		}
	case v.loadable:
		return aside(env, env.T("Only code can read this file. It is not run until you run it in a notebook."), width)
	default:
		return aside(env, env.T("There is no viewer for this kind of file."), width)
	}
	return b
}

func (v *preview) drawFolder(width, height int) draw.Block {
	if len(v.names) == 0 {
		return aside(v.env, v.env.T("This folder is empty."), width)
	}
	folders, _ := slices.BinarySearchFunc(v.names, 0, func(n browse.Name, _ int) int {
		if n.Folder {
			return -1
		}
		return 0
	})
	summary := v.env.T("folders: %d · files: %d", folders, len(v.names)-folders)
	if v.loadable {
		summary = v.env.T("A 10x matrix") + " · " + summary
	}
	b := aside(v.env, summary, width)
	b.Add("")
	for _, name := range v.names[:min(len(v.names), height)] {
		if name.Folder {
			b.Add(" " + v.env.Paint(theme.Function, shorten(name.Name+"/", width-2)))
		} else {
			b.Add(" " + shorten(name.Name, width-2))
		}
	}
	return b
}
