package gallery

import (
	"slices"
	"time"

	"omicos/figures/studio"
	"omicos/ui/editor"
	"omicos/ui/shelf"
)

// tile is one figure of a grid.
type tile struct {
	ref           studio.Ref
	mark          shelf.Mark
	title, detail string
	execution     string
}

func (t tile) saved() bool { return t.ref.Revision > 0 }

// listing is some tiles, and the cursor of the rest.
type listing struct {
	tiles []tile
	next  string
}

// query asks for a page of tiles.
type query struct{ text, filter, before string }

// grid is a section of thumbnails. It fetches pages as the selection nears their end, and images only for the tiles on screen.
type grid struct {
	*Pane
	source
	listing
	query
	searching *editor.Editor

	index, top, columns, rows int
	marked                    []tile
	thumbnails                map[studio.Ref]*thumbnail

	// wanted is how many tiles to have, if there are so many. toEnd keeps the selection on the last while they come.
	wanted                   int
	toEnd                    bool
	fresh, fetching, arrived bool
	// turn grows with each change that makes a fetch under way pointless.
	turn    int
	problem string
}

// restart fetches afresh, after the query or a figure has changed.
func (g *grid) restart() {
	g.turn++
	g.wanted, g.fresh, g.arrived = g.index+1, false, false
}

func (g *grid) ask(text, filter string) {
	if text != g.text || filter != g.filter {
		g.text, g.filter, g.index, g.toEnd = text, filter, 0, false
		g.restart()
	}
}

// keep fetches the newest page every few seconds, and the next one when it is needed.
func (g *grid) keep() {
	const gap, share = 2 * time.Second, 20
	more := g.arrived && g.next != "" && g.problem == "" && (g.toEnd || g.index+2*g.columns*g.rows >= len(g.tiles))
	if g.fetching || g.fresh && !more {
		return
	}
	asked, list, least, turn, began := g.query, g.list, 1, g.turn, time.Now()
	if more {
		asked.before = g.next
	} else if !g.arrived {
		least = max(1, g.wanted)
	}
	g.fetching, g.fresh = true, g.fresh || !more
	shelf.Fetch(g.env, func(r shelf.Reader) (all listing, err error) {
		for {
			page, err := list(r, asked)
			if all, asked.before = (listing{append(all.tiles, page.tiles...), page.next}), page.next; err != nil || page.next == "" || len(all.tiles) >= least {
				return all, err
			}
		}
	}, func(got listing, err error) {
		if g.fetching = false; turn != g.turn {
			return
		}
		if g.problem = ""; err != nil {
			g.problem = err.Error()
		} else if more {
			g.set(listing{append(g.tiles, got.tiles...), got.next})
		} else {
			g.set(g.withOlder(got))
		}
		if g.arrived = true; !more {
			g.env.After(max(gap, share*time.Since(began)), func() { g.fresh = g.fresh && turn != g.turn })
		}
	})
}

func position(tiles []tile, id string) int {
	return slices.IndexFunc(tiles, func(t tile) bool { return t.ref.ID == id })
}

// withOlder joins the newest page to the older tiles that are here already.
func (g *grid) withOlder(newest listing) listing {
	if g.arrived && newest.next != "" {
		if at := position(g.tiles, newest.tiles[len(newest.tiles)-1].ref.ID); at >= 0 {
			return listing{append(newest.tiles, g.tiles[at+1:]...), g.next}
		}
	}
	return newest
}

// set keeps the selection on its figure.
func (g *grid) set(to listing) {
	if at := position(to.tiles, g.selected().ref.ID); at >= 0 && g.arrived {
		g.index = at
	}
	if g.listing = to; g.toEnd {
		g.index = len(to.tiles)
	}
	g.index, g.toEnd = max(0, min(g.index, len(to.tiles)-1)), g.toEnd && to.next != ""
}

func (g *grid) selected() tile {
	if g.index >= len(g.tiles) {
		return tile{}
	}
	return g.tiles[g.index]
}

func (g *grid) move(by int) { g.index, g.toEnd = max(0, min(g.index+by, len(g.tiles)-1)), false }

func (g *grid) toggleMark() {
	if at := position(g.marked, g.selected().ref.ID); at >= 0 {
		g.marked = slices.Delete(g.marked, at, at+1)
	} else {
		g.marked = append(g.marked, g.selected())
	}
}

// chosen are the marked tiles in the order of their marking, and then the selected one if they are fewer than least.
func (g *grid) chosen(least int) []tile {
	if now := g.selected(); len(g.marked) < least && now.ref.ID != "" && position(g.marked, now.ref.ID) < 0 {
		return append(slices.Clone(g.marked), now)
	}
	return g.marked
}
