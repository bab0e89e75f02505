package pipelines

import "omicos/ui/shelf"

// evidence is the selected step, or from the list of runs the whole run.
func (p *Pane) evidence() (e shelf.Evidence) {
	switch step := p.run.selected(); {
	case !p.inSteps && !p.run.State.Active():
		e = shelf.Evidence{Kind: "pipeline-run", ID: p.run.ID, Title: p.run.Title}
	case p.inSteps && step.ExecutionID != "" && !step.State.Active():
		e = shelf.Evidence{Kind: "pipeline-execution", ID: step.ExecutionID, RunID: p.run.ID, Title: p.run.Title + ": " + step.Title}
	}
	return e
}

// ShowRun goes to a run's steps.
func (p *Pane) ShowRun(id string) { p.openRun(id) }
