package gallery

import (
	"strings"

	"omicos/execution"
	"omicos/figures/studio"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/ui/locale"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/syntax"
)

// fetched is a figure with its image, which is nil if the file is damaged.
type fetched struct {
	studio.Detail
	image []byte
}

func fetch(r shelf.Reader, ref studio.Ref) (got fetched, err error) {
	if got.Detail, err = shelf.Get(r, studio.OpDetail, ref); err == nil && got.Problem == "" {
		got.image, err = shelf.Get(r, studio.OpContent, studio.ContentInput{Ref: got.Figure.Ref()})
	}
	return got, err
}

func pageOf(ref studio.Ref) shelf.Loader {
	return func(r shelf.Reader, page *shelf.Page) error {
		d, err := fetch(r, ref)
		if err != nil {
			return err
		}
		f := d.Figure
		page.Title, page.Value, page.Status = f.Name(), tileOf(r, f), r.T("not saved")
		if f.Revision > 0 {
			page.Mark, page.History = shelf.MarkOf(f.Review.State), revisionsOf(f.ID)
			page.Status = worded(r.T, f.Review.State) + " · " + r.T("revision %d of %d", f.Revision, d.Latest)
		}
		page.Warning(d.Problem)
		if f.Execution.State != execution.Succeeded {
			page.Warning(r.T("The code that drew it did not run to its end."))
		}
		page.Text(f.Caption)
		page.Figure(d.image, f.Artifact.Extension())
		for _, fact := range facts(r.Catalog, d.Detail) {
			page.Field(fact[0], fact[1])
		}
		page.Aside(r.Phrase(d.Note))
		page.Heading(r.T("The code that drew it"))
		page.Code(f.Execution.Code, syntax.Named(string(f.Source.Language)))
		return nil
	}
}

// facts are labels with their values, some of them empty.
func facts(c locale.Catalog, d studio.Detail) [][2]string {
	f := d.Figure
	var files []string
	for _, file := range d.Files {
		files = append(files, strings.ToUpper(file.Extension()[1:])+" "+human.Bytes(int64(file.Bytes)))
	}
	if d.Drawing {
		files = append(files, c.T("PDF and SVG are being drawn"))
	}
	by := func(actor *op.Actor, said string) string {
		if actor == nil || actor.Kind == "" {
			return said
		}
		return said + " · " + c.Phrase(actor.String())
	}
	review := ""
	if f.Revision > 0 {
		review = by(f.Review.Actor, worded(c.T, f.Review.State))
	}
	return [][2]string{
		{c.T("Review"), review},
		{c.T("Note"), f.Review.Note},
		{c.T("Saved by"), c.Phrase(f.Author.String())},
		{c.T("Methods (declared)"), strings.Join(f.Methods, "\n")},
		{c.T("Data (declared)"), strings.Join(f.DataReferences, "\n")},
		{c.T("Drawn"), by(&d.By, pane.When(d.At)+" · "+d.Kernel)},
		{c.T("Files"), strings.Join(files, " · ")},
		{"ID", f.Ref().Short()},
	}
}
