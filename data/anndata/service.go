// Package anndata describes and plots AnnData: files through a Python process of their own,
// and variables as executions in their kernel. Both use the Python package omicos_anndata.
package anndata

import (
	"context"
	"sync"

	"omicos/feature"
	"omicos/internal/op"
)

// The workbench's operations. Those on files fail with op.Denied if they would need OpTrust.
var (
	OpSummary  = op.Def[Part, Summary]{Name: "anndata.summary", Class: op.OwnerOnly}
	OpCells    = op.Def[CellsInput, [][]string]{Name: "anndata.cells", Class: op.OwnerOnly}
	OpFeatures = op.Def[FeaturesInput, []string]{Name: "anndata.features", Class: op.OwnerOnly}
	OpPlotFile = op.Def[PlotInput, Figure]{Name: "anndata.plotFile", Class: op.OwnerOnly}
	// OpTrust lets reads use the interpreter and setup line that the project names now, until the host ends.
	OpTrust = op.Def[op.None, op.None]{Name: "anndata.trust", Class: op.HumanOnly}

	OpAudit    = op.Def[Variable, Audited]{Name: "anndata.audit", Class: op.Approval}
	OpPlotLive = op.Def[LivePlotInput, Figure]{Name: "anndata.plotLive", Class: op.Approval}
)

// Service is the package's part of a host.
type Service struct {
	host    feature.Host
	helpers Helpers
	// trusted has a key for each interpreter and setup line that the owner has allowed.
	trusted sync.Map
}

// New returns the service.
func New(host feature.Host) *Service { return &Service{host: host} }

// Register adds the package's operations and tools.
func (s *Service) Register(r op.Registry) {
	OpSummary.Handle(r, reading(s, Reader.Summary))
	OpCells.Handle(r, reading(s, Reader.Cells))
	OpFeatures.Handle(r, reading(s, Reader.Features))
	OpPlotFile.Handle(r, reading(s, Reader.Plot))
	OpTrust.Handle(r, func(call op.Call, _ op.None) (op.None, error) {
		s.trusted.Store(trustKey(call), true)
		return op.None{}, nil
	})
	OpAudit.Handle(r, s.audit)
	OpPlotLive.Handle(r, s.plotLive)
	s.registerTools(r)
}

func trustKey(call op.Call) [2]string { return [2]string{call.Kernels.Python.Path, call.Kernels.Setup} }

func reading[In, Out any](s *Service, read func(Reader, context.Context, In) (Out, error)) func(op.Call, In) (Out, error) {
	return func(call op.Call, in In) (out Out, err error) {
		python, err := s.python(call)
		if err != nil {
			return out, err
		}
		return read(Reader{python, &s.helpers}, call, in)
	}
}

func (s *Service) python(call op.Call) (Python, error) {
	if _, trusted := s.trusted.Load(trustKey(call)); trusted {
		return ProjectPython(call.Kernels, call.Env, s.host.Project.Root), nil
	}
	var running []string
	for _, status := range s.host.Executions.Kernels(call.Caller).Kernels {
		running = append(running, status.Executable)
	}
	return OwnPython(call.Kernels, call.Env, running...)
}
