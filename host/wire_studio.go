package host

import "omicos/feature"

func studioFeatures(feature.Host) []feature.Service { return nil }
