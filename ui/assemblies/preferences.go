package assemblies

import (
	"fmt"

	"omicos/figures/assembly"
	"omicos/record"
	"omicos/ui/drafts"
	"omicos/ui/draw"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// Preferences lists and edits publication preferences. It implements pane.Pane.
type Preferences struct {
	env   *pane.Env
	shelf *shelf.View
}

// NewPreferences returns the view.
func NewPreferences(env *pane.Env) *Preferences {
	v := &Preferences{env: env}
	v.shelf = shelf.New(env, shelf.Section{Title: "Preferences", List: listPreferences("", true), Empty: func() string {
		return env.T("A preference keeps the export settings that a journal asks for. Press %s to make one.", env.Key(v.scope(), "new"))
	}})
	return v
}

// PreferenceScopes lists the keys of Preferences.
func PreferenceScopes() []keys.Scope { return []keys.Scope{new(Preferences).scope()} }

func (v *Preferences) scope() keys.Scope {
	return keys.Scope{Name: "preferences", Title: "Preferences", Within: "shelf", Actions: []keys.Action{
		keys.New.Do("New preference", func() { v.edit(new(assembly.Preference)) }),
		shelf.Act(v.shelf, "edit", "Edit the preference", v.edit).As(keys.Edit),
		shelf.Act(v.shelf, "archive", "Archive or restore the preference", v.archive).As(keys.Withdraw).Hinted("archive"),
	}}
}

// Draw implements pane.View.
func (v *Preferences) Draw(width, height int) draw.Block { return v.shelf.Draw(width, height) }

// Focus implements pane.View.
func (v *Preferences) Focus() pane.Focus { return v.shelf.FocusWith(v.scope()) }

func (v *Preferences) archive(p *assembly.Preference) {
	pane.Ask(v.env, assembly.OpArchive, assembly.Archiving{Edit: editOf(p.Header), Archived: !p.Archived}, func(*assembly.Preference) { v.shelf.Refresh() })
}

func (v *Preferences) edit(p *assembly.Preference) {
	t := v.env.T
	name, description, settings := form.Text(t("Name"), p.Name).Required(), form.Text(t("Description"), p.Description), askSettings(v.env, p.Settings)
	drafts.Form(v.env, "preference:"+p.ID, t("Preference"), t("save"), append([]*form.Field{name, description}, settings.fields()...), func(f *form.Form) {
		if chosen, ok := settings.read(f); ok {
			draft := assembly.PreferenceDraft{Edit: editOf(p.Header), Named: assembly.Named{Name: name.Value(), Description: description.Value(), Settings: chosen}}
			shelf.Fetch(v.env, func(r shelf.Reader) (saved *assembly.Preference, err error) {
				if draft.Settings.Font, err = chosen.Font.Hashed(r.Context, v.env.Root); err != nil {
					return nil, err
				}
				return shelf.Get(r, assembly.OpSavePreference, draft)
			}, form.Then(f, func(saved *assembly.Preference) { v.shelf.Show("Preferences", saved.ID) }))
		}
	})
}

// listPreferences lists them or, given an ID, the revisions of one.
func listPreferences(id string, archivedToo bool) shelf.Lister {
	return func(r shelf.Reader, q shelf.Query) (listing shelf.Listing, err error) {
		found, err := shelf.Get(r, assembly.OpPreferences, record.Query{ID: id, History: id != "", Query: q.Text, Before: q.Before})
		for _, p := range found.Items {
			row := shelf.Row{Key: p.ID, Title: p.Name, Detail: r.T("revision %d", p.Revision), Value: p, Page: preferencePage(assembly.Ref{ID: p.ID})}
			if id != "" {
				row.Key, row.Page = fmt.Sprint(p.Revision), preferencePage(assembly.Ref{ID: id, Revision: p.Revision})
			}
			if p.Archived {
				row.Mark, row.Detail = shelf.Retired, r.T("archived")
			}
			if archivedToo || !p.Archived {
				listing.Rows = append(listing.Rows, row)
			}
		}
		listing.Next = found.Next
		return listing, err
	}
}

func preferencePage(ref assembly.Ref) shelf.Loader {
	return func(r shelf.Reader, page *shelf.Page) error {
		found, err := shelf.Get(r, assembly.OpPreferences, record.Query{ID: ref.ID, Revision: ref.Revision})
		if err != nil {
			return err
		}
		p := found.Items[0]
		page.Title, page.Status, page.Value, page.History = p.Name, r.T("revision %d", p.Revision), p, listPreferences(p.ID, true)
		page.Text(p.Description)
		page.Field("dpi", blankIfZero(p.Settings.DPI))
		page.Field(r.T("Attach"), r.T(p.Settings.Attachments))
		page.Field(r.T("Font file"), p.Settings.Font.Path)
		page.Field("SHA-256", p.Settings.Font.SHA256)
		page.Field(r.T("Font licence"), p.Settings.Font.LicenseDeclaration)
		return nil
	}
}

// settingsFields ask for the settings of an export.
type settingsFields struct {
	dpi, attachments, font, licence, hash *form.Field
}

func askSettings(env *pane.Env, from assembly.Settings) (s settingsFields) {
	t := env.T
	s.dpi = form.Text("dpi", blankIfZero(from.DPI)).Placeholder(t("the assembly's own width")).Help(t("How many pixels of the layout make an inch. Images are not resampled."))
	s.attachments = form.Choice(t("Attach"), from.Attachments, form.Option{Value: assembly.WithProvenance, Label: t("provenance")}, form.Option{Value: assembly.WithNothing, Label: t("none")})
	s.font = form.Path(env, t("Font file"), from.Font.Path).Placeholder("Source Sans 3 Bold").Help(t("A TTF or OTF file of the project, for the labels."))
	hasFont := func() bool { return s.font.Value() != "" }
	s.licence = form.Text(t("Font licence"), from.Font.LicenseDeclaration).Help(t("What lets you embed this font.")).When(hasFont)
	s.hash = form.Text("SHA-256", from.Font.SHA256).Placeholder(t("that of the file now")).When(hasFont)
	return s
}

func (s settingsFields) fields() []*form.Field {
	return []*form.Field{s.attachments, s.dpi, s.font, s.licence, s.hash}
}

func (s settingsFields) read(f *form.Form) (settings assembly.Settings, ok bool) {
	if settings.Attachments = s.attachments.Value(); s.font.Value() != "" {
		settings.Font = assembly.Font{Path: s.font.Value(), SHA256: s.hash.Value(), LicenseDeclaration: s.licence.Value()}
	}
	settings.DPI, ok = f.Int(s.dpi)
	return settings, ok
}
