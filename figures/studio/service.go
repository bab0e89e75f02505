package studio

import (
	"time"

	"omicos/execution"
	"omicos/feature"
	"omicos/internal/op"
	"omicos/record"
	"omicos/store"
)

// The operations of the Figures pane and of omicos figure.
var (
	OpCaptures = op.Def[execution.CaptureQuery, store.Page[*execution.Capture]]{Name: "figure.captures", Class: op.Read}
	OpList     = op.Def[record.Query, store.Page[*Figure]]{Name: "figure.list", Class: op.Read}
	OpDetail   = op.Def[Ref, Detail]{Name: "figure.detail", Class: op.Read}
	// OpContent fails with op.Damaged if the file is missing or has changed.
	OpContent = op.Def[ContentInput, []byte]{Name: "figure.content", Class: op.Read}
	OpSave    = op.Def[SaveInput, *Figure]{Name: "figure.save", Class: op.OwnerOnly}
	OpReview  = op.Def[record.Decision, *Figure]{Name: "figure.review", Class: op.HumanOnly}
)

// Detail is a figure, and what is known of it now.
type Detail struct {
	Figure *Figure `json:"figure"`
	execution.Forms
	// Problem says that the figure's own file is missing or has changed.
	Problem string `json:"problem,omitempty"`
	// Latest is the figure's newest revision.
	Latest int `json:"latestRevision,omitzero"`
	// Kernel, By and At are from the receipt.
	Kernel string    `json:"kernel"`
	By     op.Actor  `json:"ranBy,omitzero"`
	At     time.Time `json:"ranAt"`
}

// ContentInput asks for the bytes of one of a figure's forms, or with no Mime of its artifact.
type ContentInput struct {
	Ref
	Mime string `json:"mime,omitempty"`
}

// Service is the Studio in a host.
type Service struct{ host feature.Host }

// New returns the service.
func New(host feature.Host) *Service { return &Service{host} }

// Register implements feature.Service.
func (s *Service) Register(r op.Registry) {
	OpCaptures.Handle(r, func(_ op.Call, in execution.CaptureQuery) (store.Page[*execution.Capture], error) {
		return s.host.Executions.Captures(in)
	})
	OpList.Handle(r, func(_ op.Call, in record.Query) (store.Page[*Figure], error) {
		return Figures.Read(s.host.Ledger, in, nil)
	})
	OpDetail.Handle(r, func(_ op.Call, ref Ref) (Detail, error) { return s.detail(ref) })
	OpContent.Handle(r, s.content)
	OpSave.Handle(r, s.save)
	OpReview.Handle(r, s.review)
	s.registerTools(r)
}

func (s *Service) detail(ref Ref) (d Detail, err error) {
	if d.Figure, err = Find(s.host, ref); err != nil {
		return d, err
	}
	if d.Forms, err = d.Figure.Forms(s.host); err != nil {
		return d, err
	}
	if _, err := s.host.Executions.ReadArtifact(d.Figure.Artifact); err != nil {
		d.Problem = err.Error()
	}
	if d.Figure.Revision > 0 {
		latest, err := Find(s.host, Ref{ID: d.Figure.ID})
		if err != nil {
			return d, err
		}
		d.Latest = latest.Revision
	}
	receipt, err := s.host.Executions.Brief(d.Figure.Execution.ID)
	d.Kernel, d.By, d.At = receipt.Kernel, receipt.By, receipt.EndedAt
	return d, err
}

func (s *Service) content(_ op.Call, in ContentInput) ([]byte, error) {
	figure, err := Find(s.host, in.Ref)
	if err != nil {
		return nil, err
	}
	if in.Mime == "" {
		return s.host.Executions.ReadArtifact(figure.Artifact)
	}
	forms, err := figure.Forms(s.host)
	if err != nil {
		return nil, err
	}
	form, found := forms.Of(in.Mime)
	if !found {
		return nil, op.Errorf(op.NotFound, "the figure has no copy as %s", in.Mime)
	}
	return s.host.Executions.ReadArtifact(form)
}
