package research

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"omicos/record"
	"omicos/research/plan"
	"omicos/ui/dialog"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// step is one step of a plan's revision.
type step struct {
	plan.Step
	in *plan.Plan
}

func (s step) place(in *plan.Plan) int {
	return slices.IndexFunc(in.Definition.Steps, func(other plan.Step) bool { return other.ID == s.ID })
}

func (s step) assessment() plan.Assessment { return s.in.Assessment(s.ID) }

func (s step) assessable() bool { return s.in.State == plan.Approved }

func (p *Pane) planPage(r shelf.Reader, page *shelf.Page, shown *plan.Plan) error {
	page.Markdown(shown.Definition.Objective)
	page.Heading(r.T("Steps"))
	for i, each := range shown.Definition.Steps {
		s := step{each, shown}
		a := s.assessment()
		if i > 0 {
			page.Gap()
		}
		page.Link(shelf.Row{Key: s.ID, Mark: shelf.MarkOf(a.State), Title: fmt.Sprint(i+1, ". ", s.Title), Detail: r.T(a.State), Value: s})
		for _, field := range [][2]string{
			{r.T("Done when"), s.Acceptance}, {r.T("Risk"), s.Risk}, {r.T("Inputs"), strings.Join(s.Inputs, ", ")},
			{r.T("Outputs"), strings.Join(s.Outputs, ", ")}, {r.T("Methods"), strings.Join(s.Methods, ", ")}, {r.T("Note"), a.Note},
		} {
			page.Field("  "+field[0], field[1])
		}
		if err := p.linkEvidence(r, page, a.Evidence, s); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pane) planActions() []keys.Action {
	k, v := p.plans, p.view
	approved := func(shown *plan.Plan) bool { return shown.State == plan.Approved && shown.Next() >= 0 }
	remove := func(steps []plan.Step, at int) []plan.Step { return slices.Delete(steps, at, at+1) }
	move := func(by int) func(step) {
		return p.rearrange(func(steps []plan.Step, at int) []plan.Step {
			steps[at], steps[at+by] = steps[at+by], steps[at]
			return steps
		})
	}
	addHint := ""
	if shown, _ := shelf.Selected[*plan.Plan](v); shown != nil && k.waits(shown) {
		addHint = "add step"
	}
	return []keys.Action{
		shelf.Act(v, "approve-plan", "Approve the plan", k.decide(plan.Approved, "Approve the plan", "approve"), k.waits).As(keys.Review).Hinted("approve"),
		shelf.Act(v, "assess-step", "Complete, skip, block or reopen the step", p.assess, step.assessable).As(keys.Review).Hinted("assess"),
		shelf.Act(v, "assess-next", "Complete, skip or block the plan's next step", func(shown *plan.Plan) {
			p.assess(step{shown.Definition.Steps[shown.Next()], shown})
		}, approved).As(keys.Review).Hinted("assess"),
		shelf.Act(v, "reject-plan", "Reject the plan", k.decide(plan.Rejected, "Reject the plan", "reject"), k.waits).As(keys.Withdraw).Hinted("reject"),
		shelf.Act(v, "withdraw-plan", "Withdraw the plan", k.decide("withdrawn", "Withdraw the plan", "withdraw"), k.stands).As(keys.Withdraw).Hinted(""),
		shelf.Act(v, "support-step", "Add evidence to the step", func(s step) { p.pickEvidence(func(e shelf.Evidence) { p.citeInStep(s, e) }) },
			step.assessable, func(s step) bool { return !s.assessment().Done() }).On("+").Hinted("evidence"),
		shelf.Act(v, "edit-step", "Edit the step", p.editStep).As(keys.Edit),
		shelf.Act(v, "edit-plan", "Edit the plan's title and objective", p.editPlan).As(keys.Edit),
		shelf.Act(v, "add-step", "Add a step at the end", func(shown *plan.Plan) { p.editStep(step{in: shown}) }).On("b").Hinted(addHint),
		shelf.Act(v, "delete-step", "Delete the step", p.rearrange(remove), func(s step) bool { return len(s.in.Definition.Steps) > 1 }).As(keys.Delete).Hinted(""),
		shelf.Act(v, "step-up", "Move the step up", move(-1), func(s step) bool { return s.place(s.in) > 0 }).As(keys.MoveUp).Hinted(""),
		shelf.Act(v, "step-down", "Move the step down", move(1), func(s step) bool { return s.place(s.in) < len(s.in.Definition.Steps)-1 }).As(keys.MoveDown).Hinted(""),
	}
}

// stepFields returns the fields of a step, and what reads them into a plan, in its place or else at the end.
func (p *Pane) stepFields(s step) ([]*form.Field, func(plan.Definition) plan.Definition) {
	t := p.env.T
	title := form.Text(t("Step"), s.Title).Required()
	acceptance := prose(t("Done when"), s.Acceptance).Required().Help(t("What would show that this step is done."))
	risk := prose(t("Risk"), s.Risk).Required().Help(t("What could go wrong, or mislead."))
	inputs, readInputs := form.Paths(p.env, t("Inputs"), s.Inputs)
	outputs, readOutputs := form.Paths(p.env, t("Outputs"), s.Outputs)
	methods, readMethods := form.List(form.Text, t("Methods"), s.Methods)
	return []*form.Field{title, acceptance, risk, inputs, outputs, methods.Among(p.methodNames())}, func(d plan.Definition) plan.Definition {
		written := plan.Step{ID: s.ID, Title: title.Value(), Acceptance: acceptance.Value(), Risk: risk.Value(), Inputs: readInputs(), Outputs: readOutputs(), Methods: readMethods()}
		place := func(id string) int {
			return slices.IndexFunc(d.Steps, func(other plan.Step) bool { return other.ID == id })
		}
		for n := len(d.Steps) + 1; s.ID == "" && (written.ID == "" || place(written.ID) >= 0); n++ {
			written.ID = fmt.Sprint("s", n)
		}
		if d.Steps = slices.Clone(d.Steps); place(written.ID) < 0 {
			d.Steps = append(d.Steps, written)
		}
		d.Steps[place(written.ID)] = written
		return d
	}
}

func (p *Pane) editPlan(shown *plan.Plan) {
	t := p.env.T
	title, objective := form.Text(t("Title"), shown.Definition.Title).Required(), prose(t("Objective"), shown.Definition.Objective).Required()
	fields, withStep := []*form.Field{}, func(d plan.Definition) plan.Definition { return d }
	if shown.ID == "" {
		fields, withStep = p.stepFields(step{})
	}
	p.plans.change(shown, "edit", t("Plan"), "save", append([]*form.Field{title, objective}, fields...), func(base *plan.Plan, edit record.Edit) request[*plan.Plan] {
		return ask(plan.OpSave, plan.Draft{Edit: edit, Definition: withStep(plan.Definition{Title: title.Value(), Objective: objective.Value(), Steps: base.Definition.Steps})})
	}).Note = p.planWarning(shown)
}

func (p *Pane) editStep(s step) {
	fields, withStep := p.stepFields(s)
	p.plans.change(s.in, "step:"+s.ID, s.in.Definition.Title, "save", fields, func(base *plan.Plan, edit record.Edit) request[*plan.Plan] {
		return ask(plan.OpSave, plan.Draft{Edit: edit, Definition: withStep(base.Definition)})
	}).Note = p.planWarning(s.in)
}

func (p *Pane) planWarning(shown *plan.Plan) string {
	if len(shown.Assessments) > 0 {
		return p.plans.undoes(shown) + " " + p.env.T("Its steps lose their marks and evidence, which the history keeps.")
	}
	return p.plans.undoes(shown)
}

func (p *Pane) rearrange(change func(steps []plan.Step, at int) []plan.Step) func(step) {
	return func(s step) {
		env, draft := p.env, plan.Draft{Edit: s.in.Edit(uuid.NewString()), Definition: s.in.Definition}
		draft.Definition.Steps = change(slices.Clone(draft.Definition.Steps), s.place(s.in))
		save := func() { pane.Ask(env, plan.OpSave, draft, p.plans.saved) }
		if warning := p.planWarning(s.in); warning != "" {
			dialog.Confirm(env, s.in.Definition.Title, warning, env.T("Change the plan"), save)
		} else {
			save()
		}
	}
}

func (p *Pane) assess(s step) {
	t := p.env.T
	actions := []form.Option{{Value: string(plan.Complete), Label: t("completed")}, {Value: string(plan.Skip), Label: t("skipped")}, {Value: string(plan.Block), Label: t("blocked")}}
	if a := s.assessment(); a.Done() {
		actions = nil
	}
	if a := s.assessment(); a.State != plan.Pending || len(a.Evidence) > 0 {
		actions = append(actions, form.Option{Value: string(plan.Reopen), Label: t("reopened")})
	}
	action, note := form.Choice(t("Mark it"), "", actions...).Help(t("Reopening clears this step and all later ones, with their evidence.")), p.noteField().Required()
	p.withEvidenceField(func(cited *form.Field) {
		cited.When(func() bool { return action.Value() != string(plan.Reopen) })
		p.plans.change(s.in, "assess:"+s.ID, s.Title, "save", []*form.Field{action, cited, note}, func(_ *plan.Plan, edit record.Edit) request[*plan.Plan] {
			return ask(plan.OpAssess, plan.AssessInput{Edit: edit, Step: s.ID, Action: plan.Action(action.Value()), Note: note.Value(), Evidence: chosenSources(cited)})
		}).Note = t("Done when") + ": " + s.Acceptance + "\n" + t("Evidence cited so far: %d", len(s.assessment().Evidence))
	})
}
