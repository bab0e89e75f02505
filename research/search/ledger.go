package search

import (
	"strings"
	"unicode/utf8"

	"omicos/execution"
	"omicos/figures/studio"
	"omicos/internal/human"
	"omicos/record"
	"omicos/research/dossier"
	"omicos/research/memory"
	"omicos/research/method"
	"omicos/research/plan"
	"omicos/research/review"
	"omicos/store"
)

// scan is a search of one project. From has a cursor, perhaps empty, for each kind that is wanted.
type scan struct {
	Query   string            `json:"query"`
	Private bool              `json:"private,omitzero"`
	Limit   int               `json:"limit"`
	From    map[string]string `json:"from"`
}

// findings is by kind.
type findings map[string]store.Page[Hit]

func (s scan) ledger(tx store.Tx) (found findings, err error) {
	found = findings{}
	for kind, before := range s.From {
		switch kind {
		case dossier.Kind.Kind:
			found[kind], err = records(tx, s, dossier.Kind, nil)
		case plan.Kind.Kind:
			found[kind], err = records(tx, s, plan.Kind, nil)
		case method.Kind.Kind:
			found[kind], err = records(tx, s, method.Kind, nil)
		case memory.Kind.Kind:
			found[kind], err = records(tx, s, memory.Kind, func(e *memory.Entry) bool { return s.Private || !e.Private() })
		case Figure:
			figures := studio.Figures
			figures.Text, figures.Fields = func(f *studio.Figure) []string { return []string{f.Title, f.Caption} }, []string{"title", "caption"}
			found[kind], err = shelf(tx, s, figures, nil, func(f *studio.Figure) Hit {
				return Hit{ID: f.ID, Revision: f.Revision, State: f.Review.State, Digest: f.Digest}
			})
		case Execution:
			found[kind], err = s.history(tx, before)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func records[R review.Entry](tx store.Tx, s scan, kind review.Kind[R], keep func(R) bool) (store.Page[Hit], error) {
	return shelf(tx, s, kind.Shelf, keep, func(r R) Hit {
		head := r.Head()
		hit := Hit{ID: head.ID, Revision: head.Revision, State: head.State, Digest: head.Digest}
		if e, is := any(r).(*memory.Entry); is {
			hit.Scope = e.Scope
		}
		return hit
	})
}

// shelf searches records whose text begins with their title.
func shelf[R record.Record](tx store.Tx, s scan, kind record.Shelf[R], keep func(R) bool, identify func(R) Hit) (store.Page[Hit], error) {
	page, err := kind.Page(tx, store.Query[R]{Before: s.From[kind.Kind], Limit: s.Limit, Search: s.Query, Text: kind.Text, Fields: kind.Fields, Keep: keep})
	hits := store.Page[Hit]{Next: page.Next, Scanned: page.Scanned}
	for _, r := range page.Items {
		hit, text := identify(r), kind.Text(r)
		// The title is shown anyway, so a match elsewhere says more.
		hit.Title, hit.Preview = text[0], s.preview(append(text[1:], text[0])...)
		hits.Items = append(hits.Items, hit)
	}
	return hits, err
}

func (s scan) history(tx store.Tx, before string) (store.Page[Hit], error) {
	page, err := execution.Search(tx, s.Query, before, s.Limit)
	hits := store.Page[Hit]{Next: page.Next, Scanned: page.Scanned}
	for _, r := range page.Items {
		hits.Items = append(hits.Items, Hit{
			ID: r.ID, Revision: r.Revision, Title: human.CodeHeadline(r.Code, 80), Preview: s.preview(r.Code, r.Output, r.Error), State: string(r.State), Digest: r.Digest,
		})
	}
	return hits, err
}

// preview is the first match in some texts with what is around it, or is empty if there is none.
func (s scan) preview(texts ...string) string {
	const before, after = 24, 160
	for _, text := range texts {
		lower := strings.ToLower(text)
		if at := strings.Index(lower, strings.ToLower(s.Query)); at >= 0 {
			runes, start := []rune(text), utf8.RuneCountInString(lower[:at])
			from, to := max(0, start-before), min(len(runes), start+utf8.RuneCountInString(s.Query)+after)
			if from < before/2 {
				from = 0 // an ellipsis would save too little
			}
			shown := strings.Join(strings.Fields(human.Text(string(runes[from:to]))), " ")
			return strings.Repeat("…", min(from, 1)) + shown + strings.Repeat("…", min(len(runes)-to, 1))
		}
	}
	return ""
}
