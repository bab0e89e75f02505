package table

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
)

// reader passes through a table's rows without making strings of them.
type reader interface {
	header() Header
	walk(context.Context, walk) error
	// columnsAtOnce is how many columns one walk should take, as each may need memory of its own.
	columnsAtOnce() int
}

// stop is a row past the end of any table.
const stop = math.MaxInt

// walk is one pass over some rows, from first up to until.
type walk struct {
	first, until int
	columns      []int
	// visit borrows a row's cells, and returns the later row that it wants next.
	visit func(row int, cells [][]byte) int
	// sieve, if set, may be asked whether a line of text is worth splitting.
	sieve    func(line []byte) bool
	progress *Progress
}

// among limits a walk to some ascending rows, whatever its visit returns.
func among(rows []int, w walk) walk {
	if len(rows) == 0 {
		return walk{}
	}
	visit := w.visit
	w.first, w.until, w.sieve = rows[0], stop, nil
	w.visit = func(row int, cells [][]byte) int {
		visit(row, cells)
		if rows = rows[1:]; len(rows) == 0 {
			return stop
		}
		return rows[0]
	}
	return w
}

// Progress is the row that some work has reached. It may be nil.
type Progress struct{ row atomic.Int64 }

// Row may be called while the work goes on.
func (p *Progress) Row() int { return int(p.row.Load()) }

func (p *Progress) reach(row int) {
	if p != nil && row%64 == 0 {
		p.row.Store(int64(row))
	}
}

func readerOf(source Source) reader {
	if file, ok := source.(*File); ok {
		return file
	}
	return paged{source}
}

// paged walks any Source.
type paged struct{ Source }

func (p paged) header() Header     { return p.Header() }
func (p paged) columnsAtOnce() int { return 1000 }

func (p paged) walk(ctx context.Context, w walk) error {
	const pageCells = 50_000
	columns := slices.Compact(slices.Sorted(slices.Values(w.columns)))
	cells, until := make([][]byte, len(w.columns)), min(w.until, p.Header().Rows)
	for row := w.first; row < until; {
		first := row
		page, err := p.Cells(ctx, Run(first, min(until-first, max(1, pageCells/max(len(columns), 1)))), columns)
		if err != nil || len(page) == 0 {
			return err
		}
		for row-first < len(page) {
			for i, column := range w.columns {
				at, _ := slices.BinarySearch(columns, column)
				cells[i] = append(cells[i][:0], page[row-first][at]...)
			}
			w.progress.reach(row)
			row = w.visit(row, cells)
		}
	}
	return ctx.Err()
}

// End is a row to give Reach, for it to count them all.
const End = stop - 1

// Reach reads up to a row, which makes the source's Header exact if the table ends before that.
func Reach(ctx context.Context, source Source, row int, progress *Progress) error {
	if !source.Header().Estimated {
		return nil
	}
	return readerOf(source).walk(ctx, walk{first: row, until: stop, progress: progress, visit: func(int, [][]byte) int { return stop }})
}
