// Package tableview shows any table.Source, inside a pane or over the whole screen.
package tableview

import (
	"context"
	"path/filepath"
	"time"

	"omicos/data/table"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Viewer holds only the cells near those in view.
type Viewer struct {
	// Active says that it has the keys, and so shows its cursor.
	Active bool

	env    *pane.Env
	ctx    context.Context
	cancel func()
	title  string

	// source is nil while a file is being opened, and if that failed.
	source  table.Source
	failure error
	file    *table.File
	path    string
	options table.Options

	state
}

// state is what belongs to one source.
type state struct {
	// steps are the sorts and filters so far, each with those before it.
	steps     []table.Query
	selection *table.Selection
	searched  string

	cursor, corner table.Place
	// reround turns the source's choice of rounding around.
	unfrozen, reround bool
	// height is how many rows were last drawn, and across how many columns beside the frozen one.
	height, across int
	looks          map[int]*look

	page, wanted *page
	job          *job
}

// New returns a Viewer of a source.
func New(env *pane.Env, title string, source table.Source) *Viewer {
	v := &Viewer{env: env, title: title, source: source}
	v.ctx, v.cancel = context.WithCancel(env.Context)
	return v
}

// NewFile returns a Viewer that opens a file in the background, and shows in its own place why it cannot.
func NewFile(env *pane.Env, path string) *Viewer {
	v := New(env, filepath.Base(path), nil)
	v.path = path
	v.load(table.Options{})
	return v
}

// Open shows a source over the whole screen, until the user closes it.
func Open(env *pane.Env, title string, source table.Source) {
	v := New(env, title, source)
	env.Open(&screen{Viewer: v, closed: v.Close})
}

// OpenFile is Open for a file that was opened with these options, and closes it in the end.
func OpenFile(env *pane.Env, path string, options table.Options, file *table.File) {
	v := New(env, filepath.Base(path), nil)
	v.path, v.options = path, options
	v.adopt(file)
	env.Open(&screen{Viewer: v, closed: v.Close})
}

// load opens the file anew, and forgets all about the rows so far.
func (v *Viewer) load(options table.Options) {
	v.Close()
	v.ctx, v.cancel = context.WithCancel(v.env.Context)
	v.source, v.failure, v.options, v.state = nil, nil, options, state{}
	ctx, path := v.ctx, v.path
	pane.Go(v.env, func() (*table.File, error) { return table.Open(path, options) }, func(file *table.File, err error) {
		switch {
		case ctx.Err() != nil && err == nil:
			_ = file.Close()
		case ctx.Err() != nil:
		case err != nil:
			v.failure = err
		default:
			v.adopt(file)
		}
	})
}

// adopt shows a file, and counts its rows in the background if that is little work.
func (v *Viewer) adopt(file *table.File) {
	const countedBytes = 64 << 20
	v.source, v.file = file, file
	ctx := v.ctx
	v.env.After(100*time.Millisecond, func() {
		pane.Go(v.env, func() (any, error) { return nil, file.Check(ctx, countedBytes) }, func(any, error) {}) // Draw shows any damage
	})
}

// Sheet is the sheet on view, if the file is a workbook.
func (v *Viewer) Sheet() string {
	if v.source == nil {
		return v.options.Sheet
	}
	return v.layout().Sheet
}

func (v *Viewer) layout() table.Layout {
	if v.file == nil {
		return table.Layout{}
	}
	return v.file.Layout
}

// Expand shows the viewer over the whole screen. When the user closes that, the viewer can still be drawn.
func (v *Viewer) Expand() {
	v.env.Open(&screen{Viewer: v, closed: func() { v.stop(); v.Active = false }})
}

// Close stops the viewer's work, and closes the file of NewFile.
func (v *Viewer) Close() {
	if v.cancel(); v.file != nil {
		_ = v.file.Close()
	}
}

// screen is a Viewer as a dialog.
type screen struct {
	*Viewer
	closed func()
}

func (s *screen) Draw(width, height int) draw.Block {
	s.Active = true
	return dialog.Frame(s.env, draw.Box{Title: s.title, Width: width, Height: height}, s.Viewer.Draw(width-2, height-2))
}

func (s *screen) scope() keys.Scope {
	scope, dismiss := s.Viewer.scope(), dialog.Dismiss(s.env, s, "close")
	dismiss.Run = func() { s.env.Close(s); s.closed() }
	scope.Actions = append(scope.Actions, dismiss)
	return scope
}

func (s *screen) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{s.scope()}} }

// Scopes lists the viewer's keys.
func Scopes() []keys.Scope {
	return []keys.Scope{(&screen{Viewer: new(Viewer)}).scope(), new(summary).scope()}
}
