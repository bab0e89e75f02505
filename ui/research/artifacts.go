package research

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/research/artifact"
	"omicos/research/lab"
	"omicos/ui/dialog"
	"omicos/ui/drafts"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/syntax"
)

const mostFilesShown = 500

func (p *Pane) listArtifacts(r shelf.Reader, q shelf.Query) (shelf.Listing, error) {
	index, err := shelf.Get(r, artifact.OpList, lab.At{})
	var rows []shelf.Row
	for _, a := range slices.Backward(index.Artifacts) {
		row := shelf.Row{Title: a.Name, Detail: pane.Dotted(strings.Join(a.Tags, ", "), fmt.Sprint("v", a.LatestVersion)), Page: p.artifactPage(a.Name, nil)}
		if a.Deprecated != nil {
			row.Mark = shelf.Retired
		}
		rows = append(rows, row)
	}
	return shelf.Matching(rows, q), err
}

func (p *Pane) artifactPage(name string, version artifact.Number) shelf.Loader {
	return func(r shelf.Reader, page *shelf.Page) error {
		a, err := shelf.Get(r, artifact.OpShow, artifact.Ref{Name: name, Version: version})
		if err != nil {
			return err
		}
		page.Title, page.Status, page.Value = a.Name, fmt.Sprint("v", a.Version.Version), a
		page.History = func(_ shelf.Reader, q shelf.Query) (shelf.Listing, error) {
			var rows []shelf.Row
			for _, n := range slices.Backward(a.Versions) {
				rows = append(rows, shelf.Row{Title: fmt.Sprint("v", n), Page: p.artifactPage(name, n)})
			}
			return shelf.Matching(rows, q), nil
		}
		if deprecated := cmp.Or(a.Deprecated, a.AllDeprecated); deprecated != nil {
			page.Warning(pane.Dotted(r.T("Not to be used"), deprecated.Reason))
		}
		page.Text(a.Description)
		page.Field(r.T("Written by"), pane.Dotted(r.Phrase(a.Author), when(a.Created)))
		page.Field(r.T("Environment"), a.Provenance.Environment)
		page.Field(r.T("Note"), a.Provenance.Notes)
		page.Code(a.Provenance.Command, syntax.Shell)
		page.Heading(r.T("Files"))
		p.linkFiles(r, page, a.Folder, a.Files)
		page.Heading(r.T("Inputs"))
		p.linkFiles(r, page, "", a.Provenance.InputHashes)
		return nil
	}
}

func (p *Pane) linkFiles(r shelf.Reader, page *shelf.Page, folder string, files []artifact.File) {
	for _, file := range files[:min(len(files), mostFilesShown)] {
		page.Link(shelf.Row{Title: file.Path, Detail: pane.Dotted(human.Bytes(file.Bytes()), fmt.Sprintf("%.12s", file.SHA256)), Go: func() {
			p.inRoot(filepath.Join(folder, file.Path), func(path string) { p.fileRow(path, "").Go() })
		}})
	}
	if len(files) > mostFilesShown {
		page.Aside(r.T("omicos artifact show lists all %d.", len(files)))
	}
}

func refTo(a artifact.Shown) artifact.Ref {
	return artifact.Ref{Name: a.Name, Version: a.Version.Version}
}

func (p *Pane) artifactActions() []keys.Action {
	v := p.view
	return []keys.Action{
		shelf.Act(v, "verify", "Check the version's files against their hashes", p.verify).On("c").Hinted("check"),
		shelf.Act(v, "reproduce", "Run the version's command again, and compare", p.reproduce, func(a artifact.Shown) bool { return a.Provenance.Command != "" }).As(keys.Run).Hinted("reproduce"),
		shelf.Act(v, "save-version", "Save the artifact's next version", p.saveArtifact).As(keys.Edit),
		shelf.Act(v, "deprecate", "Mark the version, or the artifact, as not to be used", p.deprecate).As(keys.Withdraw).Hinted(""),
	}
}

// outcome runs an operation once, and opens a page on its result.
func outcome[In, Out any](p *Pane, def op.Def[In, Out], in In, fill func(shelf.Reader, *shelf.Page, Out)) {
	p.env.Say("working…")
	pane.Ask(p.env, def, in, func(out Out) {
		p.env.Notice = pane.Notice{}
		if !p.onScreen() {
			p.env.Say("A result waits in the Research pane.")
		}
		p.view.Open(func(r shelf.Reader, page *shelf.Page) error {
			fill(r, page, out)
			return nil
		})
	})
}

