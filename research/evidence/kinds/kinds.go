// Package kinds makes executions, imports, notebooks and assemblies citable, and checks pins. The other kinds are provided where they live.
package kinds

import (
	"omicos/data/imports"
	"omicos/execution"
	"omicos/feature"
	"omicos/figures/assembly"
	"omicos/internal/op"
	"omicos/provenance"
	"omicos/research/evidence"
)

// Service is the package's part of a host.
type Service struct{ host feature.Host }

// New returns the service.
func New(host feature.Host) Service { return Service{host} }

// Register adds the kinds and the operations.
func (s Service) Register(r op.Registry) {
	evidence.Provide(r, evidence.Execution, s.execution)
	evidence.Provide(r, evidence.Import, s.imported)
	evidence.Provide(r, evidence.Notebook, s.notebook)
	evidence.Provide(r, evidence.Assembly, s.assembly)
	evidence.OpLatestRuns.Handle(r, s.latestRuns)
	evidence.OpChangedInputs.Handle(r, s.changedInputs)
	evidence.OpTrace.Handle(r, func(call op.Call, pins []evidence.Pin) ([]evidence.Traced, error) {
		return evidence.NewChecker(call, r).Trace(pins)
	})
	evidence.OpCheck.Handle(r, func(call op.Call, pins []evidence.Pin) ([]evidence.Status, error) {
		return evidence.NewChecker(call, r).Check(pins)
	})
}

func (s Service) changedInputs(call op.Call, executionIDs []string) (reasons []string, _ error) {
	checker := evidence.Shared(call, func() *provenance.Checker { return provenance.NewChecker(s.host) })
	changes, err := checker.Changes(call, executionIDs...)
	for _, change := range changes {
		verb := " is "
		if change.Status == provenance.Changed {
			verb = " has "
		}
		reasons = append(reasons, change.Path+verb+string(change.Status))
	}
	return reasons, err
}

func (s Service) execution(call op.Call, source evidence.Source) (evidence.Found, error) {
	receipt, err := s.host.Executions.Brief(source.ID)
	if op.CodeOf(err) == op.NotFound { // the ID is cut short, or of a headless run that is not taken in yet
		receipt, err = evidence.Ask(call, s.host.Registry, execution.OpGet, execution.ID{ID: source.ID})
	}
	if err != nil {
		return evidence.Found{}, err
	}
	return evidence.OfReceipt(receipt, nil)
}

func (s Service) imported(call op.Call, source evidence.Source) (evidence.Found, error) {
	receipts, err := evidence.Ask(call, s.host.Registry, imports.OpReceipts, []string{source.ID})
	if err != nil {
		return evidence.Found{}, err
	}
	r := receipts[0]
	if r.State != imports.Completed {
		return evidence.Found{}, op.Errorf(op.Invalid, "the import of %s is %s; only a completed one can be cited", r.Name, r.State)
	}
	return evidence.Found{
		Source: evidence.Source{Kind: evidence.Import, ID: r.ID}, Title: r.Target, Outcome: evidence.Succeeded,
		Scope: "the import's receipt, not the file as it is today",
		Data:  map[string]any{"target": r.Target, "url": r.URL, "bytes": r.Received, "sha256": r.SHA256, "verification": r.Verification},
	}, nil
}

func (s Service) assembly(call op.Call, source evidence.Source) (evidence.Found, error) {
	detail, err := evidence.Ask(call, s.host.Registry, assembly.OpDetail, assembly.Ref{ID: source.ID})
	if err != nil {
		return evidence.Found{}, err
	}
	a, intact := detail.Assembly, true
	found := evidence.Found{
		Source: evidence.Source{Kind: evidence.Assembly, ID: a.ID}, Title: a.Title, Scope: "the assembly's revision, with its caption, its review and the hashes of its panels",
	}
	for _, panel := range detail.Integrity.Sources {
		if intact = intact && panel.State != assembly.Unavailable; panel.Execution != "" {
			found.Executions = append(found.Executions, panel.Execution)
		}
	}
	found.Data = map[string]any{"revision": a.Revision, "digest": a.Digest, "intact": intact}
	return found, nil
}
