package dossier

import (
	"cmp"

	"omicos/feature"
	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
	"omicos/store"
)

// StateInput is the arguments of omicos_dossier_state.
type StateInput struct {
	record.Query
	Integrity bool `json:"integrity,omitzero" jsonschema:"with id, check each source against what is there now"`
}

// Integrity is how a revision's sources stand today.
type Integrity struct {
	review.Summary
	Intact  bool              `json:"intact"`
	Sources []evidence.Status `json:"sources"`
}

// ProposeInput is the arguments of omicos_dossier_propose.
type ProposeInput struct {
	Entry string `json:"entry_json" jsonschema:"{operationId, id?, revision?, title, finding, limitations, tags[], sources: [{kind, id, runId?}]}; kind is execution, pipeline-execution, pipeline-run, import, method, figure, assembly, notebook or plan"`
}

// The operations.
var (
	Kind = review.NewKind(record.NewShelf("dossier", (*Entry).text, "title", "finding", "limitations", "tags"), record.Draft, Reviewed, review.Withdrawn)

	OpSave = op.Def[Draft, *Entry]{Name: "dossier.save", Class: op.Approval}

	ToolState = op.Def[StateInput, any]{
		Name: "omicos_dossier_state", Class: op.Read, Tool: true, Toolset: review.Toolset,
		Summary: "List the dossiers (findings with pinned evidence), read one, or check whether its evidence still holds.",
	}
	ToolPropose = op.Def[ProposeInput, *Entry]{
		Name: "omicos_dossier_propose", Class: op.Approval, Tool: true, Toolset: review.Toolset,
		Summary: "Propose a finding with its limitations and 1 to 10 sources, which omicos itself captures. Only the owner reviews it.",
	}
)

// Service is the package's part of a host.
type Service struct{ *review.Desk[*Entry] }

// New returns the service.
func New(host feature.Host) *Service {
	s := &Service{&review.Desk[*Entry]{Kind: Kind, Host: host}}
	s.Allow = s.allow
	return s
}

// Register adds the package's operations and tools.
func (s *Service) Register(r op.Registry) {
	s.Serve(r)
	OpSave.Handle(r, s.save)
	ToolState.Handle(r, s.state)
	ToolPropose.Handle(r, func(call op.Call, in ProposeInput) (*Entry, error) {
		draft, err := review.Decode[Draft]("entry_json", in.Entry)
		if err != nil {
			return nil, err
		}
		return s.save(call, draft)
	})
	ToolPropose.Explain(r, func(call op.Call, in *ProposeInput) (op.Preview, error) {
		draft, err := review.Decode[Draft]("entry_json", in.Entry)
		pins, uncaptured := evidence.Capture(call, r, draft.Sources)
		proposed := &Entry{Content: draft.Content, Sources: pins}
		if err := cmp.Or(err, uncaptured, proposed.check()); err != nil {
			return op.Preview{}, err
		}
		return s.Proposal(draft.Edit, draft.Title, proposed.Parts())
	})
}

func (s *Service) save(call op.Call, in Draft) (*Entry, error) {
	pins, uncaptured := evidence.Capture(call, s.Host.Registry, in.Sources)
	return s.Propose(call, in.Edit, in, func(_ store.Tx, e *Entry) error {
		e.Content, e.Sources = in.Content, pins
		return cmp.Or(uncaptured, e.check())
	})
}

func (s *Service) allow(call op.Call, e *Entry, state string) error {
	if state != Reviewed {
		return nil
	}
	statuses, err := evidence.NewChecker(call, s.Host.Registry).Check(e.Sources)
	for _, status := range statuses {
		if status.State == evidence.Changed || status.State == evidence.Missing {
			return op.Errorf(op.Conflict, "%s; save the dossier again to capture its sources anew, and then review it", status)
		}
	}
	return err
}

func (s *Service) state(call op.Call, in StateInput) (any, error) {
	if !in.Integrity {
		page, err := s.Find(review.Query{Query: in.Query}, nil)
		return Kind.ForAgent(in.Query, page), err
	}
	e, err := s.One(in.ID, in.Revision)
	if err != nil {
		return nil, err
	}
	integrity := Integrity{Summary: Kind.Summarize(e), Intact: true}
	integrity.Sources, err = evidence.NewChecker(call, s.Host.Registry).Check(e.Sources)
	for _, status := range integrity.Sources {
		integrity.Intact = integrity.Intact && status.State == evidence.Intact
	}
	return integrity, err
}
