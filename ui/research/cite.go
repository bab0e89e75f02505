package research

import (
	"fmt"

	"github.com/google/uuid"

	"omicos/research/dossier"
	"omicos/research/evidence"
	"omicos/research/method"
	"omicos/research/plan"
	"omicos/ui/dialog"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// Cite asks where to cite a piece of evidence. It serves shelf.Cite, and leaves the present pane on screen.
func (p *Pane) Cite(e shelf.Evidence) {
	env := p.env
	dialog.Choose(env, env.T("Cite"), e.Title,
		dialog.Option{Key: "f", Label: env.T("In a finding of an experiment"), Run: func() { p.citeInFinding(e) }},
		dialog.Option{Key: "p", Label: env.T("In a step of a plan"), Run: func() {
			shelf.Pick(env, env.T("Which step?"), env.T("No approved plan has a step left."), p.openSteps, func(row shelf.Row) { p.citeInStep(row.Value.(step), e) })
		}},
		dialog.Option{Key: "n", Label: env.T("In a new dossier"), Run: func() { p.editDossier(new(dossier.Entry), e) }},
		dialog.Option{Key: "d", Label: env.T("In a dossier that exists"), Run: func() {
			shelf.Pick(env, env.T("Which dossier?"), env.T("There is no such dossier yet."), p.dossiers.list, func(row shelf.Row) { p.editDossier(row.Value.(*dossier.Entry), e) })
		}})
}

// openSteps lists the steps of approved plans that are not done.
func (p *Pane) openSteps(r shelf.Reader, q shelf.Query) (shelf.Listing, error) {
	plans, err := p.plans.inState(plan.Approved)(r, shelf.Query{Before: q.Before})
	var rows []shelf.Row
	for _, row := range plans.Rows {
		in := row.Value.(*plan.Plan)
		for i, each := range in.Definition.Steps {
			if s := (step{each, in}); !s.assessment().Done() {
				rows = append(rows, shelf.Row{Mark: shelf.MarkOf(s.assessment().State), Title: fmt.Sprint(i+1, ". ", s.Title), Detail: in.Definition.Title, Value: s})
			}
		}
	}
	return shelf.Listing{Rows: shelf.Matching(rows, q).Rows, Next: plans.Next}, err
}

func (p *Pane) citeInStep(s step, e shelf.Evidence) {
	in := plan.AssessInput{Edit: s.in.Edit(uuid.NewString()), Step: s.ID, Action: plan.Cite, Evidence: []evidence.Source{sourceOf(e)}}
	pane.Ask(p.env, plan.OpAssess, in, func(*plan.Plan) {
		p.view.Refresh()
		p.env.Say("Cited in the step %s.", s.Title)
	})
}

// citable is what this pane shows that can itself be cited.
func (p *Pane) citable() shelf.Evidence {
	if m, found := shelf.Selected[*method.Entry](p.view); found {
		return shelf.Evidence{Kind: string(evidence.Method), ID: m.ID, Title: m.Method.Title}
	} else if shown, found := shelf.Selected[*plan.Plan](p.view); found {
		return shelf.Evidence{Kind: string(evidence.Plan), ID: shown.ID, Title: shown.Definition.Title}
	}
	e, _ := shelf.Selected[shelf.Evidence](p.view)
	return e
}
