package record

import (
	"strconv"

	"omicos/internal/op"
	"omicos/store"
)

// Query is the arguments that every tool which reads a shelf begins with.
type Query struct {
	ID       string `json:"id,omitempty" jsonschema:"one record; without it, a page of them, newest first"`
	Revision int    `json:"revision,omitzero" jsonschema:"with id, an earlier revision"`
	History  bool   `json:"history,omitzero" jsonschema:"with id, a page of its revisions, newest first"`
	Query    string `json:"query,omitempty" jsonschema:"text to find"`
	Before   string `json:"before,omitempty" jsonschema:"the next of the page before"`
}

// Single reports whether the query asks for one record, not for a page.
func (q Query) Single() bool { return q.ID != "" && !q.History }

// Read answers a query; a single record is a page of one. visible, if set, hides records as if they were not there.
// has narrows a list, as store.Query's does.
func (s Shelf[R]) Read(ledger *store.Store, query Query, visible func(R) bool, has ...string) (page store.Page[R], err error) {
	err = ledger.View(func(tx store.Tx) (err error) {
		if query.ID == "" {
			page, err = s.Page(tx, store.Query[R]{Before: query.Before, Search: query.Query, Text: s.Text, Fields: s.Fields, Has: has, Keep: visible})
			return err
		}
		latest, err := s.Get(tx, s.Expand(tx, query.ID))
		if err != nil {
			return err
		}
		newest, count := latest.meta().Revision, 1
		if query.History {
			count = store.PageSize
			if before, err := strconv.Atoi(query.Before); err == nil {
				newest = min(newest, before-1)
			} else if query.Before != "" {
				return op.Errorf(op.Invalid, "%q is not a cursor; pass the next of the page before", query.Before)
			}
			if newest > count {
				page.Next = strconv.Itoa(newest - count + 1)
			}
		} else if query.Revision > 0 {
			newest = query.Revision
		}
		for revision := newest; revision > max(0, newest-count); revision-- {
			r, err := s.GetRevision(tx, latest.meta().ID, revision)
			if err != nil {
				return err
			}
			if visible == nil || visible(latest) && visible(r) {
				page.Items = append(page.Items, r)
			}
		}
		if len(page.Items) == 0 && query.Before == "" {
			return op.Errorf(op.NotFound, "there is no %s %q", s.Kind, query.ID)
		}
		return nil
	})
	return page, err
}
