package table

import (
	"context"
	"slices"
	"strings"
)

// Place is a cell. Within a Selection, its row counts the selected ones.
type Place struct{ Row, Column int }

// Search is a look for the next row that holds some text, ignoring case unless the text has a capital letter.
type Search struct {
	Text string
	// From is the first row to look at. The search goes on around the end.
	From      int
	Backwards bool
	// Within, if set, has the rows to look at, in their order.
	Within *Selection
}

// Find gives the first matching cell of the nearest row that has one, or nil.
func Find(ctx context.Context, source Source, s Search, progress *Progress) (*Place, error) {
	f := finder{Search: s, reader: readerOf(source), progress: progress, holds: containing(s.Text)}
	if !s.Backwards {
		if found, err := f.scan(ctx, s.From, stop); found != nil || err != nil {
			return found, err
		}
		return f.scan(ctx, 0, s.From)
	}
	if found, err := f.scan(ctx, 0, s.From+1); found != nil || err != nil {
		return found, err
	}
	if err := Reach(ctx, source, End, progress); err != nil {
		return nil, err
	}
	return f.scan(ctx, s.From+1, stop)
}

type finder struct {
	Search
	reader   reader
	progress *Progress
	holds    func([]byte) bool
}

// scan looks through some rows in ever larger parts, so that a near match is found at once.
func (f finder) scan(ctx context.Context, first, until int) (*Place, error) {
	for size := 1024; ; size = min(8*size, 1<<40) {
		if h := f.reader.header(); f.Within != nil {
			until = min(until, len(f.Within.Rows))
		} else if !h.Estimated {
			until = min(until, h.Rows)
		}
		if first >= until {
			return nil, nil
		}
		from, to := first, until
		if f.Backwards {
			from = max(first, until-size)
			until = from
		} else {
			to = first + min(size, until-first)
			first = to
		}
		if found, err := f.part(ctx, from, to); found != nil || err != nil {
			return found, err
		}
	}
}

func (f finder) part(ctx context.Context, first, until int) (best *Place, err error) {
	var rows, places []int
	if f.Within != nil {
		rows, places = Ascending(f.Within.Rows[first:until])
	}
	width := len(f.reader.header().Columns)
	for columns := range slices.Chunk(Run(0, width), f.reader.columnsAtOnce()) {
		w := walk{first: first, until: until, columns: columns, progress: f.progress, visit: func(row int, cells [][]byte) int {
			column, place := slices.IndexFunc(cells, f.holds), row
			if column < 0 {
				return row + 1
			}
			if f.Within != nil {
				at, _ := slices.BinarySearch(rows, row)
				place = first + places[at]
			}
			if best == nil || place != best.Row && place > best.Row == f.Backwards {
				best = &Place{place, columns[column]}
			}
			if f.Backwards {
				return row + 1
			}
			return stop
		}}
		if f.Within != nil {
			w = among(rows, w)
		} else if !strings.Contains(f.Text, `"`) { // a line has its quotes escaped
			w.sieve = f.holds
		}
		if err := f.reader.walk(ctx, w); err != nil {
			return nil, err
		}
	}
	if len(f.reader.header().Columns) > width { // a longer row came up
		return f.part(ctx, first, until)
	}
	return best, nil
}

// Ascending sorts a copy of some rows, and tells where each of them was.
func Ascending(rows []int) (sorted, places []int) {
	sorted, places = make([]int, len(rows)), Run(0, len(rows))
	slices.SortFunc(places, func(a, b int) int { return rows[a] - rows[b] })
	for i, place := range places {
		sorted[i] = rows[place]
	}
	return sorted, places
}
