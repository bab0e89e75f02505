package pipelines

import (
	"cmp"
	"slices"

	"omicos/internal/human"
	"omicos/pipeline"
	"omicos/ui/dialog"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/trail"
	"omicos/ui/viewer"
)

func (p *Pane) runScope() keys.Scope {
	v := &p.run
	none := func() string { return p.env.Because(v.ID == "", "Select a run first.") }
	scroll := func(rows int) func() { return func() { v.log.back += rows } }
	recoverHint := "recover"
	if v.State == pipeline.Waiting {
		recoverHint = ""
	}
	return keys.Scope{Name: "pipeline-run", Title: "A pipeline's run", Within: "pipelines", Actions: []keys.Action{
		keys.Review.Do("Continue or reject at the gate", p.askGate).
			Unless(func() string { return p.env.Because(v.State != pipeline.Waiting, "The run is not at a gate.") }),
		keys.Run.Do("Run the pipeline again", p.runAgain).
			Unless(func() string { return cmp.Or(none(), p.env.Because(v.State.Active(), "The run has not ended.")) }),
		keys.Do("recover", "Recover the run from a checkpoint or from its start", func() { p.askRecovery(nil) }, "c").Hinted(recoverHint).Unless(p.notRecoverable),
		keys.Do("samples", "Show or hide the step's samples", p.toggleSamples, "enter", "space").Hinted("samples").Unless(func() string {
			return p.env.Because(!p.inSteps || v.selected().Samples == nil && !v.selected().sample, "Select a step that has samples.")
		}),
		keys.Figure.Do("View the step's figures", func() { viewer.Open(p.env, v.log.outputs.Figures()) }).
			Unless(func() string { return p.env.Because(v.log.outputs.Figures() == nil, "The step drew no figure.") }),
		keys.Do("pager", "Show all of the step's output", func() { pageLog(p.env, v.selected().Title, v.selected().ExecutionID, nil) }, "p").Hinted("output").
			Unless(func() string { return p.env.Because(v.selected().ExecutionID == "", "It has not run.") }),
		keys.Stop.Do("Stop the run", p.askCancel).
			Unless(func() string { return p.env.Because(!v.State.Active(), "The run has ended.") }),
		shelf.Cite(p.env, p.evidence),
		trail.Why(p.env, func() (id string) {
			if step := v.selected(); !step.State.Active() {
				id = step.ExecutionID
			}
			return id
		}).Hinted(map[bool]string{true: keys.Why.Word}[p.inSteps]),
		keys.Do("failure", "Go to the next failed step or sample", func() { p.inSteps, v.list.Index = true, v.nextFailure() }, "E").
			Unless(func() string { return p.env.Because(v.nextFailure() < 0, "Nothing here has failed.") }),
		keys.Do("output-up", "Scroll the output up", scroll(3), "shift+up", "K"),
		keys.Do("output-down", "Scroll the output down", scroll(-3), "shift+down", "J"),
		keys.History.Do("List the run's attempts", func() { p.pickHistory("attempts", p.env.T("Attempts")) }).Hinted("").Unless(none),
		keys.Do("checkpoints", "List the run's checkpoints", func() { p.pickHistory("checkpoints", p.env.T("Checkpoints")) }, "C").Unless(none),
		keys.Do("recoveries", "List the run's recoveries", func() { p.pickHistory("recoveries", p.env.T("Recoveries")) }, "V").Unless(none),
		keys.Do("journal", "Show the run's journal", p.pageJournal, "L").Unless(none),
		keys.Do("definition", "Show the definition that the run uses", func() { p.pageDefinition(v.DefinitionID) }, "v").Unless(none),
		keys.Export.Do("Export the run", p.askExport).Hinted("").Unless(none),
	}}
}

// control is an answer about the run as it is on screen now, however long the question stays open.
func (p *Pane) control(action pipeline.Action) func() {
	in := pipeline.ControlInput{RunID: p.run.ID, Revision: p.run.Revision, Action: action}
	return func() { pane.Ask(p.env, pipeline.ToolControl, in, p.showRun) }
}

