package browser

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"omicos/data/browse"
	"omicos/ui/dialog"
	"omicos/ui/form"
	"omicos/ui/pane"
)

const (
	// mostPaths bounds a search, since a cluster's folder can hold any number.
	mostPaths   = 1_000_000
	mostMatches = 200
	// rankEvery is how often the matches take in newly found paths.
	rankEvery = 100 * time.Millisecond
)

// finder walks the top folder in the background, and ranks what it has so far.
type finder struct {
	pane    *Pane
	picker  *dialog.Picker
	top     string
	stop    func()
	query   string
	ranking bool

	mu             sync.Mutex
	paths, lowered []string
	walked         bool
}

func (p *Pane) find() {
	ctx, stop := context.WithCancel(p.env.Context)
	f := &finder{pane: p, picker: dialog.Pick(p.env, p.env.T("Search for a file"), nil), top: p.tree.top.path, stop: stop}
	f.picker.Empty = p.env.T("Reading…")
	f.picker.Search = func(query string) { f.query = query; f.rank() }
	scope := p.env.Scope
	pane.Go(p.env, func() (bool, error) {
		browse.Walk(ctx, scope(), f.top, f.take)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.walked = true
		return len(f.paths) >= mostPaths, nil
	}, func(full bool, _ error) {
		if f.rank(); full {
			p.env.Warn("Only the nearest million files are searched. Go into a folder to search the rest.")
		}
	})
	f.keepRanking()
}

func (f *finder) take(paths []string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, path := range paths {
		f.paths, f.lowered = append(f.paths, path), append(f.lowered, strings.ToLower(path))
	}
	return len(f.paths) < mostPaths
}

func (f *finder) found() (paths, lowered []string, all bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.paths, f.lowered, f.walked
}

func (f *finder) keepRanking() {
	if _, _, all := f.found(); all || !f.pane.env.Showing(f.picker) {
		f.stop()
		return
	}
	f.rank()
	f.pane.env.After(rankEvery, f.keepRanking)
}

// rank keeps one ranking in flight, and follows it with another if the query has moved on.
func (f *finder) rank() {
	if f.ranking {
		return
	}
	f.ranking = true
	env, query := f.pane.env, f.query
	paths, lowered, all := f.found()
	pane.Go(env, func() ([]int, error) { return dialog.Best(lowered, query, mostMatches), nil }, func(best []int, _ error) {
		f.ranking = false
		items := make([]dialog.Item, len(best))
		for i, at := range best {
			items[i] = dialog.Item{Label: paths[at], Pick: func() { f.pick(paths[at], query) }}
		}
		if f.picker.SetItems(items); all {
			f.picker.Empty = env.T("Nothing matches.")
		}
		if _, _, allNow := f.found(); query != f.query || allNow != all {
			f.rank()
		}
	})
}

// pick selects a path. If enter came before the ranking of the last keys, it takes the best match for them.
func (f *finder) pick(path, rankedFor string) {
	paths, lowered, _ := f.found()
	if rankedFor != f.query {
		best := dialog.Best(lowered, f.query, 1)
		if len(best) == 0 {
			f.pane.env.Warn("Nothing matches.")
			return
		}
		path = paths[best[0]]
	}
	f.pane.inImports = false
	f.pane.tree.reveal(filepath.Join(f.top, path))
}

func (p *Pane) askPath() {
	field := form.Path(p.env, p.env.T("Path"), "").Required().Help(p.env.T("Any file or folder that you can read, such as /scratch or ~/runs."))
	form.Open(p.env, p.env.T("Go to a path"), p.env.T("go"), []*form.Field{field}, func(f *form.Form) {
		path := p.env.Path(field.Value())
		pane.Go(p.env, func() (os.FileInfo, error) { return os.Stat(path) }, form.Then(f, func(info os.FileInfo) {
			if info.IsDir() {
				p.tree.show(path)
			} else {
				p.tree.reveal(path)
			}
		}))
	})
}
