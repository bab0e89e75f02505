package ui

import (
	"omicos/ui/draw"
	"omicos/ui/locale"
)

// Capabilities is what the workbench shows of the capability document.
type Capabilities struct {
	Version  string
	Protocol int
	Features []Feature
}

// Feature is one capability.
type Feature struct{ ID, State, Description string }

func (c Capabilities) lines(catalog locale.Catalog) []string {
	lines := []string{catalog.T("omicos %s, protocol %d", c.Version, c.Protocol), ""}
	for _, feature := range c.Features {
		lines = append(lines, draw.Pad(feature.ID, 26)+draw.Pad(catalog.Phrase(feature.State), 13)+catalog.Phrase(feature.Description))
	}
	return lines
}