func (p *Pane) askGate() {
	env, id := p.env, p.run.DefinitionID
	dialog.Choose(env, env.T("Gate"), env.T("The next step is %s. Continuing opens this gate only.", p.run.nextTitle()),
		dialog.Option{Key: "c", Label: env.T("Continue"), Run: p.control(pipeline.Continue)},
		dialog.Option{Key: "r", Label: env.T("Reject, and end the run"), Run: p.control(pipeline.Reject)},
		dialog.Option{Key: "v", Label: env.T("Read the code first"), Run: func() { p.pageDefinition(id) }})
}

func (p *Pane) askCancel() {
	env := p.env
	dialog.Confirm(env, env.T("Stop the run?"), env.T("Running code is stopped and Slurm jobs are cancelled. Steps that have finished keep their results."), env.T("Stop the run"), p.control(pipeline.Cancel))
}

func (p *Pane) notRecoverable() string {
	return p.env.Because(!recoverable(p.run.State), "Only a run that has stopped, or waits at a gate, can be recovered.")
}

// askRecovery guides a recovery, from a chosen checkpoint or else the latest that can be used.
func (p *Pane) askRecovery(chosen *pipeline.Checkpoint) {
	env := p.env
	pane.Ask(env, pipeline.OpRun, pipeline.ID{ID: p.run.ID}, func(run pipeline.RunView) {
		checkpoints := run.Checkpoints
		if chosen != nil {
			checkpoints = append(checkpoints, *chosen)
		}
		var options []form.Option
		for _, checkpoint := range slices.Backward(checkpoints) {
			if checkpoint.StepIndex < run.NextStep && !slices.ContainsFunc(options, func(o form.Option) bool { return o.Value == checkpoint.AttemptID }) {
				options = append(options, form.Option{Value: checkpoint.AttemptID, Label: env.T("after %s (%s)", checkpoint.Step, pane.Lately(checkpoint.At))})
			}
		}
		options = append(options, form.Option{Label: env.T("the first step")})
		from := form.Choice(env.T("Go on from"), options[0].Value, options...).Help(env.T("The run's own code and inputs are used, and every gate ahead asks again."))
		reviewed := form.Toggle(env.T("I have checked"), false).Help(env.T("Steps that run again repeat whatever else they did, such as appending to a file or sending data."))
		differences := environmentDifferences(run)
		accept := form.Toggle(env.T("Accept the changes"), false).When(func() bool { return differences != nil })
		f := form.Open(env, env.T("Recover %s", run.Title), env.T("recover"), []*form.Field{from, reviewed, accept}, func(f *form.Form) {
			if !reviewed.On() {
				f.Refuse(reviewed, env.T("Look at what the stopped run left behind, then turn this on."))
				return
			}
			in := pipeline.ControlInput{
				RunID: run.ID, Revision: run.Revision, Action: pipeline.FromCheckpoint, CheckpointAttemptID: from.Value(),
				SideEffectsReviewed: true, AcceptEnvironmentChange: accept.On(),
			}
			if from.Value() == "" {
				in.Action = pipeline.Restart
			}
			pane.Call(env, pipeline.ToolControl, in, form.Then(f, p.showRun))
		})
		f.Note = env.T("Check what the run has left behind before it goes on.")
		if wrote := leftBehind(run); wrote != nil {
			f.Note += " " + env.T("These may be half written: %s", human.Few(wrote, ", ", env.T))
		}
		if differences != nil {
			f.Note += "\n\n" + env.T("The environment has changed since the run began:") + "\n  " + human.Few(differences, "\n  ", env.T)
		}
	})
}

// environmentDifferences are those that the last recovery found.
func environmentDifferences(run pipeline.RunView) []string {
	if len(run.Recoveries) == 0 {
		return nil
	}
	last := run.Recoveries[len(run.Recoveries)-1]
	if len(last.Differences) == 0 && last.ExpectedFingerprint != last.ObservedFingerprint && last.ObservedFingerprint != "" {
		return []string{last.ExpectedFingerprint + " → " + last.ObservedFingerprint}
	}
	return last.Differences
}

// leftBehind lists the files that attempts wrote before they stopped.
func leftBehind(run pipeline.RunView) (paths []string) {
	for _, attempt := range run.Attempts {
		if attempt.State != pipeline.Succeeded {
			paths = append(paths, attempt.Wrote...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
