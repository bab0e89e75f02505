package host

import (
	"omicos/feature"
	"omicos/research/artifact"
	"omicos/research/loop"
)

func loopFeatures(host feature.Host) []feature.Service {
	return []feature.Service{loop.New(host), artifact.New(host)}
}
