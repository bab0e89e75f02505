package host

import (
	"omicos/feature"
	"omicos/figures/assembly"
)

func assemblyFeatures(host feature.Host) []feature.Service {
	return []feature.Service{assembly.New(host)}
}
