package host

import (
	"omicos/feature"
	"omicos/figures/studio"
)

func studioFeatures(host feature.Host) []feature.Service { return []feature.Service{studio.New(host)} }
