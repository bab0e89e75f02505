package host

import "omicos/feature"

func loopFeatures(feature.Host) []feature.Service { return nil }
