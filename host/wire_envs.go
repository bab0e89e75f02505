package host

import (
	"omicos/environment"
	"omicos/feature"
)

func envsFeatures(host feature.Host) []feature.Service {
	return []feature.Service{environment.New(host)}
}
