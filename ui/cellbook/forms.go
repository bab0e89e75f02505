package cellbook

import (
	"strings"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/notebook/params"
	"omicos/research/cells"
	"omicos/ui/dialog"
	"omicos/ui/drafts"
	"omicos/ui/form"
	"omicos/ui/pane"
	"omicos/ui/syntax"
)

func (v *View) changed(committed cells.Committed) {
	if v.shelf.Refresh(); committed.GitError != "" {
		v.env.Warn("It is saved, but not committed: %s", committed.GitError)
	}
}

func (v *View) newCell() {
	env, listed := v.env, v.listed.Load()
	title, language := form.Text(env.T("Title"), "").Required(), languageChoice(env, listed.Language)
	code := form.Long(env.T("Code"), "", syntax.Named(string(listed.Language.Kernel()))).Required().
		Help(env.T("Save figures in figures/. The variables params and seed are set."))
	values := form.Text(env.T("Parameters"), "").Several().Example("window = 2000, group = treated")
	seed := form.Text(env.T("Seed"), "42").Required()
	inputs := form.Text(env.T("Inputs"), "").Several().Example("data/counts.csv")
	outputs := form.Text(env.T("Outputs"), "").Several().Example("results/markers.csv")
	drafts.Form(env, "cell:"+listed.Name, env.T("New cell"), env.T("run"), []*form.Field{title, language, code, values, seed, inputs, outputs}, func(f *form.Form) {
		var given params.Map
		for _, pair := range values.Values() {
			name, value, paired := strings.Cut(pair, "=")
			if !paired {
				f.Refuse(values, env.T("Write each as name = value."))
				return
			}
			given = given.With(strings.TrimSpace(name), params.Word(strings.TrimSpace(value)))
		}
		if number, valid := f.Int(seed); valid {
			launch(v, f, cells.ToolRun, cells.RunInput{
				ProjectRef: cells.ProjectRef{Name: listed.Name}, Title: title.Value(), Code: code.Value(), Language: cells.Language(language.Value()),
				Params: cells.ParamsOf(given), Seed: new(int64(number)), Inputs: inputs.Values(), Outputs: outputs.Values(),
			})
		}
	})
}

func languageChoice(env *pane.Env, language cells.Language) *form.Field {
	return form.Choice(env.T("Language"), string(language), form.Option{Value: string(cells.Python), Label: "Python"}, form.Option{Value: string(cells.R)})
}

func (v *View) rerun(brief cells.Brief) {
	env := v.env
	pane.Ask(env, cells.OpDetail, refOf(brief), func(d cells.Detail) {
		code := form.Long(env.T("Code"), d.Code, languageOf(d.Cell)).Required()
		f := drafts.Form(env, "cell:"+brief.Project+"/"+d.Cell.ID, env.T("New version of %s", d.Cell.ID), env.T("run"), []*form.Field{code}, func(f *form.Form) {
			launch(v, f, cells.ToolRerun, cells.RerunInput{CellRef: refOf(brief), EditedCode: code.Value()})
		})
		for _, file := range d.Files {
			if notes := file.Artifact.Feedback; len(notes) > 0 {
				f.Note = "“" + human.Headline(notes[len(notes)-1].Text, 200) + "”"
			}
		}
	})
}

// launch closes the form while its cell runs, and brings it back, as it was, if the cell is refused.
func launch[In any](v *View, f *form.Form, tool op.Def[In, cells.Ran], in In) {
	f.Close()
	v.env.Say("The cell is starting.")
	v.env.After(time.Second, v.shelf.Refresh)
	project := v.project()
	pane.Call(v.env, tool, in, func(ran cells.Ran, err error) {
		if err != nil {
			v.env.Open(f)
			f.Fail(err)
			return
		}
		if v.shelf.Show(Title, project+"/"+ran.CellID); ran.Status == cells.OK {
			v.env.Say("%s has finished.", ran.CellID)
		} else {
			v.env.Warn("%s failed.", ran.CellID)
		}
		v.changed(ran.Committed)
	})
}

func (v *View) addFeedback(brief cells.Brief) {
	env, files := v.env, brief.Cell.Artifacts
	text := form.Long(env.T("Feedback"), "", syntax.Plain).Required()
	file := form.Choice(env.T("File"), files[0], form.Options(files...)...)
	form.Open(env, env.T("Feedback on %s", brief.Cell.ID), env.T("save"), []*form.Field{text, file}, func(f *form.Form) {
		in := cells.FeedbackInput{ProjectRef: refOf(brief).ProjectRef, ArtifactPath: file.Value(), Text: text.Value(), CellID: brief.Cell.ID}
		pane.Call(env, cells.ToolFeedback, in, form.Then(f, func(noted cells.Noted) { v.changed(noted.Committed) }))
	})
}

func (v *View) mark(brief cells.Brief) {
	pane.Ask(v.env, cells.ToolMark, cells.MarkInput{CellRef: refOf(brief), Final: !brief.Cell.IsFinal()}, func(marked cells.Marked) { v.changed(marked.Committed) })
}

func (v *View) stop(brief cells.Brief) {
	pane.Ask(v.env, cells.OpStop, cells.StopInput{ProjectRef: refOf(brief).ProjectRef}, nil)
}

func (v *View) delete(brief cells.Brief) {
	env := v.env
	dialog.Confirm(env, env.T("Delete %s?", brief.Cell.ID), env.T("Its script and figures are removed. Its other outputs and the git history stay."),
		env.T("Delete it"), func() {
			pane.Ask(env, cells.ToolDelete, refOf(brief), func(deleted cells.Deleted) {
				v.shelf.Show(Title, "")
				v.changed(deleted.Committed)
			})
		})
}
