package pipelines

import (
	"slices"

	"omicos/pipeline"
	"omicos/ui/draw"
	"omicos/ui/pane"
)

// runView is the selected run, with a row for each step and for the samples of the fan-out that is unfolded.
type runView struct {
	pipeline.Run
	// watched is the ID that is asked for, which Run has once the answer is in.
	watched string
	stop    func()

	list draw.List
	rows []row
	// placed is the row that was selected for the user. The selection moves along with the run until they move it.
	placed   int
	unfolded string
	samples  []pipeline.Sample
	refresh  refresher
	log      log
}

// row is a step, or one of its samples in a step's clothes.
type row struct {
	pipeline.StepStatus
	sample bool
}

func (v *runView) selected() (r row) {
	if len(v.rows) > 0 {
		r = v.rows[v.list.Index]
	}
	return r
}

// followSelectedRun watches the selected run. Any change also brings the list up to date.
func (p *Pane) followSelectedRun() {
	v, id := &p.run, p.runs.selected()
	if v.stop != nil && id == v.watched {
		return
	}
	if v.stop != nil {
		v.stop()
	}
	v.Run, v.watched, v.unfolded, v.samples, v.rows, v.placed, v.list.Index = pipeline.Run{}, id, "", nil, nil, 0, 0
	in, first := pipeline.WatchInput{RunID: id}, p.runs.loaded
	v.stop = pane.Watch(p.env, pipeline.OpWatch, func() pipeline.WatchInput { return in }, func(watched pipeline.Watched, err error) {
		if in.Seen = watched.Version; err != nil {
			return
		}
		if !first { // moving through the list changes nothing in it
			p.loadRuns()
		}
		if first = false; watched.Run != nil {
			p.showRun(*watched.Run)
		}
	})
}

func (p *Pane) showRun(run pipeline.Run) {
	v := &p.run
	if run.ID != v.watched || run.Revision < v.Revision {
		return
	}
	v.Run = run
	if at := slices.IndexFunc(p.runs.items, func(other pipeline.RunSummary) bool { return other.ID == run.ID }); at >= 0 {
		p.runs.items[at].State = run.State
	}
	v.arrange()
	p.loadSamples()
}

func (v *runView) arrange() {
	before, following := v.selected(), v.list.Index == v.placed && v.unfolded == ""
	v.rows = v.rows[:0]
	for _, step := range v.Steps {
		if v.rows = append(v.rows, row{StepStatus: step}); step.ID != v.unfolded {
			continue
		}
		for _, s := range v.samples {
			v.rows = append(v.rows, row{pipeline.StepStatus{
				ID: step.ID, Title: s.Name, State: s.State, Note: s.Note, StartedAt: s.StartedAt, EndedAt: s.EndedAt, PeakBytes: s.PeakBytes, ExecutionID: s.ExecutionID,
			}, true})
		}
	}
	v.list.Index = slices.IndexFunc(v.rows, func(r row) bool { return r.ID == before.ID && r.sample == before.sample && r.Title == before.Title })
	if following {
		// At a gate, what the last step found is what there is to judge.
		if v.placed = min(v.NextStep, len(v.Steps)-1); v.State == pipeline.Waiting {
			v.placed = max(v.NextStep-1, 0)
		}
		v.list.Index = v.placed
	}
	v.list.SetCount(len(v.rows))
}

func (p *Pane) loadSamples() {
	v := &p.run
	if v.unfolded == "" {
		return
	}
	v.refresh.request(p.env, func(done func()) {
		in := pipeline.SamplesInput{RunID: v.ID, Step: v.unfolded}
		pane.Call(p.env, pipeline.OpSamples, in, func(samples []pipeline.Sample, err error) {
			if done(); err == nil && in == (pipeline.SamplesInput{RunID: v.ID, Step: v.unfolded}) {
				v.samples = samples
				v.arrange()
			}
		})
	})
}

func (p *Pane) toggleSamples() {
	v, step := &p.run, p.run.selected().ID
	v.list.Index = slices.IndexFunc(v.rows, func(r row) bool { return r.ID == step })
	if v.samples, v.placed = nil, -1; v.unfolded == step {
		step = ""
	}
	v.unfolded = step
	v.arrange()
	p.loadSamples()
}

// nextFailure is the position of the first failed row after the selection, or else before it, or -1.
func (v *runView) nextFailure() int {
	failed := func(r row) bool { return r.State == pipeline.Failed || r.State == pipeline.Interrupted }
	after := min(v.list.Index+1, len(v.rows))
	if at := slices.IndexFunc(v.rows[after:], failed); at >= 0 {
		return after + at
	}
	return slices.IndexFunc(v.rows, failed)
}

// nextTitle names the step that the run has come to.
func (v *runView) nextTitle() string {
	return v.Steps[min(v.NextStep, len(v.Steps)-1)].Title
}
