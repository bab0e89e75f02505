package studio

import (
	"cmp"
	"context"
	"strings"
	"time"

	"omicos/execution"
	"omicos/feature"
	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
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
	OpExport.Handle(r, s.export)
	opWritten.Handle(r, s.recordExport)
	s.registerTools(r)
	evidence.Provide(r, evidence.Figure, s.asEvidence)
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

func (s *Service) content(call op.Call, in ContentInput) ([]byte, error) {
	figure, err := Find(s.host, in.Ref)
	if err != nil {
		return nil, err
	}
	form, _, err := s.form(call, figure, in.Mime)
	if err != nil {
		return nil, err
	}
	return s.host.Executions.ReadArtifact(form)
}

// form finds the figure's file of one type, with any note on it. It waits for a copy that is being drawn.
func (s *Service) form(ctx context.Context, figure *Figure, mime string) (execution.Artifact, string, error) {
	if mime == "" || mime == figure.Artifact.Mime {
		return figure.Artifact, "", nil
	}
	forms, err := s.host.Executions.DrawnForms(ctx, figure.Source.ExecutionID, figure.Artifact)
	form, found := forms.Of(mime)
	if err == nil && !found {
		var there []string
		for _, file := range forms.Files {
			there = append(there, file.Extension())
		}
		err = op.Errorf(op.NotFound, "the figure exists only as %s: %s", strings.Join(there, " and "),
			cmp.Or(forms.Note, "PDF and SVG copies are kept of matplotlib and R plots in notebooks, the console and pipelines"))
	}
	return form, forms.Note, err
}

func (s *Service) asEvidence(_ op.Call, source evidence.Source) (evidence.Found, error) {
	f, err := Find(s.host, Ref{ID: source.ID})
	if err != nil {
		return evidence.Found{}, err
	}
	_, damage := s.host.Executions.ReadArtifact(f.Artifact)
	source.ID = f.Ref().ID
	return evidence.Found{
		Source: source, Title: f.Name(), Executions: []string{f.Execution.ID},
		Scope: "The figure's file and, if it is saved, its revision with the caption and review.",
		Data:  map[string]any{"revision": f.Revision, "digest": f.Digest, "sha256": f.Artifact.SHA256, "intact": damage == nil},
	}, nil
}
