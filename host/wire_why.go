package host

import (
	"omicos/feature"
	"omicos/provenance"
)

func whyFeatures(host feature.Host) []feature.Service { return []feature.Service{provenance.New(host)} }
