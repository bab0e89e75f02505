package research

import (
	"errors"
	"slices"
	"time"

	"omicos/data/imports"
	"omicos/execution"
	"omicos/figures/assembly"
	"omicos/figures/studio"
	"omicos/internal/human"
	"omicos/pipeline"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/ui/form"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// candidates lists the latest page of each kind of work that can be cited, the newest first.
func candidates(r shelf.Reader, q shelf.Query) (listing shelf.Listing, _ error) {
	const importsListed = 100
	when := map[string]time.Time{}
	row := func(kind evidence.Kind, id, title, state string, at time.Time) shelf.Row {
		when[id] = at
		return shelf.Row{
			Key: id, Mark: shelf.MarkOf(state), Title: title, Detail: pane.Dotted(r.Word(string(kind)), pane.Lately(at)),
			Value: shelf.Evidence{Kind: string(kind), ID: id, Title: title},
		}
	}
	arrived, err := shelf.Get(r, imports.OpOverview, imports.OverviewInput{Limit: importsListed})
	failures := []error{err}
	for _, each := range arrived.Receipts {
		if each.State == imports.Completed {
			listing.Rows = append(listing.Rows, row(evidence.Import, each.ID, each.Target, evidence.Succeeded, each.CreatedAt))
		}
	}
	rows := shelf.Matching(listing.Rows, q).Rows
	runs, err := shelf.Get(r, pipeline.OpRuns, pipeline.ListInput{Query: q.Text})
	for _, run := range runs.Items {
		if !run.State.Active() {
			rows = append(rows, row(evidence.PipelineRun, run.ID, run.Title, string(run.State), run.UpdatedAt))
		}
	}
	failures = append(failures, err)
	figures, err := shelf.Get(r, studio.OpList, record.Query{Query: q.Text})
	for _, figure := range figures.Items {
		rows = append(rows, row(evidence.Figure, figure.ID, figure.Title, figure.Review.State, figure.UpdatedAt))
	}
	failures = append(failures, err)
	assemblies, err := shelf.Get(r, assembly.OpList, record.Query{Query: q.Text})
	for _, a := range assemblies.Items {
		rows = append(rows, row(evidence.Assembly, a.ID, a.Title, a.Review.State, a.UpdatedAt))
	}
	failures = append(failures, err)

	for _, language := range []string{"python", "r"} {
		receipts, err := shelf.Get(r, execution.OpPage, execution.HistoryInput{Language: language, Query: q.Text})
		for _, each := range receipts.Items {
			if !each.State.Active() {
				rows = append(rows, row(evidence.Execution, each.ID, human.CodeHeadline(each.Code, 100), string(each.State), each.CreatedAt))
			}
		}
		failures = append(failures, err)
	}
	slices.SortStableFunc(rows, func(a, b shelf.Row) int { return when[b.Key].Compare(when[a.Key]) })
	return shelf.Listing{Rows: rows}, errors.Join(failures...)
}

func sourceOf(e shelf.Evidence) evidence.Source {
	return evidence.Source{Kind: evidence.Kind(e.Kind), ID: e.ID, RunID: e.RunID}
}

func (p *Pane) pickEvidence(picked func(shelf.Evidence)) {
	shelf.Pick(p.env, p.env.T("Which evidence?"), p.env.T("There is nothing to cite. Run a cell or a pipeline, save a figure or import a file."), candidates,
		func(row shelf.Row) { picked(row.Value.(shelf.Evidence)) })
}

// withEvidenceField makes a choice among recent evidence, which begins at none. chosenSources reads it.
func (p *Pane) withEvidenceField(then func(*form.Field)) {
	env := p.env
	shelf.Fetch(env, func(r shelf.Reader) (shelf.Listing, error) { return candidates(r, shelf.Query{}) }, pane.Shown(env, func(recent shelf.Listing) {
		options := []form.Option{{Label: env.T("add none")}}
		for _, row := range recent.Rows {
			options = append(options, form.Option{Value: sourceOf(row.Value.(shelf.Evidence)).String(), Label: pane.Dotted(human.Headline(row.Title, 28), row.Detail)})
		}
		then(form.Choice(env.T("Evidence"), "", options...).Help(env.T("The arrow keys go through recent runs, figures, cells and imports.")))
	}))
}

func chosenSources(field *form.Field) []evidence.Source {
	if field.Value() == "" {
		return nil
	}
	return []evidence.Source{evidence.Parse(field.Value())}
}
