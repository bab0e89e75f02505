package pipelines

import (
	"fmt"
	"slices"

	"omicos/internal/human"
	"omicos/notebook/params"
	"omicos/pipeline"
	"omicos/ui/dialog"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// pickDefinition searches all that were ever saved, by a run or by an agent.
func (p *Pane) pickDefinition() {
	env, picker := p.env, dialog.Pick(p.env, p.env.T("Saved definitions"), nil)
	var in pipeline.ListInput
	var items []dialog.Item
	var load func()
	load = func() {
		asked := in
		pane.Ask(env, pipeline.OpDefinitions, asked, func(page pipeline.List[pipeline.DefinitionSummary]) {
			if asked != in {
				return
			}
			if asked.Before == "" {
				items = nil
			}
			for _, d := range page.Items {
				items = append(items, dialog.Item{
					Label: d.Title, Detail: pane.When(d.CreatedAt), Pick: func() { p.askUse(d.ID) },
					Note: pane.Dotted(fmt.Sprintf("%.12s", d.ID), env.T("steps: %d", d.Steps), env.T("%d found", page.Total)),
				})
			}
			if picker.SetItems(items); page.Next != "" {
				picker.More = func() { in.Before = page.Next; load() }
			}
		})
	}
	picker.Search = func(query string) {
		in, picker.More = pipeline.ListInput{Query: query}, nil
		load()
	}
	load()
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
