package research

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/research/lab"
	"omicos/research/loop"
	"omicos/ui/dialog"
	"omicos/ui/drafts"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

func (p *Pane) loopActions() []keys.Action {
	v := p.view
	return []keys.Action{
		shelf.Act(v, "finding", "Record a finding of the experiment", func(e loop.Experiment) {
			p.withEvidenceField(func(cited *form.Field) { p.addFinding(e, cited) })
		}).On("f").Hinted("finding"),
		shelf.Act(v, "experiment", "Add an experiment that tests the hypothesis", func(h loop.Hypothesis) {
			p.withManifest(func(m *loop.Manifest) { p.addExperiment(m, h.ID) })
		}).On("b").Hinted("experiment"),
		shelf.Act(v, "edit-notes", "Edit the notes in your own editor", p.editNotes).As(keys.Edit),
	}
}

// withManifest first begins the loop, if that has not been done.
func (p *Pane) withManifest(then func(*loop.Manifest)) {
	t := p.env.T
	pane.Ask(p.env, loop.OpManifest, lab.At{}, func(m *loop.Manifest) {
		if m != nil {
			then(m)
			return
		}
		question, title := prose(t("Question"), "").Required(), form.Text(t("Title"), filepath.Base(p.env.Root))
		loopForm(p, "begin", t("Write down what this project asks"), []*form.Field{question, title}, loop.ToolInit, func() loop.InitInput {
			return loop.InitInput{Title: title.Value(), Question: question.Value()}
		}).Note = t("This makes research-manifest.json, and folders such as experiments and figures.")
	})
}

func loopForm[In any](p *Pane, subject, title string, fields []*form.Field, def op.Def[In, loop.Done], read func() In) *form.Form {
	return drafts.Form(p.env, "loop:"+subject, title, "save", fields, func(f *form.Form) {
		pane.Call(p.env, def, read(), form.Then(f, func(done loop.Done) {
			if p.view.Refresh(); p.view.Section() == loopSection && done.ID != "" {
				p.view.Show(loopSection, done.ID)
			}
			p.env.Say("Saved. The phase is %s.", p.env.T(done.Phase))
		}))
	})
}

func (p *Pane) extendLoop() {
	t := p.env.T
	p.withManifest(func(m *loop.Manifest) {
		dialog.Choose(p.env, t("Write something new"), m.Question.Text,
			dialog.Option{Key: "h", Label: t("A hypothesis"), Run: p.addHypothesis},
			dialog.Option{Key: "e", Label: t("An experiment"), Run: func() { p.addExperiment(m, "") }},
			dialog.Option{Key: "r", Label: t("A review of a claim"), Run: func() { p.addReview(m) }},
			dialog.Option{Key: "p", Label: t("The next phase"), Run: func() { p.setPhase(m) }})
	})
}

func (p *Pane) addHypothesis() {
	t := p.env.T
	text := prose(t("Hypothesis"), "").Required().Help(t("A claim that data could refute."))
	question := form.Text(t("New question"), "").Help(t("Leave it empty to keep the question."))
	loopForm(p, "hypothesis", t("Add a hypothesis"), []*form.Field{text, question}, loop.ToolHypothesis, func() loop.HypothesisInput {
		return loop.HypothesisInput{Text: text.Value(), Question: question.Value()}
	})
}

// related is a choice among the manifest's items whose Value is a T, or none.
func related[T any](p *Pane, m *loop.Manifest, label, id string) *form.Field {
	options := []form.Option{{Label: p.env.T("none")}}
	for _, row := range p.loopRows(shelf.Reader{}, m) {
		if _, is := row.Value.(T); is {
			options = append(options, form.Option{Value: row.Key, Label: human.Headline(row.Title, longestTitle)})
		}
	}
	return form.Choice(label, id, options...)
}

func (p *Pane) addExperiment(m *loop.Manifest, hypothesisID string) {
	t := p.env.T
	if hypothesisID == "" && len(m.Hypotheses) > 0 {
		hypothesisID = m.Hypotheses[len(m.Hypotheses)-1].ID
	}
	title, hypothesis := form.Text(t("Title"), "").Required(), related[loop.Hypothesis](p, m, t("Tests"), hypothesisID)
	objective, steps := prose(t("Objective"), "").Help(t("What result would support it, and what would refute it.")), prose(t("Steps"), "").Help(t("One on each line."))
	status := p.choice(t("State"), "", "planned", "running")
	loopForm(p, "experiment", t("An experiment"), []*form.Field{title, hypothesis, objective, steps, status}, loop.ToolExperiment, func() loop.ExperimentInput {
		return loop.ExperimentInput{Title: title.Value(), Hypothesis: hypothesis.Value(), Objective: objective.Value(), Plan: steps.Lines(), Status: status.Value()}
	})
}

