package atlas

import (
	"fmt"
	"strings"

	"omicos/internal/op"
)

// Parts words the lists that have items.
func Parts(lists ...List) (parts []op.Part) {
	for _, list := range lists {
		if len(list.Items) > 0 {
			parts = append(parts, op.Part{Label: list.Title, Text: "- " + strings.Join(list.Items, "\n- ")})
		}
	}
	return parts
}

// Parts is all of a package as text for a person.
func (p Package) Parts() []op.Part {
	var evidence, coverage []string
	for _, e := range p.Manifest.Evidence {
		evidence = append(evidence, e.String())
	}
	for _, c := range p.Manifest.Coverage {
		coverage = append(coverage, c.String())
	}
	parts := Parts(append(p.Manifest.Handoff.Lists(), List{"Evidence", evidence}, List{"Searches", coverage})...)
	for _, artifact := range p.Artifacts {
		parts = append(parts, op.Part{Label: artifact.Path, Text: artifact.Content})
	}
	return parts
}

func (c Claim) String() string {
	return fmt.Sprintf("%s (%s: %s %s, %s)", c.Claim, c.Relation, c.SourceID, c.ObjectID, c.Origin)
}

func (s Search) String() string {
	return strings.TrimSpace(fmt.Sprintf("%q in %s: %s. %s", s.Query, s.SourceID, s.Status, s.Limitations))
}
