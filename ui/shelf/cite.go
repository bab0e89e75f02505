package shelf

import (
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Evidence is something that the research record can cite.
type Evidence struct {
	// Kind is execution, pipeline-execution, pipeline-run, import, figure, assembly, notebook, method or plan.
	Kind, ID string
	// RunID is the run of a pipeline-execution.
	RunID string
	// Title is how the user knows it.
	Title string
}

// citer is the Research pane.
type citer interface{ Cite(Evidence) }

// Cite is the key that cites what is selected in a finding, a plan's step or a dossier.
// selected returns no Evidence while there is nothing to cite.
func Cite(e *pane.Env, selected func() Evidence) keys.Action {
	return keys.Cite.Do(keys.Cite.Label, func() { pane.Find[citer](e).Cite(selected()) }).
		Unless(func() string { return e.Because(selected().ID == "", "Only what has finished can be cited.") })
}
