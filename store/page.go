package store

import (
	"cmp"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"omicos/internal/op"
)

const maxSearch = 200

// Query selects one page of a table.
type Query[R Record] struct {
	// Before is the Next of the page before, or empty for the newest records.
	Before string
	// Limit is PageSize when zero, and unbounded when negative.
	Limit int
	// Search is looked for, in any letter case, in what Text returns.
	Search string
	Text   func(R) []string
	// Fields names the JSON members that Text comes from, so that a match elsewhere costs no decoding.
	Fields []string
	// Has is Members that a record must hold. Unlike Keep it decodes nothing, but it also finds nested ones.
	Has []string
	// Keep, if set, filters records.
	Keep func(R) bool
}

// Page is some records, newest first.
type Page[R any] struct {
	Items []R `json:"items"`
	// Next is empty on the last page.
	Next string `json:"next,omitempty"`
	// Scanned is how many records a search covered.
	Scanned int `json:"scanned,omitzero"`
}

// Page returns the records that match, newest first.
func (t Table[R]) Page(tx Tx, query Query[R]) (Page[R], error) {
	var page Page[R]
	if utf8.RuneCountInString(query.Search) > maxSearch {
		return page, op.Errorf(op.Invalid, "a search can be at most %d characters", maxSearch)
	}
	before, err := strconv.ParseUint(cmp.Or(query.Before, "18446744073709551615"), 10, 64)
	if err != nil {
		return page, op.Errorf(op.Invalid, "%q is not a cursor; pass the next of the page before", query.Before)
	}
	search := strings.ToLower(query.Search)
	holds := func(text string) bool { return strings.Contains(strings.ToLower(text), search) }
	if order := t.bucket(tx, orderPrefix); order != nil && search != "" {
		page.Scanned = int(min(before, order.Sequence()+1)) - 1
	}
	for position, id := range t.candidates(tx, before, query.filter(), query.texts()...) {
		record, err := t.getListed(tx, id)
		if err != nil {
			return page, err
		}
		if search != "" && !slices.ContainsFunc(query.Text(record), holds) || query.Keep != nil && !query.Keep(record) {
			continue
		}
		if len(page.Items) == cmp.Or(query.Limit, PageSize) {
			page.Next, page.Scanned = strconv.FormatUint(before, 10), max(0, page.Scanned-int(before)+1)
			break
		}
		page.Items, before = append(page.Items, record), position
	}
	return page, nil
}

// filter returns the query's test of a record's stored JSON, or nil if it has none.
func (q Query[R]) filter() func([]byte) bool {
	if q.Search == "" && len(q.Has) == 0 {
		return nil
	}
	sieve := NewSieve(q.Search)
	return func(data []byte) bool {
		// JSON is full of quotes, which make poor ends for a needle.
		lacks := func(member string) bool { return needle{text: member[1:]}.in(data) < 0 }
		return sieve.passesIn(data, q.Fields) && !slices.ContainsFunc(q.Has, lacks)
	}
}

// candidates yields the position and ID of each record before a position that passes, newest first.
// texts are in the JSON of all that do.
func (t Table[R]) candidates(tx Tx, before uint64, passes func([]byte) bool, texts ...[]byte) iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		order, records := t.bucket(tx, orderPrefix), t.bucket(tx, recordsPrefix)
		if order == nil || records == nil {
			return
		}
		patience := 500 + order.Sequence()/16
		for position, id := range t.listed(tx, before, texts...) {
			before = position
			if stored := records.Get(id); passes != nil && len(stored) >= envelopeSize && !passes(stored[envelopeSize:]) {
				patience--
			} else if !yield(position, id) {
				return
			}
			if patience == 0 {
				break
			}
		}
		if patience > 0 {
			return
		}
		// Matches are rare, and reading the rest as they lie is quicker than looking each one up.
		found := map[uint64][]byte{}
		cursor := records.Cursor()
		for id, stored := cursor.First(); id != nil; id, stored = cursor.Next() {
			if len(stored) >= envelopeSize && binary.BigEndian.Uint64(stored) < before && passes(stored[envelopeSize:]) {
				found[binary.BigEndian.Uint64(stored)] = id
			}
		}
		for _, position := range slices.Backward(slices.Sorted(maps.Keys(found))) {
			if !yield(position, found[position]) {
				return
			}
		}
	}
}

// After returns up to a page of the records stored after the one with that ID,
// oldest first. An empty ID starts at the beginning.
func (t Table[R]) After(tx Tx, id string) ([]R, error) {
	order := t.bucket(tx, orderPrefix)
	if order == nil {
		return nil, nil
	}
	cursor := order.Cursor()
	position, next := cursor.First()
	if id != "" {
		stored := t.lookup(tx, recordsPrefix, []byte(id))
		if _, err := t.decode(id, stored); err != nil {
			return nil, err
		}
		cursor.Seek(stored[:8])
		position, next = cursor.Next()
	}
	var records []R
	for ; position != nil && len(records) < PageSize; position, next = cursor.Next() {
		record, err := t.getListed(tx, next)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}
