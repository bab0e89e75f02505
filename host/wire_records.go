package host

import "omicos/feature"

func recordsFeatures(feature.Host) []feature.Service { return nil }
