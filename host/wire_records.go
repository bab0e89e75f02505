package host

import (
	"omicos/feature"
	"omicos/research/dossier"
	"omicos/research/memory"
	"omicos/research/method"
	"omicos/research/overview"
	"omicos/research/plan"
)

func recordsFeatures(host feature.Host) []feature.Service {
	return []feature.Service{plan.New(host), method.New(host), memory.New(host), dossier.New(host), overview.New(host)}
}
