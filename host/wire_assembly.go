package host

import "omicos/feature"

func assemblyFeatures(feature.Host) []feature.Service { return nil }
