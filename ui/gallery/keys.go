package gallery

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/trail"
)

// figureScope is what can be done with the figure that is selected or open.
func (p *Pane) figureScope() keys.Scope {
	on := func(id, label string, run func(tile)) keys.Action {
		return keys.Do(id, label, func() { run(p.figure()) }).Unless(func() string { return p.env.Because(p.figure().ref.ID == "", "There is no figure.") })
	}
	return keys.Scope{Name: "gallery-figure", Title: "A figure", Within: "app", Actions: []keys.Action{
		on("open", "Open it, with the code that drew it", func(t tile) { p.open(t.ref) }).On("enter").Hinted("open").
			Unless(func() string { return p.env.Because(p.reading || p.figure().ref.ID == "", "There is no figure.") }),
		on("caption", "Save it with a title and a caption", p.withDetail(p.caption)).As(keys.Save),
		on("review", "Approve it, ask for changes or withdraw it", p.withDetail(p.review)).As(keys.Review).
			Unless(func() string { return p.env.Because(!p.figure().saved(), "Only a saved figure can be reviewed.") }),
		on("export", "Export it with its provenance", p.withDetail(p.export)).As(keys.Export),
		trail.Why(p.env, func() string { return p.figure().execution }),
		shelf.Cite(p.env, func() shelf.Evidence {
			return shelf.Evidence{Kind: "figure", ID: p.figure().ref.ID, Title: p.figure().title}
		}),
	}}
}

func (p *Pane) pageScope() keys.Scope {
	return keys.Scope{Name: "gallery-page", Title: "A figure's page", Within: "app", Actions: []keys.Action{
		keys.Back.Do("Go back to the gallery", p.closePage),
		keys.Compare.Do("Put it beside another revision", p.compareRevisions).
			Unless(func() string { return p.env.Because(!p.figure().saved(), "Only a saved figure has revisions.") }),
	}}
}

func (g *grid) scope() keys.Scope {
	moves := keys.Moves(func(by int) { g.move(by * g.columns) }, func(by int) { g.move(by * g.rows * g.columns) }, func(edge int) {
		g.move(edge * len(g.tiles))
		g.toEnd = edge > 0 && g.next != ""
	})
	none := func() string { return g.env.Because(len(g.tiles) == 0, "There is no figure.") }
	return keys.Scope{Name: "gallery", Title: "The gallery", Within: "app", Actions: append([]keys.Action{
		keys.Do("all", "Drop the marks, the search and the filter", func() { g.marked = nil; g.ask("", "") }, "esc").Hinted("all").
			Unless(func() string { return g.env.Because(g.text+g.filter == "" && len(g.marked) == 0, "All are shown.") }),
		keys.Compare.Do("Put two figures side by side", func() { both := g.chosen(2); compare(g.env, both[0].ref, both[1].ref) }).
			Unless(func() string { return g.env.Because(len(g.chosen(2)) != 2, "Mark one figure, and select another.") }),
		keys.Do("mark", "Mark it, or take its mark off", g.toggleMark, "space").Hinted("mark").Unless(none),
		keys.Search.Do("Search the code, titles and captions", func() { g.searching = g.env.NewField(g.text, "") }),
		keys.Filter.Do("Show only one origin, or one state of review", func() {
			g.ask(g.text, append(g.filters, "")[slices.Index(g.filters, g.filter)+1])
		}),
		keys.Do("assemble", "Arrange the marked figures as the panels of one", g.assemble, "A").Hinted("assemble").Unless(none),
		keys.Figure.Do("Show the figure in full", func() { g.withDetail(g.view)(g.selected()) }).Hinted("").Unless(none),
		keys.Do("left", "Previous figure", func() { g.move(-1) }, "left", "h"),
		keys.Do("right", "Next figure", func() { g.move(1) }, "right", "l"),
	}, moves...)}
}

func (g *grid) searchScope() keys.Scope {
	return keys.Scope{Name: "gallery-search", Title: "Searching the gallery", Within: "app", Eager: true, Actions: []keys.Action{
		keys.Do("keep", "Go to what was found", func() { g.searching = nil }, "enter", "down").Hinted("done"),
		keys.Do("clear", "Show the whole list again", func() { g.searching = nil; g.ask("", g.filter) }, "esc").Hinted("cancel"),
	}}
}

// Focus implements pane.View.
func (g *grid) Focus() pane.Focus {
	if g.searching == nil {
		return pane.Focus{Scopes: g.Commands()}
	}
	return pane.Focus{Scopes: []keys.Scope{g.searchScope()}, Type: func(msg tea.Msg) bool {
		used := g.env.Type(g.searching, msg).Handled
		g.ask(g.searching.Text(), g.filter)
		return used
	}}
}

// Commands serves pane.CommandsOf.
func (g *grid) Commands() []keys.Scope { return []keys.Scope{g.figureScope(), g.scope()} }
