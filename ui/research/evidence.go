package research

import (
	"cmp"
	"strings"

	"omicos/data/imports"
	"omicos/execution"
	"omicos/figures/studio"
	"omicos/internal/human"
	"omicos/pipeline"
	"omicos/research/evidence"
	"omicos/ui/assemblies"
	"omicos/ui/output"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/syntax"
)

// The other panes, to which links lead.
type (
	filePane   interface{ ShowFile(path string) }
	runPane    interface{ ShowRun(id string) }
	figurePane interface{ ShowFigure(id string) }
)

// linkEvidence adds a link for each pin, with how it stands today. While one is selected, keys act on holder.
func (p *Pane) linkEvidence(r shelf.Reader, page *shelf.Page, pins []evidence.Pin, holder any) error {
	if len(pins) == 0 {
		return nil
	}
	statuses, err := shelf.Get(r, evidence.OpCheck, pins)
	for i, status := range statuses {
		pin, state := pins[i], string(status.State)
		_, inStep := holder.(step)
		page.Link(shelf.Row{
			Key: pin.Source.String(), Mark: shelf.MarkOf(state), Title: pin.Title, Detail: pane.Dotted(r.Word(string(pin.Source.Kind)), r.T(state)), Nested: inStep, Value: holder, Page: p.pinPage(pin),
		})
		if status.Reason != "" {
			page.Aside("  " + r.Phrase(status.Reason))
		}
	}
	return err
}

func (p *Pane) pinPage(pin evidence.Pin) shelf.Loader {
	return func(r shelf.Reader, page *shelf.Page) error {
		statuses, err := shelf.Get(r, evidence.OpCheck, []evidence.Pin{pin})
		if err != nil {
			return err
		}
		status := statuses[0]
		page.Warning(status.Reason)
		if err := p.sourcePage(pin.Source)(r, page); err != nil && status.State != evidence.Missing {
			page.Warning(err.Error())
		}
		page.Title, page.Mark, page.Status = pin.Title, shelf.MarkOf(string(status.State)), pane.Dotted(r.Word(string(pin.Source.Kind)), r.T(string(status.State)))
		page.Heading(r.T("As it was cited"))
		page.Field(r.T("Captured"), pane.When(pin.CapturedAt))
		page.Field(r.T("Covers"), r.Phrase(pin.Scope))
		page.Field("SHA-256", pin.SHA256)
		return nil
	}
}

// sourcePage shows a piece of evidence as it is now.
func (p *Pane) sourcePage(source evidence.Source) shelf.Loader {
	if page := p.recordPage(string(source.Kind), source.ID); page != nil {
		return page
	}
	return func(r shelf.Reader, page *shelf.Page) (err error) {
		switch source.Kind {
		case evidence.Execution, evidence.PipelineExecution:
			err = p.receiptParts(r, page, source)
		case evidence.PipelineRun:
			err = p.runParts(r, page, source.ID)
		case evidence.Figure:
			err = p.figureParts(r, page, source.ID)
		case evidence.Assembly:
			err = assemblies.Page(source.ID)(r, page)
		case evidence.Import:
			err = p.importParts(r, page, source.ID)
		default:
			page.Title = source.ID
			page.Link(p.notebookRow(r, source.ID))
		}
		page.Value = shelf.Evidence{Kind: string(source.Kind), ID: source.ID, RunID: source.RunID, Title: page.Title}
		return err
	}
}

func (p *Pane) fileRow(path, detail string) shelf.Row {
	return shelf.Row{Key: detail + path, Title: path, Detail: detail, Go: func() { pane.Show[filePane](p.env).ShowFile(path) }}
}

func (p *Pane) notebookRow(r shelf.Reader, path string) shelf.Row {
	return shelf.Row{Title: r.T("Open the notebook"), Detail: path, Go: func() { pane.Show[pane.Notebooks](p.env).OpenFile(p.env.Path(path)) }}
}

func (p *Pane) runRow(r shelf.Reader, id string) shelf.Row {
	return shelf.Row{Title: r.T("Open the run in Pipelines"), Go: func() { pane.Show[runPane](p.env).ShowRun(id) }}
}

