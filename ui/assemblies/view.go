// Package assemblies is the part of the Figures pane in which figures become the panels of a page.
package assemblies

import (
	"cmp"
	"fmt"

	"github.com/google/uuid"

	"omicos/figures/assembly"
	"omicos/figures/page"
	"omicos/figures/studio"
	"omicos/record"
	"omicos/store"
	"omicos/ui/draw"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// View lists assemblies, or edits one. It implements pane.Pane.
type View struct {
	env   *pane.Env
	shelf *shelf.View
	// editor is nil while the list is shown.
	editor *editor
}

// New returns the view.
func New(env *pane.Env) *View {
	v, pictures := &View{env: env}, new(gallery)
	v.shelf = shelf.New(env, shelf.Section{Title: "Assemblies", List: list(pictures, ""), Empty: func() string {
		return env.T("An assembly is a figure of lettered panels, at a journal's width. Press %s to make one.", env.Key(v.scope(), "new"))
	}})
	return v
}

// Scopes lists the keys of the list and of the editor.
func Scopes() []keys.Scope { return []keys.Scope{new(View).scope(), new(editor).scope()} }

func (v *View) scope() keys.Scope {
	return keys.Scope{Name: "assemblies", Title: "Assemblies", Within: "shelf", Actions: []keys.Action{
		keys.New.Do("New assembly", func() { v.Compose() }),
		shelf.Act(v.shelf, "edit", "Edit the assembly", v.edit).As(keys.Edit),
		shelf.Act(v.shelf, "export", "Export the assembly", func(a *assembly.Assembly) { export(v.env, a, new(assembly.Preference)) }).As(keys.Export),
		shelf.Act(v.shelf, "export-as", "Export with a preference", func(a *assembly.Assembly) { exportAs(v.env, a) }).On("p"),
		shelf.Act(v.shelf, "review", "Review the assembly", v.review).As(keys.Review),
		shelf.Act(v.shelf, "why", "Show where its panels came from", func(a *assembly.Assembly) { why(v.env, a.Title, a.Layout.Panels) }).As(keys.Why),
		shelf.Cite(v.env, func() (e shelf.Evidence) {
			if a, selected := shelf.Selected[*assembly.Assembly](v.shelf); selected {
				e = shelf.Evidence{Kind: "assembly", ID: a.ID, Title: a.Title}
			}
			return e
		}),
	}}
}

// Compose adds figures to the assembly that is being edited, or to a new one. Without any, it asks for one.
func (v *View) Compose(figureIDs ...string) {
	if v.editor == nil {
		v.edit(nil)
	}
	if len(figureIDs) == 0 {
		v.editor.pick()
	}
	var origins []assembly.Origin
	for _, id := range figureIDs {
		origins = append(origins, assembly.Origin{FigureID: id})
	}
	v.editor.add(origins...)
}

func (v *View) edit(a *assembly.Assembly) {
	v.editor = newEditor(v.env, a, func(id string) {
		v.editor = nil
		v.shelf.Show("Assemblies", id)
	})
}

// Draw implements pane.View.
func (v *View) Draw(width, height int) draw.Block {
	if v.editor != nil {
		return v.editor.Draw(width, height)
	}
	return v.shelf.Draw(width, height)
}

// Focus implements pane.View.
func (v *View) Focus() pane.Focus {
	if v.editor != nil {
		return pane.Focus{Scopes: []keys.Scope{v.editor.scope()}}
	}
	return v.shelf.FocusWith(v.scope())
}

// Editors serves pane.EditorsOf.
func (v *View) Editors() []pane.Editor {
	if v.editor == nil {
		return nil
	}
	return []pane.Editor{v.editor}
}

func editOf(header store.Header) record.Edit {
	return record.Edit{OperationID: uuid.NewString(), ID: header.ID, Revision: header.Revision}
}

func (v *View) review(a *assembly.Assembly) {
	t := v.env.T
	state := form.Choice(t("Decision"), "", form.Option{Value: studio.Approved, Label: t("approved")},
		form.Option{Value: studio.ChangesRequested, Label: t("changes requested")}, form.Option{Value: studio.Withdrawn, Label: t("withdrawn")})
	note := form.Text(t("Note"), "").Required()
	form.Open(v.env, t("Review %s", a.Title), t("review"), []*form.Field{state, note}, func(f *form.Form) {
		decision := record.Decision{Edit: editOf(a.Header), State: state.Value(), Note: note.Value()}
		pane.Call(v.env, assembly.OpReview, decision, form.Then(f, func(*assembly.Assembly) { v.shelf.Refresh() }))
	})
}

// list lists assemblies or, given an ID, the revisions of one.
func list(pictures *gallery, id string) shelf.Lister {
	return func(r shelf.Reader, q shelf.Query) (listing shelf.Listing, err error) {
		found, err := shelf.Get(r, assembly.OpList, record.Query{ID: id, History: id != "", Query: q.Text, Before: q.Before})
		for _, a := range found.Items {
			row := shelf.Row{Key: a.ID, Mark: shelf.MarkOf(a.Review.State), Title: a.Title, Detail: r.Word(a.Review.State), Value: a, Page: load(pictures, assembly.Ref{ID: a.ID})}
			if id != "" {
				row.Key, row.Title, row.Page = fmt.Sprint(a.Revision), r.T("revision %d", a.Revision), load(pictures, a.Ref())
			}
			listing.Rows = append(listing.Rows, row)
		}
		listing.Next = found.Next
		return listing, err
	}
}

func printSize(size page.Size) string {
	width, height := page.Page{Size: size}.Millimetres()
	return fmt.Sprintf("%.4g × %.4g mm", width, height)
}

func load(pictures *gallery, ref assembly.Ref) shelf.Loader {
	return func(r shelf.Reader, p *shelf.Page) error {
		d, err := shelf.Get(r, assembly.OpDetail, ref)
		if err != nil {
			return err
		}
		a := d.Assembly
		p.Title, p.Mark, p.Status, p.Value, p.History = a.Title, shelf.MarkOf(a.Review.State), r.Word(a.Review.State), a, list(pictures, a.ID)
		for i, source := range d.Integrity.Sources {
			if source.Problem != "" {
				p.Warning(page.Name(i, a.Layout.Panels[i].Label) + ": " + r.Phrase(source.Problem))
			}
		}
		preview, err := pictures.paint(r, a.Layout, -1)
		if err != nil {
			return err
		}
		p.Figure(preview, ".png")
		p.Text(a.Caption)
		p.Field(r.T("Size"), printSize(a.Layout.Size))
		p.Field(r.T("Revision"), fmt.Sprintf("%d · %.8s · %s", a.Revision, a.ID, a.Author))
		p.Field(r.T("File"), a.File)
		p.Field(r.T("Note"), a.Review.Note)
		p.Heading(r.T("Panels"))
		for i, source := range d.Integrity.Sources {
			panel := a.Layout.Panels[i]
			p.Field(cmp.Or(panel.Label, fmt.Sprint(i+1)), fmt.Sprintf("%s · %d×%d @ %d, %d", source.Title, panel.Width, panel.Height, panel.X, panel.Y))
		}
		return nil
	}
}

// Page shows the latest revision of an assembly, for another pane.
func Page(id string) shelf.Loader { return load(new(gallery), assembly.Ref{ID: id}) }
