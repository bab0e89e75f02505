package host

import "omicos/feature"

func whyFeatures(feature.Host) []feature.Service { return nil }