func (p *Pane) receiptParts(r shelf.Reader, page *shelf.Page, source evidence.Source) error {
	const mostFiles = 30
	receipt, err := shelf.Get(r, execution.OpGet, execution.ID{ID: source.ID})
	if err != nil {
		return err
	}
	page.Title, page.Mark, page.Status = human.CodeHeadline(receipt.Code, 100), shelf.MarkOf(string(receipt.State)), r.T(string(receipt.State))
	page.Field(r.T("Started"), pane.Dotted(pane.When(receipt.CreatedAt), r.Phrase(receipt.By.String())))
	if e := receipt.Environment; e != nil {
		page.Field(r.T("Interpreter"), e.Executable+"  "+e.Version)
	}
	page.Link(shelf.Row{Title: r.T("Show all of its output"), Go: func() { output.PageExecution(p.env, p.env.T("Output"), receipt.ID, nil) }})
	if source.RunID != "" {
		page.Link(p.runRow(r, source.RunID))
	}
	page.Code(receipt.Code, syntax.Named(string(receipt.Language)))
	page.Heading(r.T("Output"))
	page.Code(human.Text(human.Last(strings.TrimSpace(receipt.Output+"\n"+r.Phrase(receipt.Error)), 4000)), syntax.Plain)
	page.Heading(r.T("Files"))
	for i, paths := range [][]string{receipt.Reads, receipt.Writes} {
		for _, path := range paths[:min(len(paths), mostFiles)] {
			page.Link(p.fileRow(path, []string{r.T("Reads"), r.T("Writes")}[i]))
		}
	}
	return nil
}

func (p *Pane) runParts(r shelf.Reader, page *shelf.Page, id string) error {
	run, err := shelf.Get(r, pipeline.OpRun, pipeline.ID{ID: id})
	if err != nil {
		return err
	}
	page.Title, page.Mark, page.Status = run.Title, shelf.MarkOf(string(run.State)), r.T(string(run.State))
	page.Field(r.T("Started"), pane.Dotted(pane.When(run.CreatedAt), r.Phrase(run.By.String())))
	page.Link(p.runRow(r, run.ID))
	page.Heading(r.T("Steps"))
	for _, s := range run.Steps {
		row := shelf.Row{Key: s.ID, Mark: shelf.MarkOf(string(s.State)), Title: cmp.Or(s.Title, s.ID), Detail: r.T(string(s.State))}
		if s.ExecutionID != "" {
			row.Page = p.sourcePage(evidence.Source{Kind: evidence.Execution, ID: s.ExecutionID})
		}
		page.Link(row)
	}
	return nil
}

func (p *Pane) figureParts(r shelf.Reader, page *shelf.Page, id string) error {
	detail, err := shelf.Get(r, studio.OpDetail, studio.Ref{ID: id})
	if err != nil {
		return err
	}
	figure := detail.Figure
	page.Title = cmp.Or(figure.Title, r.T("Figure"))
	page.Link(
		shelf.Row{Title: r.T("Open it in Figures"), Go: func() { pane.Show[figurePane](p.env).ShowFigure(id) }},
		shelf.Row{Title: r.T("The code that drew it"), Page: p.sourcePage(evidence.Source{Kind: evidence.Execution, ID: figure.Execution.ID})})
	data, err := shelf.Get(r, studio.OpContent, studio.ContentInput{Ref: figure.Ref()})
	page.Figure(data, figure.Artifact.Extension())
	page.Markdown(figure.Caption)
	return err
}

func (p *Pane) importParts(r shelf.Reader, page *shelf.Page, id string) error {
	receipts, err := shelf.Get(r, imports.OpReceipts, []string{id})
	for _, receipt := range receipts {
		page.Title = receipt.Target
		page.Link(p.fileRow(receipt.Target, human.Bytes(receipt.Received)))
		page.Field(r.T("From"), cmp.Or(receipt.URL, receipt.Source))
		page.Field(r.T("Started"), pane.When(receipt.CreatedAt))
		page.Field("SHA-256", receipt.SHA256)
	}
	return err
}
