package pipelines

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"omicos/internal/human"
	"omicos/notebook/params"
	"omicos/pipeline"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/form"
	"omicos/ui/pane"
	"omicos/ui/pipelines/edit"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// earlier is a run to repeat: its parameters and its executor fill the form.
type earlier struct {
	parameters params.Map
	executor   pipeline.Executor
}

func parametersOf(d pipeline.Definition) params.Map {
	parameters, _ := params.FromJSON(d.Parameters).(params.Map)
	return parameters
}

// askStart asks how to run a file, or without a path a saved definition, and then shows what would run.
func (p *Pane) askStart(d pipeline.Definition, path string, like *earlier) {
	env := p.env
	like = cmp.Or(like, &earlier{})
	where := form.Choice(env.T("Run on"), string(like.executor), form.Option{Label: env.T("as its steps ask")},
		form.Option{Value: string(pipeline.OnSlurm), Label: "Slurm"}, form.Option{Value: string(pipeline.Locally), Label: env.T("this machine")}).
		Help(env.T("Unless you choose, the steps that name resources become Slurm jobs."))
	reuse := form.Toggle(env.T("Reuse results"), true).Help(env.T("Leave out the steps whose code, inputs, outputs and environment have not changed."))
	fields := []*form.Field{where, reuse}
	var parameters []parameter
	var kept []string
	for _, entry := range parametersOf(d) {
		next := newParameter(env, entry)
		if value, had := like.parameters.Get(entry.Name); had {
			if before := newParameter(env, params.Entry{Name: entry.Name, Value: value}); before.field != nil && before.shown != next.shown {
				next, kept = before, append(kept, env.T("%s is %s, not the file's %s", entry.Name, before.shown, params.JSON(entry.Value)))
			}
		}
		if parameters = append(parameters, next); next.field != nil {
			fields = append(fields, next.field)
		}
	}
	opened := form.Open(env, env.T("Run %s", d.Title), env.T("review"), fields, func(f *form.Form) {
		var values params.Map
		for _, parameter := range parameters {
			value, ok := parameter.read()
			if !ok {
				f.Refuse(parameter.field, env.T("This must be a number."))
				return
			}
			values = append(values, params.Entry{Name: parameter.Name, Value: value})
		}
		in := pipeline.PlanInput{Definition: d, Options: pipeline.Options{Source: path, Executor: pipeline.Executor(where.Value()), Reuse: reuse.On()}}
		f.Note = env.T("Checking what has changed…")
		then := form.Then(f, func(plan pipeline.Plan) { p.review(in, plan) })
		pane.Go(env, func() (_ pipeline.Plan, err error) {
			if path != "" {
				in.Definition, err = pipeline.ReadFile(env.Root, filepath.Join(env.Root, path), values)
			} else if chosen := params.JSON(values); len(values) > 0 && string(chosen) != string(params.JSON(parametersOf(d))) {
				in.Definition.ID, in.Definition.Parameters = "", chosen
			}
			if err != nil {
				return pipeline.Plan{}, err
			}
			return pipeline.OpPlan.Call(env.Context, env.Client, in)
		}, func(plan pipeline.Plan, err error) {
			if f.Note = ""; env.Showing(f) {
				then(plan, err)
			}
		})
	})
	if kept != nil {
		opened.Note = env.T("As in that run, %s.", human.Few(kept, "; ", env.T))
	}
}

// review shows the dry run, and starts on enter.
func (p *Pane) review(in pipeline.PlanInput, plan pipeline.Plan) {
	env := p.env
	if plan.Active != "" {
		p.openRun(plan.Active)
		env.Say("It is running already.")
		return
	}
	if plan.UpToDate {
		env.Say("%s is up to date, so nothing needs to run.", human.Headline(in.Definition.Title, 60))
		return
	}
	operation := uuid.NewString()
	pager := dialog.PageFitted(env, env.T("Run %s", in.Definition.Title), func(width int) []string { return describePlan(env, plan, min(width, 72)) })
	pager.AcceptHint, pager.Accept = "start", func() {
		pane.Ask(env, pipeline.OpDefine, in.Definition, func(d pipeline.Definition) {
			pane.Ask(env, pipeline.OpStart, pipeline.StartInput{DefinitionID: d.ID, OperationID: operation, Options: in.Options}, func(run pipeline.Run) { p.openRun(run.ID) })
		})
	}
}

func describePlan(env *pane.Env, plan pipeline.Plan, width int) (rows []string) {
	for _, step := range plan.Steps {
		symbol, verdict := env.Paint(theme.Marker, "▸"), env.T("will run")
		switch step.Verdict {
		case "reuse":
			symbol, verdict = mark(env, pipeline.Reused)
		case "maybe":
			symbol, verdict = env.Paint(theme.Aside, "?"), env.T("may run")
		}
		if step.Samples > 0 && step.Verdict == "run" {
			verdict = pane.Dotted(verdict, env.T("%d of %d samples", step.Stale, step.Samples))
		}
		if step.Slurm && step.Verdict != "reuse" {
			verdict = pane.Dotted(verdict, "Slurm")
		}
		if step.Gate && step.Verdict != "reuse" {
			verdict = pane.Dotted(verdict, env.T("asks first"))
		}
		if rows = append(rows, draw.Spread(symbol+" "+render.Plain(step.ID, width), " "+verdict, width)); step.Why != "" {
			for _, row := range env.Aside(env.Phrase(step.Why), width) {
				rows = append(rows, " "+row)
			}
		}
	}
	if len(plan.Withheld) > 0 {
		rows = append(append(rows, ""), env.Aside(env.T("The steps name variables that they do not get: %s. To pass them, list them in pass_env.", strings.Join(plan.Withheld, ", ")), width)...)
	}
	return append(rows, "", env.Paint(theme.Aside, env.T("Code runs with your own permissions. omicos is not a sandbox.")))
}

// runAgain runs a run's file as it is now, or its definition if it had none.
func (p *Pane) runAgain() {
	env, run := p.env, p.run.Run
	pane.Ask(env, pipeline.OpDefinition, pipeline.ID{ID: run.DefinitionID}, func(d pipeline.Definition) {
		like := &earlier{parametersOf(d), run.Executor}
		if run.Source == "" {
			p.askStart(d, "", like)
			return
		}
		pane.Go(env, func() (edit.File, error) { return edit.Open(env.Root, run.Source) }, pane.Shown(env, func(file edit.File) {
			p.askStart(file.Definition, file.Path, like)
		}))
	})
}
