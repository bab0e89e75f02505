package research

import (
	"omicos/record"
	"omicos/research/evidence"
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

func (k kind[R]) row(r shelf.Reader, entry R) shelf.Row {
	s := k.Summarize(entry)
	row := shelf.Row{Key: s.ID, Mark: shelf.MarkOf(s.State), Title: s.Title, Detail: pane.Dotted(r.Phrase(s.Detail), r.T(s.State)), Value: entry, Page: k.page(s.ID, 0)}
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
		page.Mark, page.Status = shelf.MarkOf(head.State), pane.Dotted(r.T(head.State), r.T("revision %d", head.Revision))
		if err := k.body(r, page, entry); err != nil {
			return err
		}
		page.Heading(r.T("Record"))
		page.Field(r.T("Written by"), pane.Dotted(r.Phrase(head.Author.String()), pane.When(head.CreatedAt)))
		if v := head.Review; v != nil && v.Actor != nil {
			page.Field(r.T("Decision"), pane.Dotted(r.T(v.State), r.Phrase(v.Actor.String()), pane.When(v.At)))
			page.Field(r.T("Note"), v.Note)
		}
		page.Field("ID", evidence.ShortID(head.ID))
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
				Mark: shelf.MarkOf(s.State), Title: r.T("revision %d", s.Revision), Detail: pane.Dotted(r.T(s.State), pane.When(s.UpdatedAt)), Page: k.page(id, s.Revision),
			})
		}
		listing := shelf.Matching(rows, q)
		listing.Next = page.Next
		return listing, err
	}
}
