package research

import (
	"os/user"
	"strings"

	"github.com/google/uuid"

	"omicos/research/method"
	"omicos/research/review"
	"omicos/store"
	"omicos/ui/drafts"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

func methodPage(r shelf.Reader, page *shelf.Page, e *method.Entry) error {
	m := e.Method
	page.Text(m.Description)
	page.Markdown(m.Body)
	page.Heading(r.T("About"))
	page.Field(r.T("Name"), m.Name())
	page.Field(r.T("Authors"), strings.Join(m.Authors, ", "))
	page.Field(r.T("Sources"), strings.Join(m.Sources, "\n"))
	page.Field(r.T("Licence"), m.License.ID+"\n"+m.License.Text)
	return nil
}

func (p *Pane) methodActions() []keys.Action {
	k, v := p.methods, p.view
	unpublished := func(e *method.Entry) bool { return e.State != method.Published }
	return []keys.Action{
		shelf.Act(v, "publish-method", "Publish the method", k.decide(method.Published, "Publish the method", "publish"), unpublished).As(keys.Review).Hinted("publish"),
		shelf.Act(v, "edit-method", "Write a new version of the method", func(e *method.Entry) { p.writeMethod(e.Method) }).As(keys.Edit),
		shelf.Act(v, "withdraw-method", "Withdraw the method", k.decide(review.Withdrawn, "Withdraw the method", "withdraw"), k.stands).As(keys.Withdraw).Hinted(""),
		p.only(methodsSection, keys.Import.Do("Import a pack of methods", p.askPack)),
		p.only(methodsSection, keys.Do("checklists", "Add the built-in checklists as drafts", func() {
			pane.Ask(p.env, method.OpImport, method.ImportInput{OperationID: uuid.NewString(), Pack: method.Checklists()}, p.imported)
		}, "B")),
	}
}

func (p *Pane) imported(entries []*method.Entry) {
	p.view.Show(methodsSection, entries[0].ID)
	p.env.Say("A method can be pinned once you have published it.")
}

func (p *Pane) askPack() {
	env := p.env
	field := form.Path(p.env, env.T("File"), "").Required()
	form.Open(env, env.T("Import a pack of methods"), "import", []*form.Field{field}, func(f *form.Form) {
		path := p.env.Path(field.Value())
		shelf.Fetch(env, func(r shelf.Reader) ([]*method.Entry, error) {
			pack, err := method.ReadPack(path)
			if err != nil {
				return nil, err
			}
			return shelf.Get(r, method.OpImport, method.ImportInput{OperationID: uuid.NewString(), Pack: pack})
		}, form.Then(f, p.imported))
	})
}

func (p *Pane) newMethod() {
	m := method.Method{Version: "1.0.0", License: method.License{ID: "CC-BY-4.0", Text: "Creative Commons Attribution 4.0 International"}}
	pane.Go(p.env, user.Current, func(me *user.User, err error) {
		if err == nil {
			m.Authors = []string{me.Username}
		}
		p.writeMethod(m)
	})
}

func (p *Pane) writeMethod(m method.Method) {
	t := p.env.T
	title, description := form.Text(t("Title"), m.Title).Required(), prose(t("Summary"), m.Description).Required()
	key := form.Text(t("Key"), m.Key).Required().Help(t("A short name in lower case, by which pipelines pin it."))
	version := form.Text(t("Version"), m.Version).Required().Help(t("A method never changes, so other words need another version."))
	body := prose(t("Method"), m.Body).Required()
	authors, readAuthors := form.List(form.Text, t("Authors"), m.Authors)
	sources, readSources := form.List(form.Text, t("Sources"), m.Sources)
	licence, terms := form.Text(t("Licence"), m.License.ID).Required(), prose(t("Its terms"), m.License.Text).Required()
	fields, operationID := []*form.Field{title, key, version, description, body, authors.Required(), sources.Placeholder("https://…"), licence, terms}, uuid.NewString()
	drafts.Form(p.env, "method:"+m.Name(), t("Method"), "save", fields, func(f *form.Form) {
		pane.Call(p.env, method.OpImport, method.ImportInput{OperationID: operationID, Pack: method.Pack{Schema: method.Schema, Methods: []method.Method{{
			Key: key.Value(), Version: version.Value(), Title: title.Value(), Description: description.Value(), Body: body.Value(),
			Authors: readAuthors(), Sources: readSources(), License: method.License{ID: licence.Value(), Text: terms.Value()},
		}}}}, form.Then(f, p.imported))
	})
}

// methodNames has the published methods, once they have arrived.
func (p *Pane) methodNames() func() []string {
	var names []string
	pane.Ask(p.env, method.Kind.OpRead, review.Query{State: method.Published}, func(page store.Page[*method.Entry]) {
		for _, e := range page.Items {
			names = append(names, e.Method.Name())
		}
	})
	return func() []string { return names }
}