func (p *Pane) addFinding(e loop.Experiment, cited *form.Field) {
	t := p.env.T
	finding := prose(t("Finding"), "").Required()
	conclusion := form.Choice(t("Conclusion"), "", append([]form.Option{{Label: t("not yet")}}, p.words(loop.Conclusions()...)...)...).
		Help(t("A conclusion closes the experiment, and settles its hypothesis."))
	next := form.Text(t("Next question"), "").Help(t("One that you give begins the next round."))
	earlier := []form.Option{{Label: t("none")}}
	for i := range e.Findings {
		earlier = append(earlier, form.Option{Value: strconv.Itoa(i + 1), Label: t("Finding %d", i+1)})
	}
	replaces := form.Choice(t("Replaces"), "", earlier...).Help(t("The evidence of a finding that is replaced is no longer checked."))
	fields := []*form.Field{finding, cited, conclusion, next}
	if len(e.Findings) > 0 {
		fields = append(fields, replaces)
	}
	loopForm(p, "finding:"+e.ID, e.ID+" "+e.Title, fields, loop.ToolFindings, func() loop.FindingsInput {
		in := loop.FindingsInput{Experiment: e.ID, Finding: finding.Value(), Conclusion: conclusion.Value(), NextQuestion: next.Value()}
		in.Replaces, _ = strconv.Atoi(replaces.Value())
		if cited.Value() != "" {
			in.Evidence = []string{cited.Value()}
		}
		return in
	})
}

func (p *Pane) citeInFinding(e shelf.Evidence) {
	t := p.env.T
	experiments := func(r shelf.Reader, q shelf.Query) (shelf.Listing, error) {
		listing, err := p.listLoop(r, q)
		listing.Rows = slices.DeleteFunc(listing.Rows, func(row shelf.Row) bool {
			_, is := row.Value.(loop.Experiment)
			return !is
		})
		return listing, err
	}
	shelf.Pick(p.env, t("Which experiment?"), t("There is no experiment. Add one in the Research pane."), experiments, func(row shelf.Row) {
		p.addFinding(row.Value.(loop.Experiment), form.Choice(t("Evidence"), "", form.Option{Value: sourceOf(e).String(), Label: e.Title}))
	})
}

func (p *Pane) addReview(m *loop.Manifest) {
	t := p.env.T
	target := form.Text(t("Claim or file"), "").Required()
	verdict := p.choice(t("Verdict"), "", append([]string{"pending", "needs-work"}, loop.Conclusions()...)...)
	summary, issues := prose(t("Summary"), ""), prose(t("Problems"), "").Help(t("One on each line."))
	hypothesis, experiment := related[loop.Hypothesis](p, m, t("Hypothesis"), ""), related[loop.Experiment](p, m, t("Experiment"), "")
	loopForm(p, "review", t("A review of a claim"), []*form.Field{target, verdict, summary, issues, hypothesis, experiment}, loop.ToolReview, func() loop.ReviewInput {
		return loop.ReviewInput{
			Target: target.Value(), Verdict: verdict.Value(), Summary: summary.Value(), Issues: issues.Lines(), Hypothesis: hypothesis.Value(), Experiment: experiment.Value(),
		}
	})
}

func (p *Pane) setPhase(m *loop.Manifest) {
	phases := loop.Phases()
	phase := p.choice(p.env.T("Phase"), phases[min(slices.Index(phases, m.Loop.Phase)+1, len(phases)-1)], phases...)
	loopForm(p, "phase", p.env.T("The next phase"), []*form.Field{phase}, loop.ToolPhase, func() loop.PhaseInput { return loop.PhaseInput{Phase: phase.Value()} })
}

// inRoot gives the whole path of a file of the loop, whose root may lie above the project's folder.
func (p *Pane) inRoot(path string, then func(string)) {
	pane.Call(p.env, loop.ToolState, loop.StateInput{}, func(state loop.State, _ error) {
		then(filepath.Join(cmp.Or(string(state.Root), p.env.Root), path))
	})
}

func (p *Pane) editNotes(file notesFile) {
	p.inRoot(string(file), func(path string) {
		p.env.EditFile(path, func(err error) {
			if p.view.Refresh(); err != nil {
				p.env.Fail(err)
			}
		})
	})
}
