package research

import (
	"slices"
	"strings"

	"omicos/record"
	"omicos/research/dossier"
	"omicos/research/evidence"
	"omicos/research/review"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/shelf"
)

func (p *Pane) dossierPage(r shelf.Reader, page *shelf.Page, e *dossier.Entry) error {
	page.Markdown(e.Finding)
	page.Heading(r.T("Evidence"))
	err := p.linkEvidence(r, page, e.Sources, e)
	page.Heading(r.T("Limitations"))
	page.Markdown(e.Limitations)
	page.Gap()
	page.Field(r.T("Tags"), strings.Join(e.Tags, ", "))
	return err
}

func (p *Pane) dossierActions() []keys.Action {
	k, v := p.dossiers, p.view
	return []keys.Action{
		shelf.Act(v, "review-dossier", "Mark the dossier reviewed", k.decide(dossier.Reviewed, "Mark the dossier reviewed", "save"), k.waits).As(keys.Review),
		shelf.Act(v, "edit-dossier", "Edit the dossier, and capture its evidence anew", func(e *dossier.Entry) { p.editDossier(e) }).As(keys.Edit),
		shelf.Act(v, "support-dossier", "Add evidence to the dossier", p.supportDossier).On("+").Hinted("evidence"),
		shelf.Act(v, "withdraw-dossier", "Withdraw the dossier", k.decide(review.Withdrawn, "Withdraw the dossier", "withdraw"), k.stands).As(keys.Withdraw).Hinted(""),
	}
}

func (p *Pane) supportDossier(e *dossier.Entry) {
	p.pickEvidence(func(added shelf.Evidence) { p.editDossier(e, added) })
}

// editDossier has a switch for each source, old or added.
func (p *Pane) editDossier(e *dossier.Entry, added ...shelf.Evidence) {
	t := p.env.T
	title, finding := form.Text(t("Title"), e.Title).Required(), prose(t("Finding"), e.Finding).Required()
	limitations := prose(t("Limitations"), e.Limitations).Help(t("What this evidence does not show."))
	tags, readTags := form.List(form.Text, t("Tags"), e.Tags)
	fields := []*form.Field{title, finding, limitations, tags}
	var offered []evidence.Source
	var switches []*form.Field
	offer := func(source evidence.Source, title string) {
		if !slices.ContainsFunc(offered, func(other evidence.Source) bool { return other.ID == source.ID }) {
			offered = append(offered, source)
			switches = append(switches, form.Toggle(t("Cite")+" "+render.Plain(title, 18), true).Help(pane.Dotted(p.env.Word(string(source.Kind)), title)))
		}
	}
	for _, pin := range e.Sources {
		offer(pin.Source, pin.Title)
	}
	for _, cited := range added {
		offer(sourceOf(cited), cited.Title)
	}
	p.dossiers.change(e, "edit", t("Dossier"), "save", append(fields, switches...), func(base *dossier.Entry, edit record.Edit) request[*dossier.Entry] {
		// What somebody else has cited meanwhile stays.
		sources := slices.DeleteFunc(evidence.Sources(base.Sources), func(source evidence.Source) bool { return slices.Contains(offered, source) })
		for i, source := range offered {
			if switches[i].On() {
				sources = append(sources, source)
			}
		}
		content := dossier.Content{Title: title.Value(), Finding: finding.Value(), Limitations: limitations.Value(), Tags: readTags()}
		return ask(dossier.OpSave, dossier.Draft{Edit: edit, Content: content, Sources: sources})
	}).Note = p.dossiers.undoes(e)
}
