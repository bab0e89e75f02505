package pipelines

import (
	"fmt"
	"slices"

	"omicos/internal/human"
	"omicos/notebook/params"
	"omicos/pipeline"
	"omicos/ui/dialog"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/theme"
)

// pickDefinition searches all that were ever saved, by a run or by an agent.
func (p *Pane) pickDefinition() {
	shelf.Pick(p.env, p.env.T("Saved definitions"), p.env.T("None was found. Each run saves its definition."), func(r shelf.Reader, q shelf.Query) (found shelf.Listing, _ error) {
		page, err := shelf.Get(r, pipeline.OpDefinitions, pipeline.ListInput{Query: q.Text, Before: q.Before})
		for _, d := range page.Items {
			found.Rows = append(found.Rows, shelf.Row{Key: d.ID, Title: d.Title, Detail: pane.Dotted(r.T("steps: %d", d.Steps), fmt.Sprintf("%.8s", d.ID), pane.Lately(d.CreatedAt))})
		}
		found.Next = page.Next
		return found, err
	}, func(row shelf.Row) { p.askUse(row.Key) })
}

func (p *Pane) askUse(id string) {
	env := p.env
	pane.Ask(env, pipeline.OpDefinition, pipeline.ID{ID: id}, func(d pipeline.Definition) {
		dialog.Choose(env, d.Title, env.T("A saved definition never changes. To edit it, make a file of it."),
			dialog.Option{Key: "v", Label: env.T("Read it"), Run: func() { p.pageDefinition(id) }},
			dialog.Option{Key: "r", Label: env.T("Run it"), Run: func() { p.askStart(d, "", nil) }},
			dialog.Option{Key: "f", Label: env.T("Make a file of it"), Run: func() { p.askName(&d) }})
	})
}

func (p *Pane) pageDefinition(id string) {
	env := p.env
	pane.Ask(env, pipeline.OpDefinition, pipeline.ID{ID: id}, func(d pipeline.Definition) {
		lines := slices.Concat(env.Fact("ID", d.ID), env.Fact("Slurm", d.Resources.String()))
		for _, input := range d.Inputs {
			lines = append(lines, env.Fact(env.T("Reads"), input)...)
		}
		for _, entry := range parametersOf(d) {
			lines = append(lines, env.Fact(env.T("Parameter"), entry.Name+" = "+params.Text(entry.Value))...)
		}
		for _, reference := range d.References {
			lines = append(lines, env.Fact(env.T("Reference"), pane.Dotted(reference.ID, reference.Version))...)
		}
		for _, step := range d.Steps {
			heading := env.Paint(theme.Heading, human.Headline(step.Title, 200)) + "  " + env.Paint(theme.Aside, human.Text(source(env, step)))
			lines = slices.Concat(lines, []string{"", heading}, stepFacts(env, step), dialog.Lines(human.Visible(step.Code)))
			if step.Checkpoint != nil {
				lines = slices.Concat(lines, []string{env.Paint(theme.Aside, env.T("Restore with"))}, dialog.Lines(human.Visible(step.Checkpoint.RestoreCode)))
			}
		}
		dialog.Page(env, d.Title, lines)
	})
}
