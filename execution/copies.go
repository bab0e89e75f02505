package execution

import (
	"cmp"
	"context"
	"slices"
	"time"

	"omicos/internal/op"
	"omicos/store"
)

// Forms are the files that show one figure.
type Forms struct {
	// Files begin with the artifact itself. Its PDF and SVG copies follow, once they are drawn.
	Files []Artifact `json:"files"`
	// Note says why a copy is missing, or how it differs.
	Note string `json:"note,omitempty"`
	// Drawing says that copies are still to come.
	Drawing bool `json:"drawing,omitzero"`
}

// Of returns the form of a MIME type.
func (f Forms) Of(mime string) (Artifact, bool) {
	at := slices.IndexFunc(f.Files, func(a Artifact) bool { return a.Mime == mime })
	if at < 0 {
		return Artifact{}, false
	}
	return f.Files[at], true
}

// copied is what was drawn of a figure after its cell. Its ID is the execution's, a dot, and the hash of the artifact.
type copied struct {
	store.Header
	Forms
}

var copies = store.Table[*copied]{Kind: "figure copies", Quiet: true}

// Forms lists an artifact of an execution with the other files that show the same figure.
func (s *Service) Forms(executionID string, of Artifact) (Forms, error) {
	// In this order, copies that arrive meanwhile are not missed.
	forms := Forms{Files: []Artifact{of}, Drawing: s.beingDrawn(executionID + "." + of.SHA256)}
	s.TakeInJournals()
	add := func(a Artifact) {
		if _, has := forms.Of(a.Mime); !has {
			forms.Files = append(forms.Files, a)
		}
	}
	err := s.ledger.View(func(tx store.Tx) error {
		r, err := receipts.Get(tx, executionID)
		if err != nil {
			return err
		}
		for _, a := range r.Artifacts {
			if cmp.Or(a.Of, a.ID) == cmp.Or(of.Of, of.ID) {
				add(a)
			}
		}
		if id := executionID + "." + of.SHA256; copies.Has(tx, id) {
			later, err := copies.Get(tx, id)
			if err != nil {
				return err
			}
			forms.Note, forms.Drawing = later.Note, false
			for _, a := range later.Files {
				if r.endedBefore(expiryIn(tx).Before) && !s.ledger.HasFile(a.Path) {
					forms.Note = "its PDF and SVG copies were pruned"
				} else {
					add(a)
				}
			}
		}
		return nil
	})
	return forms, err
}

// DrawnForms is Forms once no copy is still to come.
func (s *Service) DrawnForms(ctx context.Context, executionID string, of Artifact) (Forms, error) {
	for {
		forms, err := s.Forms(executionID, of)
		if err != nil || !forms.Drawing {
			return forms, err
		}
		select {
		case <-ctx.Done():
			return forms, op.Errorf(op.Busy, "the figure's PDF and SVG copies are still being drawn; try again in a moment")
		case <-time.After(100 * time.Millisecond):
		}
	}
}
