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
	"omicos/feature"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/pipeline"
)

// features lists what the host serves beside kernels and notebooks. A new feature needs only a line here.
func features(host feature.Host) []feature.Service {
	links := connections.New(host)
	return slices.Concat([]feature.Service{
		host.Approvals,
		browse.New(host),
		anndata.New(host),
		imports.New(host),
		pipeline.New(host),
		chat.New(host, links),
		links,
		skills.New(host),
		capability.New(host),
		wisp.Service{},
		cloud.Service{},
	}, studioFeatures(host), assemblyFeatures(host), whyFeatures(host), cellsFeatures(host), recordsFeatures(host), loopFeatures(host), envsFeatures(host))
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
