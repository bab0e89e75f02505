package runtime

import (
	"cmp"
	"strings"

	"github.com/google/uuid"

	"omicos/environment"
	"omicos/ui/dialog"
	"omicos/ui/form"
	"omicos/ui/pane"
)

func (p *Pane) venvFields() (name, wheels *form.Field) {
	t := p.env.T
	return form.Text(t("Name"), "").Placeholder(t("after its packages")),
		form.Folder(p.env, t("Wheels"), "").Placeholder(t("the package index")).Help(t("A folder of the project. With one, no network is used."))
}

func (p *Pane) askPackages(add bool) {
	t := p.env.T
	packages := form.Text(t("Packages"), "").Required().Example("scanpy omicverse").Help(t("Names, with spaces between. You see the lock before anything is installed."))
	name, wheels := p.venvFields()
	opened := form.Open(p.env, t("New environment"), t("continue"), []*form.Field{packages, name, wheels}, func(f *form.Form) {
		in := environment.ResolveInput{Add: add, WheelDirectory: wheels.Value()}
		for word := range strings.FieldsSeq(packages.Value()) {
			in.Requested = append(in.Requested, strings.TrimSuffix(word, ","))
		}
		pane.Call(p.env, environment.OpResolve, in, form.Then(f, func(lock environment.Lock) {
			p.approveLock(environment.CreateInput{Title: name.Value(), Lock: lock, WheelDirectory: wheels.Value(), WriteLock: true})
		}))
	})
	if add {
		opened.Note = t("It also gets the packages of the selected one, which stays as it is.")
	}
}

func (p *Pane) askLock() {
	file := form.Path(p.env, p.env.T("Lock"), environment.LockFile).Required().Help(p.env.T("Or any requirements file with versions and hashes."))
	name, wheels := p.venvFields()
	form.Open(p.env, p.env.T("Rebuild an environment from a lock"), p.env.T("review"), []*form.Field{file, name, wheels}, func(f *form.Form) {
		path := p.path(file)
		pane.Go(p.env, func() (environment.Lock, error) { return environment.ReadLock(path) }, form.Then(f, func(lock environment.Lock) {
			p.approveLock(environment.CreateInput{Title: name.Value(), Lock: lock, WheelDirectory: wheels.Value()})
		}))
	})
}

func (p *Pane) path(field *form.Field) string {
	if field.Value() == "" {
		return ""
	}
	return p.env.Path(field.Value())
}

func (p *Pane) approveLock(in environment.CreateInput) {
	in.OperationID, in.Title = uuid.NewString(), cmp.Or(in.Title, in.Lock.Title())
	lines := in.Summary()
	if in.WriteLock {
		lines = append([]string{p.env.T("This becomes the project's %s.", environment.LockFile), ""}, lines...)
	}
	p.approve(in.Title, lines, func() { pane.Ask(p.env, environment.OpCreate, in, p.watch(environments)) })
}

func (p *Pane) askBase() {
	t := p.env.T
	file := form.Path(p.env, t("Descriptor"), "").Placeholder(environment.Builtin().Title).Help(t("A file that names another Python than the built-in pin."))
	archive := form.Path(p.env, t("Archive"), "").Placeholder(t("download it")).Help(t("A copy of the archive. With one, no network is used."))
	form.Open(p.env, t("Install a base Python"), t("review"), []*form.Field{archive, file}, func(f *form.Form) {
		file, archive := p.path(file), p.path(archive)
		pane.Go(p.env, func() (environment.Descriptor, error) { return environment.LoadDescriptor(file, archive) }, form.Then(f, func(spec environment.Descriptor) {
			var lines []string
			for _, fact := range spec.Facts() {
				lines = append(lines, t(fact[0]), "  "+fact[1])
			}
			in := environment.BaseInput{OperationID: uuid.NewString(), Spec: spec}
			p.approve(spec.Title, lines, func() { pane.Ask(p.env, environment.OpInstallBase, in, p.watch(basePython)) })
		}))
	})
}

func (p *Pane) approve(title string, lines []string, install func()) {
	warning := p.env.T("It runs with your permissions. A hash pins the bytes, not their safety.")
	pager := dialog.Page(p.env, p.env.T("Install %s?", title), append([]string{warning}, lines...))
	pager.Accept, pager.AcceptHint = install, "install"
}

func (p *Pane) watch(section string) func(environment.Receipt) {
	return func(begun environment.Receipt) {
		p.view.Show(section, begun.ID)
		p.view.Open(installPage(begun.ID))
	}
}
