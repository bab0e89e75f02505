package gallery

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"omicos/execution"
	"omicos/figures/studio"
	"omicos/internal/op"
	"omicos/record"
	"omicos/ui/drafts"
	"omicos/ui/form"
	"omicos/ui/pane"
	"omicos/ui/syntax"
	"omicos/ui/viewer"
)

func (p *Pane) withDetail(then func(studio.Detail)) func(tile) {
	return func(t tile) { pane.Ask(p.env, studio.OpDetail, t.ref, then) }
}

func (p *Pane) view(d studio.Detail) {
	pane.Ask(p.env, studio.OpContent, studio.ContentInput{Ref: d.Figure.Ref()}, func(data []byte) {
		viewer.Open(p.env, []viewer.Figure{{Data: data, Extension: d.Figure.Artifact.Extension()}})
	})
}

// changed shows a figure's new revision wherever the old one was.
func (p *Pane) changed(f *studio.Figure) {
	p.all.restart()
	if p.saved.restart(); p.reading {
		p.open(studio.Ref{ID: f.ID})
	}
	p.env.Say("Saved revision %d of %s: %s.", f.Revision, f.Title, worded(p.env.T, f.Review.State))
}

// caption edits an earlier revision's words into a new one, which is how to go back to them.
func (p *Pane) caption(d studio.Detail) {
	env, f := p.env, d.Figure
	declared := env.T("One on each line. They are kept as declared, and not checked.")
	title, caption := form.Text(env.T("Title"), f.Title).Required(), form.Long(env.T("Caption"), f.Caption, syntax.Plain)
	methods := form.Long(env.T("Methods"), strings.Join(f.Methods, "\n"), syntax.Plain).Help(declared)
	data := form.Long(env.T("Data"), strings.Join(f.DataReferences, "\n"), syntax.Plain).Help(declared)
	opened := drafts.Form(env, "figure:"+f.Ref().ID, env.T("Save the figure"), "save", []*form.Field{title, caption, methods, data}, func(at *form.Form) {
		in := f.Edited(uuid.NewString())
		in.Revision = d.Latest
		in.Words = studio.Words{Title: title.Value(), Caption: caption.Value(), Methods: methods.Lines(), DataReferences: data.Lines()}
		pane.Call(env, studio.OpSave, in, form.Then(at, p.changed))
	})
	if f.Revision < d.Latest {
		opened.Note = env.T("These are the words of revision %d. Saving puts them in place of revision %d.", f.Revision, d.Latest)
	} else if f.Review.Actor != nil {
		opened.Note = env.T("Saving makes it a draft again.")
	}
}

func (p *Pane) review(d studio.Detail) {
	env, f := p.env, d.Figure
	if f.Revision < d.Latest {
		env.Warn("Only the latest revision can be reviewed.")
		return
	}
	var states []form.Option
	for _, state := range []string{studio.Approved, studio.ChangesRequested, studio.Withdrawn} {
		states = append(states, form.Option{Value: state, Label: worded(env.T, state)})
	}
	state, note := form.Choice(env.T("Decision"), "", states...), form.Text(env.T("Note"), "").Required()
	form.Open(env, env.T("Review %s", f.Title), env.T("record"), []*form.Field{state, note}, func(at *form.Form) {
		decision := record.Decision{Edit: f.Edited(uuid.NewString()).Edit, State: state.Value(), Note: note.Value()}
		pane.Call(env, studio.OpReview, decision, form.Then(at, p.changed))
	}).Note = env.T("This records your decision on revision %d. It does not validate the science.", f.Revision)
}

func (p *Pane) export(d studio.Detail) {
	env, f := p.env, d.Figure
	var extensions []string
	for _, file := range d.Files {
		extensions = append(extensions, file.Extension())
	}
	if d.Drawing {
		extensions = slices.Compact(append(extensions, ".pdf", ".svg"))
	}
	name := form.Path(env, env.T("File"), filepath.Join("figures", f.FileName())).Required().Suggested()
	format, replace := form.Choice(env.T("Format"), "", form.Options(extensions...)...), form.Toggle(env.T("Replace it"), false)
	taken := false
	form.Open(env, env.T("Export %s", f.Name()), env.T("export"), []*form.Field{name, format, replace.When(func() bool { return taken })}, func(at *form.Form) {
		path, force, done := name.Value(), replace.On(), form.Then[studio.Exported](at, nil)
		if execution.MimeOf(path) == "" && !strings.HasSuffix(path, "/") {
			path += format.Value()
		}
		target := env.Path(path)
		if strings.HasSuffix(path, "/") {
			target += "/"
		}
		pane.Go(env, func() (studio.Exported, error) { return studio.Export(env.Context, env.Client, f.Ref(), target, force) }, func(wrote studio.Exported, err error) {
			taken = op.CodeOf(err) == op.Conflict
			if done(wrote, err); err == nil {
				env.Say("Exported %s, with its provenance.", strings.TrimPrefix(wrote.Path, env.Root+"/"))
			}
		})
	}).Note = env.T("Its code, environment and review go beside it as JSON, with nothing redacted.")
}
