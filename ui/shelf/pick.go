package shelf

import (
	"cmp"

	"omicos/ui/dialog"
	"omicos/ui/diff"
	"omicos/ui/pane"
)

// Pick lets the user choose a row of a list, which typing searches. empty is shown while there is none.
func Pick(env *pane.Env, title, empty string, lister Lister, picked func(Row)) {
	picker, asked := dialog.Pick(env, title, nil), 0
	var fetch func(Query, []dialog.Item)
	fetch = func(query Query, items []dialog.Item) {
		asked++
		turn := asked
		picker.More = nil
		Fetch(env, func(r Reader) (Listing, error) { return gather(r, lister, query, 0) }, func(got Listing, err error) {
			if turn != asked {
				return
			}
			if picker.Empty = empty; err != nil {
				picker.Empty = env.Explain(err)
			}
			for _, row := range got.Rows {
				items = append(items, dialog.Item{Mark: row.Mark.Paint(env.Theme) + " ", Label: row.Title, Alias: row.Key, Detail: row.Detail, Pick: func() { picked(row) }})
			}
			if picker.SetItems(items); got.Next != "" {
				picker.More = func() { fetch(Query{query.Text, got.Next}, items) }
			}
		})
	}
	picker.Search = func(text string) { fetch(Query{Text: text}, nil) }
	picker.Search("")
}

func (v *View) openRevision() {
	Pick(v.env, v.env.T("Revisions"), v.env.T("Nothing matches."), v.current.front().page.History, v.follow)
}

func (v *View) compare() {
	env, shown := v.env, v.current.front()
	Pick(env, env.T("Compare with another revision"), env.T("Nothing matches."), shown.page.History, func(row Row) {
		Compare(env, env.T("From %s to the one on screen", row.Title), row.Page, shown.load)
	})
}

// Compare shows how the text of one page becomes that of another.
func Compare(env *pane.Env, title string, from, to Loader) {
	Fetch(env, func(r Reader) ([2][]string, error) {
		before, err := read(r, from)
		after, other := read(r, to)
		return [2][]string{before.lines(), after.lines()}, cmp.Or(err, other)
	}, pane.Shown(env, func(texts [2][]string) { dialog.Page(env, title, diff.Show(env.Theme, texts[0], texts[1])) }))
}
