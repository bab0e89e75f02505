package table

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Order is a sort by one column: numbers, then text, then missing values. Equal rows keep their order.
type Order struct {
	Column     int
	Descending bool
}

// Query chooses and orders rows. All of its filters must hold.
type Query struct {
	Filters []Filter
	Order   *Order
}

// Selection is the outcome of a Query over a whole table.
type Selection struct {
	// Rows are the first of the Matches, as many as the limits allow.
	Rows    []int
	Matches int
}

// The limits of a Selection: its rows, and the bytes of their sort keys.
const mostSelected, mostKeyBytes = 1_000_000, 32 << 20

// matching visits one column's cell in each row that passes some filters.
func matching(ctx context.Context, source Source, filters []Filter, column int, progress *Progress, visit func(row int, cell []byte)) error {
	columns, tests := []int{column}, make([]func([]byte) bool, len(filters))
	for i, filter := range filters {
		test, err := filter.compile(source.Header().DecimalComma)
		if err != nil {
			return err
		}
		columns, tests[i] = append(columns, filter.Column), test
	}
	return readerOf(source).walk(ctx, walk{until: stop, columns: columns, progress: progress, visit: func(row int, cells [][]byte) int {
		for i, test := range tests {
			if !test(cells[i+1]) {
				return row + 1
			}
		}
		visit(row, cells[0])
		return row + 1
	}})
}

// Select reads the whole table once.
func Select(ctx context.Context, source Source, query Query, progress *Progress) (Selection, error) {
	return selectUpTo(ctx, source, query, progress, mostSelected)
}

func selectUpTo(ctx context.Context, source Source, query Query, progress *Progress, most int) (s Selection, err error) {
	if query.Order == nil {
		err = matching(ctx, source, query.Filters, append(slices.Clip(query.Filters), Filter{})[0].Column, progress, func(row int, _ []byte) {
			if s.Matches++; s.Matches <= most {
				s.Rows = append(s.Rows, row)
			}
		})
		return s, err
	}
	best := leaders{most: most, descending: query.Order.Descending, comma: source.Header().DecimalComma}
	err = matching(ctx, source, query.Filters, query.Order.Column, progress, func(row int, cell []byte) {
		s.Matches++
		best.offer(row, cell)
	})
	if err != nil {
		return s, err
	}
	best.cut()
	s.Rows = make([]int, len(best.keys))
	for i, k := range best.keys {
		s.Rows[i] = k.row
	}
	return s, nil
}

// key has text only if it is not a number.
type key struct {
	text   string
	number float64
	row    int
}

// absent is the text of a missing value's key.
const absent = "\x00"

// leaders keeps the first keys in an order, of any number that are offered.
type leaders struct {
	most              int
	descending, comma bool
	keys              []key
	bytes             int
	// last, once some have been dropped, is the key that a new one must come before.
	last *key
}

func (l *leaders) compare(a, b key) (order int) {
	switch {
	case a.text == "" && b.text == "":
		order = cmp.Compare(a.number, b.number)
	case a.text == b.text:
	case a.text == "" || b.text == absent:
		return -1
	case b.text == "" || a.text == absent:
		return 1
	default:
		order = compareNaturally(a.text, b.text)
	}
	if l.descending {
		order = -order
	}
	return cmp.Or(order, a.row-b.row)
}

func (l *leaders) keyOf(row int, cell []byte) key {
	value, isNumber := number(cell, l.comma)
	k := key{number: value, row: row}
	if !isNumber && missing(cell) {
		k.text = absent
	} else if !isNumber {
		k.text = strings.TrimSpace(string(cell))
	}
	return k
}

func (l *leaders) offer(row int, cell []byte) {
	k := l.keyOf(row, cell)
	if l.last != nil && l.compare(k, *l.last) > 0 {
		return
	}
	if len(l.keys) == l.most/10 { // growing by steps would leave several times as much garbage
		l.keys = slices.Grow(l.keys, l.most*3/2-len(l.keys)+1)
	}
	if l.keys, l.bytes = append(l.keys, k), l.bytes+len(k.text); len(l.keys) > l.most*3/2 || l.bytes > mostKeyBytes*3/2 {
		l.cut()
	}
}

func (l *leaders) cut() {
	slices.SortFunc(l.keys, l.compare)
	kept := 0
	for l.bytes = 0; kept < min(len(l.keys), l.most) && l.bytes < mostKeyBytes; kept++ {
		l.bytes += len(l.keys[kept].text)
	}
	if kept < len(l.keys) {
		clear(l.keys[kept:])
		l.keys, l.last = l.keys[:kept], new(l.keys[kept-1])
	}
}

// CompareCells orders two cells as an ascending sort does.
func CompareCells(a, b string) int {
	var l leaders
	return l.compare(l.keyOf(0, []byte(a)), l.keyOf(0, []byte(b)))
}
