package cellbook

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"omicos/research/cells"
	"omicos/ui/shelf"
	"omicos/ui/syntax"
)

// mostFigures bounds what one page fetches.
const mostFigures = 8

func (v *View) list(r shelf.Reader, query shelf.Query) (shelf.Listing, error) {
	listing, err := shelf.Get(r, cells.OpCells, cells.Query{Text: query.Text, Before: query.Before})
	if err != nil {
		return shelf.Listing{}, err
	}
	v.listed.Store(&listing)
	page := shelf.Listing{Next: listing.Next}
	for _, brief := range listing.Cells {
		page.Rows = append(page.Rows, row(r, brief))
	}
	return page, nil
}

func refOf(brief cells.Brief) cells.CellRef {
	return cells.CellRef{ProjectRef: cells.ProjectRef{Name: brief.Project}, CellID: brief.Cell.ID}
}

func languageOf(cell cells.Cell) syntax.Language { return syntax.Named(string(cell.Language.Kernel())) }

func row(r shelf.Reader, brief cells.Brief) shelf.Row {
	row := shelf.Row{
		Key: brief.Project + "/" + brief.Cell.ID, Mark: shelf.Bad, Title: strings.TrimPrefix(brief.Cell.ID, "cell_") + "  " + brief.Cell.Title, Value: brief,
		Page: func(r shelf.Reader, p *shelf.Page) error { return fill(r, p, refOf(brief)) },
	}
	switch brief.State {
	case cells.OK:
		row.Mark = shelf.Good
	case cells.Running:
		row.Mark, row.Detail = shelf.Active, r.T("running")
	case cells.Interrupted:
		row.Detail = r.T("interrupted")
	}
	if brief.Cell.IsFinal() {
		row.Detail = "★ " + r.T("final")
	}
	return row
}

func fill(r shelf.Reader, p *shelf.Page, ref cells.CellRef) error {
	d, err := shelf.Get(r, cells.OpDetail, ref)
	if err != nil {
		return err
	}
	cell, own := d.Cell, row(r, d.Brief)
	p.Title, p.Mark, p.Status, p.Value = cell.ID+"  "+cell.Title, own.Mark, cmp.Or(own.Detail, r.T(d.State)), d.Brief
	var changed, shown []string
	for _, file := range d.Files {
		changed = append(changed, file.Changed...)
	}
	if slices.Sort(changed); len(changed) > 0 {
		p.Warning(r.T("Changed or missing since it ran: %s", strings.Join(slices.Compact(changed), ", ")))
	}
	if len(cell.Drift) > 0 {
		p.Warning(r.T("The environment differed from the lock; see Drift below."))
	}
	p.Warning(strings.Join(cell.Warnings, "\n"))
	if d.State != cells.OK {
		p.Code(cell.StderrTail, syntax.Plain)
	}
	for _, file := range d.Files {
		name := file.Artifact.Path
		extension := strings.ToLower(path.Ext(name))
		if stem := name[:len(name)-len(extension)]; len(shown) < mostFigures && !slices.Contains(shown, stem) && slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg"}, extension) {
			if image, err := shelf.Get(r, cells.OpImage, cells.ImageRef{CellRef: ref, Path: name}); err == nil {
				p.Figure(image, extension)
				shown = append(shown, stem)
			}
		}
	}
	p.Heading(r.T("Feedback"))
	for _, file := range d.Files {
		for _, feedback := range file.Artifact.Feedback {
			p.Text(feedback.Text)
			p.Aside(strings.TrimSuffix(path.Base(file.Artifact.Path)+" · "+feedback.By, " · "))
		}
	}
	p.Heading(r.T("Code"))
	p.Warning(d.Problem)
	p.Code(d.Code, languageOf(cell))
	p.Heading(r.T("Output"))
	if p.Code(cell.StdoutTail, syntax.Plain); d.State == cells.OK {
		p.Code(cell.StderrTail, syntax.Plain)
	}
	p.Heading(r.T("Provenance"))
	for _, fact := range d.Facts() {
		p.Field(r.T(fact[0]), fact[1])
	}
	for _, file := range d.Files {
		p.Field(r.T("Made"), file.Artifact.Path+"  "+file.Note())
	}
	p.Field(r.T("Drift"), strings.Join(cell.Drift, "\n"))
	p.Heading(r.T("Other versions"))
	for _, version := range d.Lineage {
		if version.Cell.ID != cell.ID {
			p.Link(row(r, version))
		}
	}
	return nil
}
