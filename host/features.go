package host

import (
	"slices"

	"omicos/agent/capability"
	"omicos/agent/chat"
	"omicos/agent/connections"
	"omicos/agent/skills"
	"omicos/agent/wisp"
	"omicos/approval"
	"omicos/cloud"
	"omicos/data/anndata"
	"omicos/data/browse"
	"omicos/data/imports"
	"omicos/draft"
	"omicos/environment"
	"omicos/feature"
	"omicos/figures/assembly"
	"omicos/figures/studio"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/pipeline"
	"omicos/provenance"
	"omicos/research/artifact"
	"omicos/research/atlas"
	"omicos/research/cells"
	"omicos/research/dossier"
	"omicos/research/evidence/kinds"
	"omicos/research/loop"
	"omicos/research/memory"
	"omicos/research/method"
	"omicos/research/overview"
	"omicos/research/plan"
	"omicos/research/search"
)

// features lists what the host serves beside kernels and notebooks. A new feature needs only a line here.
func features(host feature.Host) []feature.Service {
	links, pipelines := connections.New(host), pipeline.New(host)
	return []feature.Service{
		host.Approvals,
		browse.New(host), anndata.New(host), imports.New(host),
		pipelines, pipeline.Evidence{Ledger: host.Ledger},
		chat.New(host, links), links, skills.New(host), capability.New(host), wisp.Service{},
		studio.New(host), assembly.New(host), provenance.New(host), cells.New(host),
		kinds.New(host), plan.New(host), method.New(host), memory.New(host), dossier.New(host), overview.New(host),
		loop.New(host), artifact.New(host), atlas.New(host), search.Service{Host: host, Attach: AttachIfRunning},
		environment.New(host, pipelines.RunUsing), cloud.Service{},
	}
}

// Operations returns every operation's declaration. Their handlers must not be called.
func Operations() op.Registry {
	h := new(host)
	h.assemble()
	return h.registry
}

func (h *host) assemble() {
	h.registry = op.Registry{}
	h.register(h.registry)
	h.executions.Register(h.registry)
	h.documents.Register(h.registry)
	draft.Register(h.registry, h.ledger)
	for _, service := range features(feature.Host{
		Project: h.project, Ledger: h.ledger, Executions: h.executions, Documents: h.documents,
		Approvals: approval.New(h.project, h.ledger), Registry: h.registry,
	}) {
		service.Register(h.registry)
		if worker, ok := service.(feature.Worker); ok {
			h.workers = append(h.workers, worker)
		}
	}
}

// work names all that a stop would end.
func (h *host) work() (work []string) {
	if active := h.executions.Active(); active > 0 {
		work = append(work, human.Count(active, "execution")+" running or queued")
	}
	for _, worker := range h.workers {
		work = append(work, worker.Work())
	}
	return slices.DeleteFunc(work, func(what string) bool { return what == "" })
}
