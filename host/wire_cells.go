package host

import (
	"omicos/feature"
	"omicos/research/atlas"
	"omicos/research/cells"
)

func cellsFeatures(h feature.Host) []feature.Service {
	return []feature.Service{cells.New(h), atlas.New(h)}
}
