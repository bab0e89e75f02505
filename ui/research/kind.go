package research

import (
	"strings"

	"omicos/record"
	"omicos/research/review"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// kind shows and changes one kind of reviewed record.
type kind[R review.Entry] struct {
	review.Kind[R]
	p *Pane
	// body fills a record's page, above its review.
	body func(shelf.Reader, *shelf.Page, R) error
}

// markOf gives the sign of any state in the research record.
func markOf(state string) shelf.Mark {
	switch state {
	case "draft", "proposed", "needs-work", "awaiting_review":
		return shelf.Waiting
	case "approved", "published", "confirmed", "reviewed", "completed", "intact", "succeeded", "reused", "identical", "unchanged", "supported", "concluded":
		return shelf.Good
	case "testing", "running", "active":
		return shelf.Active
	case "stale", "changed":
		return shelf.Stale
	case "rejected", "blocked", "missing", "failed", "different", "refuted":
		return shelf.Bad
	case "withdrawn", "superseded", "skipped", "abandoned", "canceled", "inconclusive":
		return shelf.Retired
	}
	return shelf.Open
}

// dotted joins the texts that are not empty.
func dotted(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, " · ")
}

func (k kind[R]) row(r shelf.Reader, entry R) shelf.Row {
	s := k.Summarize(entry)
	row := shelf.Row{Key: s.ID, Mark: markOf(s.State), Title: s.Title, Detail: dotted(s.Detail, r.T(s.State)), Value: entry, Page: k.page(s.ID, 0)}
	if k.p.staleness.flagged(s.ID) {
		row.Mark = shelf.Stale
	}
	return row
}

func (k kind[R]) list(r shelf.Reader, q shelf.Query) (shelf.Listing, error) {
	return k.inState("")(r, q)
}

func (k kind[R]) inState(state string) shelf.Lister {
	return func(r shelf.Reader, q shelf.Query) (listing shelf.Listing, err error) {
		page, err := shelf.Get(r, k.OpRead, review.Query{Query: record.Query{Query: q.Text, Before: q.Before}, State: state})
		for _, entry := range page.Items {
			listing.Rows = append(listing.Rows, k.row(r, entry))
		}
		listing.Next = page.Next
		return listing, err
	}
}

// one reads a revision, or with zero the latest.
func (k kind[R]) one(r shelf.Reader, id string, revision int) (entry R, _ error) {
	page, err := shelf.Get(r, k.OpRead, review.Query{Query: record.Query{ID: id, Revision: revision}})
	if err != nil {
		return entry, err
	}
	return page.Items[0], nil
}

func (k kind[R]) page(id string, revision int) shelf.Loader {
	return func(r shelf.Reader, page *shelf.Page) error {
		entry, err := k.one(r, id, revision)
		if err != nil {
			return err
		}
		head := entry.Head()
		page.Title, _ = entry.Heading()
		page.Value, page.History = entry, k.history(head.ID)
		page.Mark, page.Status = markOf(head.State), dotted(r.T(head.State), r.T("revision %d", head.Revision))
		if err := k.body(r, page, entry); err != nil {
			return err
		}
		page.Heading(r.T("Record"))
		page.Field(r.T("Written by"), dotted(head.Author.String(), pane.When(head.CreatedAt)))
		if v := head.Review; v != nil && v.Actor != nil {
			page.Field(r.T("Decision"), dotted(r.T(v.State), v.Actor.String(), pane.When(v.At)))
			page.Field(r.T("Note"), v.Note)
		}
		page.Field("ID", head.ID)
		return nil
	}
}

func (k kind[R]) history(id string) shelf.Lister {
	return func(r shelf.Reader, q shelf.Query) (shelf.Listing, error) {
		page, err := shelf.Get(r, k.OpRead, review.Query{Query: record.Query{ID: id, History: true, Before: q.Before}})
		var rows []shelf.Row
		for _, entry := range page.Items {
			s := k.Summarize(entry)
			rows = append(rows, shelf.Row{
				Mark: markOf(s.State), Title: r.T("revision %d", s.Revision), Detail: dotted(r.T(s.State), pane.When(s.UpdatedAt)), Page: k.page(id, s.Revision),
			})
		}
		listing := shelf.Matching(rows, q)
		listing.Next = page.Next
		return listing, err
	}
}
