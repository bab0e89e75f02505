package host

import "omicos/feature"

func envsFeatures(feature.Host) []feature.Service { return nil }
