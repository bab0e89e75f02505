package tableview

import (
	"context"
	"math"
	"slices"
	"time"

	"omicos/data/table"
	"omicos/ui/pane"
)

// page is the cells of some columns, in the rows on view from first up to until.
type page struct {
	first, until int
	columns      []int
	cells        [][]string
	err          error
	cancel       func()
	// late says that it has been asked for a while ago.
	late bool
}

func (p *page) cell(at table.Place) (text string, held bool) {
	if p == nil || at.Row < p.first || at.Row-p.first >= len(p.cells) {
		return "", false
	}
	row := p.cells[at.Row-p.first]
	if column, held := slices.BinarySearch(p.columns, at.Column); held && column < len(row) {
		return row[column], true
	}
	return "", false
}

func (p *page) covers(other page) bool {
	return p != nil && p.first <= other.first && p.until >= other.until && !slices.ContainsFunc(other.columns, func(column int) bool {
		_, held := slices.BinarySearch(p.columns, column)
		return !held
	})
}

// rows is how many can be moved through. A file's end is not known until it has been read.
func (v *Viewer) rows(h table.Header) int {
	switch {
	case v.selection != nil:
		return len(v.selection.Rows)
	case h.Estimated:
		return math.MaxInt / 2
	}
	return h.Rows
}

// sourceRow is where a row on view is in the source.
func (v *Viewer) sourceRow(row int) int {
	if v.selection != nil {
		return v.selection.Rows[row]
	}
	return row
}

// around is the cells in view, with a margin of some screens.
func (v *Viewer) around(h table.Header, width, screens int) page {
	left := max(1, v.corner.Column-4*screens)
	right := min(len(h.Columns), v.corner.Column+width/(leastWidth+gap)+1+4*screens)
	return page{
		first: max(0, v.corner.Row-screens*v.height), until: min(v.rows(h), v.corner.Row+(screens+1)*v.height),
		columns: append([]int{0}, table.Run(left, right-left)...),
	}
}

// fetch asks for the cells around the view before they are needed.
func (v *Viewer) fetch(h table.Header, width int) {
	if v.page.covers(v.around(h, width, 1)) || v.wanted.covers(v.around(h, width, 0)) {
		return
	}
	if v.wanted != nil {
		v.wanted.cancel()
	}
	screens := 4
	if l := v.layout(); v.selection != nil && (l.Compression != "" || l.Format == table.Parquet) {
		screens = 12 // any scattered rows cost a pass over the file
	} else if v.page == nil {
		screens = 1
	}
	p, source := v.around(h, width, screens), v.source
	rows := table.Run(p.first, p.until-p.first)
	for i, row := range rows {
		rows[i] = v.sourceRow(row)
	}
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(v.ctx)
	v.wanted = &p
	v.env.After(300*time.Millisecond, func() { p.late = true })
	pane.Go(v.env, func() ([][]string, error) {
		sorted, places := table.Ascending(rows)
		found, err := source.Cells(ctx, sorted, p.columns)
		cells := make([][]string, len(rows))
		for i, row := range found {
			cells[places[i]] = row
		}
		return cells, err
	}, func(cells [][]string, err error) {
		if ctx.Err() == nil {
			p.cells, p.err, v.page, v.wanted = cells, err, &p, nil
			v.measure()
		}
		p.cancel()
	})
}

// job is work that may read the whole table.
type job struct {
	label    string
	progress table.Progress
	began    time.Time
	cancel   func()
}

// start runs work in place of any other, and calls then unless it fails or is cancelled.
func start[T any](v *Viewer, label string, work func(context.Context, table.Source, *table.Progress) (T, error), then func(T)) {
	v.stop()
	ctx, cancel := context.WithCancel(v.ctx)
	j, source := &job{label: label, began: time.Now(), cancel: cancel}, v.source
	v.job = j
	var redraw func()
	redraw = func() {
		if ctx.Err() == nil {
			v.env.After(150*time.Millisecond, redraw)
		}
	}
	redraw()
	pane.Go(v.env, func() (T, error) { return work(ctx, source, &j.progress) }, func(result T, err error) {
		if ctx.Err() == nil {
			v.stop()
			pane.Shown(v.env, then)(result, err)
		}
	})
}

func (v *Viewer) stop() {
	if v.job != nil {
		v.job.cancel()
		v.job = nil
	}
}
