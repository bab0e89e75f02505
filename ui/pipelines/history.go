package pipelines

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/kernel"
	"omicos/pipeline"
	"omicos/ui/dialog"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// pickHistory lists a run's attempts, checkpoints or recoveries, the newest first, and reads on at the end.
func (p *Pane) pickHistory(kind, title string) {
	env, picker := p.env, dialog.Pick(p.env, title, nil)
	picker.Stay = kind != "checkpoints"
	in := pipeline.HistoryInput{RunID: p.run.ID, Kind: kind, Revision: p.run.Revision}
	var items []dialog.Item
	var load func()
	load = func() {
		pane.Ask(env, pipeline.OpHistory, in, func(page pipeline.History) {
			in.Before = 0
			add := func(position int, item dialog.Item) { items, in.Before = append(items, item), position }
			for _, attempt := range slices.Backward(page.Attempts) {
				add(attempt.Position, p.attemptItem(in.RunID, attempt))
			}
			for _, checkpoint := range slices.Backward(page.Checkpoints) {
				add(checkpoint.Position, p.checkpointItem(checkpoint))
			}
			for _, recovery := range slices.Backward(page.Recoveries) {
				add(recovery.Position, recoveryItem(env, recovery))
			}
			picker.Empty = env.T("None yet.")
			if picker.SetItems(items); in.Before > 1 {
				picker.More = load
			}
		})
	}
	load()
}

func (p *Pane) attemptItem(run string, a pipeline.Attempt) dialog.Item {
	env := p.env
	symbol, _ := mark(env, a.State)
	item := dialog.Item{Mark: symbol + " ", Label: pane.Dotted(a.Step, a.Sample), Note: human.Headline(env.Phrase(a.Cause()), 200)}
	if a.Kind == pipeline.KindRestore {
		item.Label = pane.Dotted(item.Label, env.T("restore"))
	}
	if !a.StartedAt.IsZero() {
		item.Detail = pane.When(a.StartedAt)
	}
	item.Pick = func() {
		pane.Ask(env, pipeline.OpHistory, pipeline.HistoryInput{RunID: run, Kind: "attempts", Position: a.Position}, func(full pipeline.History) {
			for _, a := range full.Attempts {
				pageLog(env, item.Label, a.ExecutionID, describeAttempt(env, a))
			}
		})
	}
	return item
}

func describeAttempt(env *pane.Env, a pipeline.Attempt) []string {
	_, state := mark(env, a.State)
	lines := slices.Concat(
		env.Fact(env.T("State"), pane.Dotted(state, took(a.StartedAt, a.EndedAt))), env.Fact(env.T("Reason"), env.Phrase(a.Cause())),
		env.Fact(env.T("Peak memory"), memory(a.PeakBytes)), env.Fact(env.T("Run on"), pane.Dotted(a.Node, a.Job)),
		env.Fact(env.T("Execution"), a.ExecutionID), env.Fact(env.T("Code"), fmt.Sprintf("sha256 %.12s", a.CodeHash)), describeEnvironment(env, env.T("Environment"), a.Environment),
		pinned(env, env.T("Reads"), a.Inputs), pinned(env, env.T("Writes"), a.Files))
	for _, artifact := range a.Artifacts {
		lines = append(lines, env.Fact(env.T("Figure"), artifact.Path)...)
	}
	return append(lines, "", env.Paint(theme.Heading, env.T("Output")))
}

func describeEnvironment(env *pane.Env, label string, e *kernel.Environment) []string {
	if e == nil {
		return nil
	}
	return env.Fact(label, pane.Dotted(e.Executable, e.Version, fmt.Sprintf("%.12s", e.Fingerprint)))
}

func pinned(env *pane.Env, label string, pins []pipeline.Pin) (lines []string) {
	for _, pin := range pins {
		lines = append(lines, env.Fact(label, pane.Dotted(pin.Path, human.Bytes(pin.Bytes), fmt.Sprintf("sha256 %.12s", pin.SHA256)))...)
	}
	return lines
}

// checkpointItem only fills in the recovery form.
func (p *Pane) checkpointItem(c pipeline.Checkpoint) dialog.Item {
	var paths []string
	for _, pin := range c.Files {
		paths = append(paths, pin.Path)
	}
	why := cmp.Or(p.notRecoverable(), p.env.Because(c.StepIndex >= p.run.NextStep, "The run has since gone back to before this checkpoint."))
	return dialog.Item{Label: c.Step, Detail: pane.When(c.At), Note: strings.Join(paths, ", "), Dim: why != "", Pick: func() {
		if why != "" {
			p.env.Notice = pane.Notice{Text: why, Problem: true}
		} else {
			p.askRecovery(&c)
		}
	}}
}

func recoveryItem(env *pane.Env, r pipeline.Recovery) dialog.Item {
	label := env.T("from the first step")
	if r.Action == pipeline.FromCheckpoint {
		label = env.T("from a checkpoint")
	}
	if r.AllowEnvironmentChange {
		label = pane.Dotted(label, env.T("changes accepted"))
	}
	return dialog.Item{Label: label, Detail: pane.When(r.At), Note: strings.Join(r.Differences, ", "), Pick: func() {
		dialog.Page(env, label, slices.Concat(env.Fact(env.T("Started"), pane.When(r.At)), env.Fact(env.T("Checkpoint"), r.CheckpointAttemptID),
			describeEnvironment(env, env.T("Expected"), r.ExpectedEnvironment), describeEnvironment(env, env.T("Observed"), r.ObservedEnvironment), []string{""}, r.Differences))
	}}
}
