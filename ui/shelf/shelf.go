// Package shelf is the one list-and-detail view: a bar of sections, each a list of rows, each of
// which opens a page. A pane describes these as data, and adds its own keys with Act.
//
// Listers and Loaders run in the background, again and again while the view is on screen, so they
// must not touch a pane. All texts are shown as given and need not be safe: translate with Reader.T.
package shelf

import (
	"context"

	"omicos/internal/op"
	"omicos/ui/locale"
	"omicos/ui/pane"
)

// Reader is what background work may use.
type Reader struct {
	locale.Catalog
	Context context.Context
	Client  op.Client
}

// Get performs an operation on the host.
func Get[In, Out any](r Reader, def op.Def[In, Out], in In) (Out, error) {
	return def.Call(r.Context, r.Client, in)
}

// Fetch runs work in the background, and then calls then in the event loop.
func Fetch[T any](env *pane.Env, work func(Reader) (T, error), then func(T, error)) {
	r := Reader{env.Catalog, env.Context, env.Client}
	pane.Go(env, func() (T, error) { return work(r) }, then)
}

// Section is one tab of the bar. It has either a List or a Page.
type Section struct {
	// Title is English, and translated when shown. It also names the section.
	Title string
	List  Lister
	Page  Loader
	// Empty says how to fill the list. It runs in the event loop, so it can name keys with Env.Key.
	Empty func() string
}

// Query asks for one page of a list.
type Query struct {
	// Text is what the user searches for.
	Text string
	// Before is the Next of the page before.
	Before string
}

// Lister fetches one page of a list. One that cannot search by itself passes its rows through Matching.
type Lister func(Reader, Query) (Listing, error)

// Listing is one page of a list.
type Listing struct {
	Rows []Row
	// Next is empty on the last page.
	Next string
}

// Row is a line of a list, or a link in a page.
type Row struct {
	// Key tells it from its neighbours, so that a refresh keeps the selection. It defaults to Title.
	Key   string
	Mark  Mark
	Title string
	// Detail is a few words at the right edge, such as a state or a date.
	Detail string
	// Nested indents it under the row above.
	Nested bool
	// Value is what actions work on while it is selected.
	Value any
	// Page is what it opens.
	Page Loader
	// Go, in place of Page, runs in the event loop: it may open a dialog or show another pane.
	Go func()
}

// Loader fills a page.
type Loader func(Reader, *Page) error
