package studio

import (
	"cmp"
	"slices"

	"omicos/internal/op"
	"omicos/record"
	"omicos/store"
)

// Limits, in characters or entries.
const (
	maxTitle     = 200
	maxCaption   = 20_000
	maxNote      = 10_000
	maxDeclared  = 100
	maxReference = 2_000
)

// SaveInput makes a figure, or replaces the words of one. An edit without a Source keeps the one it has.
type SaveInput struct {
	record.Edit
	Words
	Source Source `json:"source,omitzero"`
}

func (w Words) check() error {
	err := cmp.Or(record.CheckText("a figure's title", w.Title, 1, maxTitle), record.CheckText("a caption", w.Caption, 0, maxCaption))
	if max(len(w.Methods), len(w.DataReferences)) > maxDeclared {
		return op.Errorf(op.Invalid, "a figure can declare at most %d methods and %d data references", maxDeclared, maxDeclared)
	}
	for _, declared := range slices.Concat(w.Methods, w.DataReferences) {
		err = cmp.Or(err, record.CheckText("a method or data reference", declared, 1, maxReference))
	}
	return err
}

// drafted is the figure that a save would store, but for its Meta.
func (s *Service) drafted(in SaveInput) (figure *Figure, err error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	if in.ID != "" && in.Source == (Source{}) {
		figure, err = Find(s.host, Ref{in.ID, in.Revision})
	} else {
		figure, err = fromSource(s.host, in.Source)
	}
	if err == nil {
		figure.Words, figure.Review = in.Words, record.Review{State: record.Draft}
	}
	return figure, err
}

func (s *Service) save(call op.Call, in SaveInput) (*Figure, error) {
	draft, err := s.drafted(in)
	if err != nil {
		return nil, err
	}
	_, damage := s.host.Executions.ReadArtifact(draft.Artifact)
	return Figures.Save(call, s.host.Ledger, in.Edit, in, func(_ store.Tx, f *Figure) error {
		// The words of a figure whose file is lost can still be corrected.
		if damage != nil && f.Source != draft.Source {
			return damage
		}
		draft.Meta = f.Meta
		*f = *draft
		return nil
	})
}

func (s *Service) review(call op.Call, in record.Decision) (*Figure, error) {
	seen, err := Find(s.host, Ref{ID: in.ID})
	if err != nil {
		return nil, err
	}
	if seen.Revision == 0 {
		return nil, op.Errorf(op.Invalid, "only a saved figure can be reviewed; give this one a title first, with omicos figure save")
	}
	_, damage := s.host.Executions.ReadArtifact(seen.Artifact)
	return Figures.Change(call, s.host.Ledger, in.Edit, in, func(_ store.Tx, f *Figure) (err error) {
		if f.Revision != seen.Revision {
			return store.StaleRevision(Figures.Kind, seen.Revision, f.Revision)
		}
		if f.Review, err = in.Review(call, f, maxNote, Approved, ChangesRequested, Withdrawn); err == nil && in.State == Approved {
			return damage
		}
		return err
	})
}

// Edited is the save that would keep the figure as it is, for an editor to change.
func (f *Figure) Edited(operationID string) SaveInput {
	return SaveInput{record.Edit{OperationID: operationID, ID: f.ID, Revision: f.Revision}, f.Words, f.Source}
}
