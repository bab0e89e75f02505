package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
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
	// Keep, if set, filters records.
	Keep func(R) bool
}

// Page is some records, newest first.
type Page[R any] struct {
	Items []R `json:"items"`
	// Next is empty on the last page.
	Next string `json:"next,omitempty"`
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
	order := t.bucket(tx, orderPrefix)
	if order == nil {
		return page, nil
	}
	cursor, search := order.Cursor(), strings.ToLower(query.Search)
	position, id := cursor.Seek(number(before))
	if position == nil {
		position, id = cursor.Last()
	}
	if bytes.Compare(position, number(before)) >= 0 {
		position, id = cursor.Prev()
	}
	for ; position != nil; position, id = cursor.Prev() {
		record, err := t.Get(tx, string(id))
		if err != nil {
			return page, err
		}
		if query.Keep != nil && !query.Keep(record) ||
			search != "" && !strings.Contains(strings.ToLower(strings.Join(query.Text(record), "\n")), search) {
			continue
		}
		if len(page.Items) == cmp.Or(query.Limit, PageSize) {
			page.Next = strconv.FormatUint(before, 10)
			break
		}
		page.Items, before = append(page.Items, record), binary.BigEndian.Uint64(position)
	}
	return page, nil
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
		record, err := t.Get(tx, string(next))
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}
