package research

import (
	"path/filepath"
	"strings"
	"sync/atomic"

	"omicos/research/evidence"
	"omicos/research/search"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// Search shows what holds a text, in this project or in all. Without one, the user is to type it.
func (p *Pane) Search(text string, everywhere bool) {
	p.everywhere.Store(everywhere)
	p.view.Search(searchSection, text)
}

func (p *Pane) searchActions() []keys.Action {
	toggle := func(id, label, key string, flag *atomic.Bool, hintOff, hintOn string) keys.Action {
		action := keys.Do(id, label, func() {
			flag.Store(!flag.Load())
			p.view.Show(searchSection, "")
		}, key).Hinted(hintOff)
		if flag.Load() {
			action.Hint = hintOn
		}
		return p.only(searchSection, action)
	}
	return []keys.Action{
		toggle("everywhere", "Search all projects, or only this one", "A", &p.everywhere, "all projects", "this project"),
		toggle("private", "Search private notes too, or not", ".", &p.private, "private too", "not private"),
		p.only(overviewSection, keys.Do("search", "Search records, notebooks and history", func() { p.Search("", false) }).As(keys.Search)),
	}
}

func (p *Pane) listHits(r shelf.Reader, q shelf.Query) (listing shelf.Listing, _ error) {
	if strings.TrimSpace(q.Text) == "" {
		return listing, nil
	}
	found, err := shelf.Get(r, search.OpSearch, search.Input{Query: q.Text, All: p.everywhere.Load(), Private: p.private.Load(), Cursor: q.Before})
	for _, hit := range found.Hits {
		row := shelf.Row{Key: hit.Workspace + hit.Kind + hit.ID + hit.Cell, Title: hit.Title, Detail: r.Word(hit.Kind), Page: p.hitPage(hit)}
		if hit.State != "" {
			row.Mark = shelf.MarkOf(hit.State)
		}
		if hit.Workspace != p.env.Root {
			row.Detail = pane.Dotted(filepath.Base(hit.Workspace), row.Detail)
		}
		listing.Rows = append(listing.Rows, row)
	}
	for _, problem := range found.Unavailable {
		listing.Rows = append(listing.Rows, shelf.Row{Mark: shelf.Bad, Title: problem})
	}
	listing.Next = found.Next
	return listing, err
}

func (p *Pane) hitPage(hit search.Hit) shelf.Loader {
	if hit.Workspace == p.env.Root {
		switch hit.Kind {
		case "plan", "method", "memory", "dossier", "execution", "figure":
			return p.sourcePage(evidence.Source{Kind: evidence.Kind(hit.Kind), ID: hit.ID})
		case "artifact":
			return p.artifactPage(hit.ID, nil)
		case "experiment":
			return p.experimentPage(hit.ID)
		case "hypothesis":
			return p.hypothesisPage(hit.ID)
		}
	}
	return func(r shelf.Reader, page *shelf.Page) error {
		page.Title = hit.Title
		page.Text(hit.Preview)
		if hit.Workspace != p.env.Root {
			page.Link(shelf.Row{Title: r.T("Switch to its project"), Detail: hit.Workspace, Go: func() { p.SwitchProject(hit.Workspace) }})
		} else if hit.Kind == "notebook" {
			page.Link(p.notebookRow(r, hit.ID))
		}
		return nil
	}
}
