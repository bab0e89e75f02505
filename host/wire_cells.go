package host

import "omicos/feature"

func cellsFeatures(feature.Host) []feature.Service { return nil }
