package host

import (
	"errors"

	"omicos/feature"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/pipeline"
	"omicos/research/dossier"
	"omicos/research/evidence/kinds"
	"omicos/research/memory"
	"omicos/research/method"
	"omicos/research/overview"
	"omicos/research/plan"
	"omicos/research/search"
)

func recordsFeatures(host feature.Host) []feature.Service {
	return []feature.Service{
		kinds.New(host), pipeline.Evidence{Ledger: host.Ledger}, plan.New(host), method.New(host), memory.New(host), dossier.New(host),
		overview.New(host), search.Service{Host: host, Attach: AttachIfRunning},
	}
}

// AttachIfRunning is Attach that asks nothing on the terminal, and returns nil if there is no host.
func AttachIfRunning(p project.Project, caller op.Caller) (*rpc.Client, error) {
	client, err := dialer{project: p, caller: caller}.attach()
	if errors.Is(err, ErrNotRunning) {
		return nil, nil
	}
	return client, err
}