func (p *Pane) verify(a artifact.Shown) {
	outcome(p, artifact.ToolVerify, refTo(a), func(r shelf.Reader, page *shelf.Page, v artifact.Verification) {
		if page.Title = fmt.Sprint(v.Name, " v", v.Version); v.Status == "ok" {
			page.Link(shelf.Row{Mark: shelf.Good, Title: r.T("Every file is as it was saved (%d checked).", v.Checked)})
		}
		for _, file := range v.Mismatches {
			page.Link(shelf.Row{Mark: shelf.Bad, Title: file.Path, Detail: r.T("changed")})
		}
		for _, file := range v.Missing {
			page.Link(shelf.Row{Mark: shelf.Bad, Title: file.Path, Detail: r.T("missing")})
		}
		for _, path := range v.Unrecorded {
			page.Link(shelf.Row{Mark: shelf.Stale, Title: path, Detail: r.T("not recorded")})
		}
	})
}

// reproduce shows all of the command first, since it comes from a file that anybody may have written.
func (p *Pane) reproduce(a artifact.Shown) {
	env, command := p.env, a.Provenance.Command
	lines := dialog.Lines(env.T("This runs in a scratch folder, with your rights. The saved version stays as it is.") + "\n\n" + human.Visible(command))
	pager := dialog.Page(env, env.T("Run the version's command again, and compare"), lines)
	pager.AcceptHint, pager.Accept = env.T("run"), func() {
		env.Close(pager)
		outcome(p, artifact.ToolReproduce, artifact.ReproduceInput{Ref: refTo(a), Execute: true, Command: command}, reproductionParts)
	}
}

func reproductionParts(r shelf.Reader, page *shelf.Page, made artifact.Reproduction) {
	run := cmp.Or(made.Run, new(artifact.Run))
	if page.Title, page.Mark, page.Status = fmt.Sprint(made.Name, " v", made.Version), shelf.Bad, r.T("not reproduced"); run.Reproduced {
		page.Mark, page.Status = shelf.Good, r.T("reproduced")
	}
	page.Warning(run.Error)
	for i, files := range [][]artifact.Outcome{run.Files, made.InputStates} {
		page.Heading([]string{r.T("Files"), r.T("Inputs")}[i])
		for _, file := range files {
			page.Link(shelf.Row{Mark: shelf.MarkOf(file.State), Title: file.Path, Detail: r.T(file.State)})
		}
	}
	page.Field(r.T("Kept in"), run.Kept)
	page.Heading(r.T("Output"))
	page.Code(human.Text(run.OutputTail), syntax.Plain)
}

// saveArtifact begins from an earlier version, or from a blank one.
func (p *Pane) saveArtifact(a artifact.Shown) {
	t := p.env.T
	name, description := form.Text(t("Name"), a.Name).Required(), form.Text(t("Summary"), a.Description)
	sources, readSources := form.Paths(p.env, t("Files"), a.Provenance.Sources)
	inputs, readInputs := form.Paths(p.env, t("Inputs"), a.Provenance.Inputs)
	command := form.Long(t("Command"), a.Provenance.Command, syntax.Shell).Help(t("What makes the files. With it, the version can be reproduced."))
	environment := form.Path(p.env, t("Lock file"), cmp.Or(a.Provenance.EnvFile, new(artifact.File)).Path).Help(t("A file that lists the packages, such as requirements.txt or renv.lock."))
	note, tags := form.Text(t("Note"), ""), form.Text(t("Tags"), "").Several()
	fields := []*form.Field{name, sources.Required(), description, inputs, command, environment, note, tags}
	title := t("Save the artifact's next version")
	if a.Name == "" {
		title = t("New artifact")
	}
	drafts.Form(p.env, "artifact:"+a.Name, title, "save", fields, func(f *form.Form) {
		pane.Call(p.env, artifact.ToolSave, artifact.SaveInput{
			Name: name.Value(), Sources: readSources(), Description: description.Value(), Command: command.Value(),
			Inputs: readInputs(), EnvFile: environment.Value(), Notes: note.Value(), Tags: tags.Values(),
		}, form.Then(f, func(saved artifact.Shown) {
			p.view.Show(artifactsSection, saved.Name)
			p.env.Say("Saved %s.", pane.Dotted(fmt.Sprint(saved.Name, " v", saved.Version.Version), strings.Join(p.env.Phrases(saved.Warnings), "; ")))
		}))
	})
}

func (p *Pane) deprecate(a artifact.Shown) {
	t := p.env.T
	reason, all := form.Text(t("Reason"), "").Required(), form.Toggle(t("All versions"), false)
	drafts.Form(p.env, "deprecate:"+a.Name, t("Mark the version, or the artifact, as not to be used"), "save", []*form.Field{reason, all}, func(f *form.Form) {
		in := artifact.DeprecateInput{Name: a.Name, Version: a.Version.Version, Reason: reason.Value()}
		if all.On() {
			in.Version = nil
		}
		pane.Call(p.env, artifact.ToolDeprecate, in, form.Then(f, func(artifact.Shown) { p.view.Refresh() }))
	}).Note = fmt.Sprint(a.Name, " v", a.Version.Version)
}
