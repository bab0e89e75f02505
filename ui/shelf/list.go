package shelf

import (
	"github.com/charmbracelet/x/ansi"

	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// list is the rows of one section.
type list struct {
	feed
	draw.List
	Listing
	search string
	// wanted is the key of a row to select once it arrives.
	wanted string
	// least is how many rows to fetch, if there are so many.
	least int
}

func (l *list) selected() Row {
	if len(l.Rows) == 0 {
		return Row{}
	}
	return l.Rows[l.Index]
}

func (l *list) setSearch(text string) {
	if text != l.search {
		l.search, l.least, l.Index = text, 0, 0
		l.expire()
	}
}

// gather fetches pages until it has more than some rows, or all.
func gather(r Reader, lister Lister, query Query, moreThan int) (all Listing, err error) {
	for {
		page, err := lister(r, query)
		all.Rows, all.Next, query.Before = append(all.Rows, page.Rows...), page.Next, page.Next
		if err != nil || page.Next == "" || len(all.Rows) > moreThan {
			return all, err
		}
	}
}

// keep fetches the rows afresh when that is due, and the next page when the selection nears the end.
func (l *list) keep(env *pane.Env, lister Lister) {
	const near = 10
	if l.due(env) {
		query, least := Query{Text: l.search}, l.least
		refetch(env, &l.feed, func(r Reader) (Listing, error) { return gather(r, lister, query, max(least-1, 2*near)) }, l.set)
	} else if !l.fetching && l.problem == "" && l.Next != "" && l.Index+near >= len(l.Rows) {
		query := Query{l.search, l.Next}
		refetch(env, &l.feed, func(r Reader) (Listing, error) { return gather(r, lister, query, 0) }, func(more Listing) {
			l.set(Listing{append(l.Rows, more.Rows...), more.Next})
			l.least = len(l.Rows)
		})
	}
}

func (l *list) set(listing Listing) {
	for _, key := range []string{l.selected().key(), l.wanted} {
		if at := find(listing.Rows, key); at >= 0 && key != "" {
			l.Index = at
		}
	}
	l.Listing, l.wanted = listing, ""
	l.SetCount(len(l.Rows))
}

func drawRow(env *pane.Env, row Row, asLink bool, width int) string {
	room := max(width/3, width-4-ansi.StringWidth(row.Title))
	detail := ""
	if row.Detail != "" {
		detail = env.Paint(theme.Aside, render.Plain(row.Detail, room))
	}
	mark, pen := row.Mark.Paint(env.Theme), theme.Pen("")
	if asLink {
		if pen = env.Theme.Pen(theme.Link); row.Mark == None {
			mark = env.Paint(theme.Aside, "→")
		}
	}
	if row.Nested {
		mark = "  " + mark
	}
	return draw.Spread(mark+" "+pen.Paint(render.Plain(row.Title, width)), detail, width)
}
