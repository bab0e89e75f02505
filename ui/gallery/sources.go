package gallery

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"omicos/execution"
	"omicos/figures/studio"
	"omicos/record"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// source is where a grid's tiles come from.
type source struct {
	title   string
	list    func(shelf.Reader, query) (listing, error)
	filters []string
	empty   func(*grid) string
}

func capturedFigures() source {
	filters := []string{string(execution.FromCell), string(execution.FromAgent), string(execution.FromRun), string(execution.FromPipeline)}
	return source{"All figures", listCaptured, filters, func(g *grid) string {
		return g.env.T("No figure yet. Each one that a cell, an agent, omicos run or a pipeline shows is kept here.")
	}}
}

func savedFigures() source {
	return source{"Saved figures", listSaved, []string{record.Draft, studio.Approved, studio.ChangesRequested, studio.Withdrawn}, func(g *grid) string {
		return g.env.T("No figure is saved yet. Select one under All figures, and press %s to give it a title and a caption.", g.env.Key(g.figureScope(), "caption"))
	}}
}

// worded gives a filter or a review's state for people.
func worded(translate func(string, ...any) string, value string) string {
	switch value {
	case string(execution.FromCell):
		return translate("from cells")
	case string(execution.FromAgent):
		return translate("from agents")
	case string(execution.FromRun):
		return translate("from omicos run")
	case string(execution.FromPipeline):
		return translate("from pipelines")
	}
	return translate(strings.ReplaceAll(value, "-", " "))
}

func listCaptured(r shelf.Reader, q query) (found listing, err error) {
	page, err := shelf.Get(r, studio.OpCaptures, execution.CaptureQuery{Query: q.text, Origin: execution.Origin(q.filter), Before: q.before})
	saved := savedOf(r, page.Items)
	for _, c := range page.Items {
		if f := saved[c.ID]; f != nil {
			found.tiles = append(found.tiles, tileOf(r, f))
			continue
		}
		place := path.Base(strings.TrimPrefix(c.Kernel, "run "))
		if c.Count > 0 {
			place += fmt.Sprintf(" [%d]", c.Count)
		}
		t := tile{ref: studio.Ref{ID: c.ID}, title: c.Gist(), detail: pane.Lately(c.At) + " " + place, execution: c.ExecutionID}
		if c.State != execution.Succeeded {
			t.mark = shelf.Bad
		}
		found.tiles = append(found.tiles, t)
	}
	found.next = page.Next
	return found, err
}

// savedOf finds, by a capture's ID, the newest figure that was saved from it. Without an answer, each is shown as it was captured.
func savedOf(r shelf.Reader, captures []*execution.Capture) map[string]*studio.Figure {
	saved := map[string]*studio.Figure{}
	for query := (record.Query{}); ; {
		page, _ := shelf.Get(r, studio.OpList, query)
		for _, f := range page.Items {
			saved[f.Source.Name()] = cmp.Or(saved[f.Source.Name()], f)
		}
		mayFollow := func(c *execution.Capture) bool { // none is saved before it is drawn
			return saved[c.ID] == nil && c.At.Before(page.Items[len(page.Items)-1].CreatedAt)
		}
		if query.Before = page.Next; page.Next == "" || !slices.ContainsFunc(captures, mayFollow) {
			return saved
		}
	}
}

func listSaved(r shelf.Reader, q query) (found listing, err error) {
	page, err := shelf.Get(r, studio.OpList, record.Query{Query: q.text, Before: q.before})
	for _, f := range page.Items {
		if q.filter == "" || f.Review.State == q.filter {
			found.tiles = append(found.tiles, tileOf(r, f))
		}
	}
	found.next = page.Next
	return found, err
}

func tileOf(r shelf.Reader, f *studio.Figure) tile {
	return tile{f.Ref(), shelf.MarkOf(f.Review.State), f.Name(), pane.Lately(f.UpdatedAt) + " " + worded(r.T, f.Review.State), f.Execution.ID}
}

// revisionsOf lists a saved figure's history, with the tile of each revision as its Value.
func revisionsOf(id string) shelf.Lister {
	return func(r shelf.Reader, q shelf.Query) (shelf.Listing, error) {
		page, err := shelf.Get(r, studio.OpList, record.Query{ID: id, History: true, Before: q.Before})
		var rows []shelf.Row
		for _, f := range page.Items {
			rows = append(rows, shelf.Row{
				Mark: shelf.MarkOf(f.Review.State), Title: r.T("Revision %d", f.Revision) + ": " + f.Title,
				Detail: worded(r.T, f.Review.State) + " · " + pane.When(f.UpdatedAt), Value: tileOf(r, f), Page: pageOf(f.Ref()),
			})
		}
		return shelf.Listing{Rows: shelf.Matching(rows, q).Rows, Next: page.Next}, err
	}
}
