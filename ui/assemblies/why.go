package assemblies

import (
	"cmp"
	"strconv"

	"omicos/figures/assembly"
	"omicos/provenance"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/trail"
)

// why shows the trail of each panel. A source that is no longer what was placed has only its problem.
func why(env *pane.Env, title string, panels []assembly.Panel) {
	trail.OpenParts(env, title, func(r shelf.Reader) (parts []trail.Part, _ error) {
		for i, panel := range panels {
			source, err := shelf.Get(r, assembly.OpPicture, assembly.PictureInput{Origin: panel.Origin})
			part := trail.Part{Heading: cmp.Or(panel.Label, strconv.Itoa(i+1)) + "  " + cmp.Or(source.Title, panel.File, panel.FigureID), Problem: source.Problem}
			if err == nil {
				part.Trail, err = trail.Of(r, provenance.Question{Path: source.File, Execution: source.Execution})
			}
			if err != nil {
				part.Problem = err.Error()
			}
			parts = append(parts, part)
		}
		return parts, nil
	})
}
