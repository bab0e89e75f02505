package shelf

import (
	"math"

	tea "charm.land/bubbletea/v2"

	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/viewer"
)

// Act declares an action on what is Selected, which is offered while that is a T that passes every test.
// Several can share a key. v may be nil where keys are only listed.
func Act[T any](v *View, id, label string, run func(T), tests ...func(T) bool) keys.Action {
	action := keys.Do(id, label, func() {
		if value, found := Selected[T](v); found {
			run(value)
		}
	})
	return action.Unless(func() string {
		value, applies := Selected[T](v)
		for _, test := range tests {
			applies = applies && test(value)
		}
		return v.env.Because(!applies, "Not on this row.")
	})
}

// Scopes lists the keys of any shelf.
func Scopes() []keys.Scope { return []keys.Scope{new(View).scope(), new(View).searchScope()} }

// Focus implements pane.View.
func (v *View) Focus() pane.Focus { return v.FocusWith() }

// FocusWith is Focus with a pane's own keys, which come first.
func (v *View) FocusWith(own ...keys.Scope) pane.Focus {
	if v.searching == nil {
		return pane.Focus{Scopes: append(own, v.scope())}
	}
	return pane.Focus{Scopes: []keys.Scope{v.searchScope()}, Type: func(msg tea.Msg) bool {
		used := v.env.Type(v.searching, msg).Handled
		v.current.list.setSearch(v.searching.Text())
		return used
	}}
}

func (v *View) searchScope() keys.Scope {
	return keys.Scope{Name: "shelf-search", Title: "Searching a list of records", Within: "app", Eager: true, Actions: []keys.Action{
		keys.Do("keep", "Go to what was found", func() { v.searching = nil }, "enter", "down").Hinted("done"),
		keys.Do("clear", "Show the whole list again", v.clearSearch, "esc").Hinted("cancel"),
	}}
}

func (v *View) clearSearch() {
	v.searching = nil
	v.current.list.setSearch("")
}

func (v *View) scope() keys.Scope {
	only := func(applies func(*tab) bool) func() string {
		return func() string { return v.env.Because(!applies(v.current), "Not on this row.") }
	}
	several := only(func(*tab) bool { return len(v.tabs) > 1 })
	revised := only(func(t *tab) bool { return t.front() != nil && t.front().page.History != nil })
	return keys.Scope{Name: "shelf", Title: "Lists of records and their pages", Within: "app", Actions: append([]keys.Action{
		keys.Do("open", "Open it, or follow the link", v.enter, "enter").Hinted("open").Unless(only(func(t *tab) bool { return t.selected().leads() })),
		keys.Back.Do("Go back", func() { v.current.back() }).Unless(only((*tab).canGoBack)),
		keys.Do("all", "Show the whole list again", v.clearSearch, "esc").Hinted("all").Unless(only(func(t *tab) bool { return t.list.search != "" })),
		keys.Do("next", "Next section", func() { v.turn(1) }, "tab", "right", "l").Hinted("section").Unless(several),
		keys.Do("previous", "Previous section", func() { v.turn(-1) }, "shift+tab", "left", "h").Unless(several),
		keys.Search.Do("Search this list", func() {
			v.current.leave()
			v.searching = v.env.NewField(v.current.list.search, "")
		}).Unless(only(func(t *tab) bool { return t.List != nil })),
		keys.Figure.Do("Show the figure in full", func() { viewer.Open(v.env, v.current.front().shown) }).
			Unless(only(func(t *tab) bool { return t.front() != nil && len(t.front().shown) > 0 })),
		keys.History.Do("Open an earlier revision", v.openRevision).Unless(revised),
		keys.Compare.Do("Compare with another revision", v.compare).Hinted("").Unless(revised),
	}, v.moves()...)}
}

func (v *View) moves() []keys.Action {
	move := func(inList func(*list), inPage func(*sheet)) {
		if t := v.current; t.reading() {
			inPage(t.front())
		} else {
			inList(&t.list)
			t.preview(v.env)
		}
	}
	step := func(by int) { move(func(l *list) { l.Move(by) }, func(s *sheet) { s.step(by) }) }
	page := func(by int) { move(func(l *list) { l.Page(by) }, func(s *sheet) { s.scroll(by * max(1, s.height-1)) }) }
	return keys.Moves(step, page, func(direction int) { page(direction * math.MaxInt16) })
}
