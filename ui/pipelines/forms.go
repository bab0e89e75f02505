package pipelines

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omicos/kernel"
	"omicos/pipeline"
	"omicos/ui/dialog"
	"omicos/ui/drafts"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/pipelines/edit"
	"omicos/ui/syntax"
)

func (p *Pane) notEditable() string {
	return cmp.Or(p.noValidFile(), p.env.Because(!p.files.opened.Editable(), "Forms need each step under its own [[steps]]; use your editor."))
}

func (p *Pane) editScope() keys.Scope {
	f := &p.files
	move := func(by int) func() {
		return func() {
			if to := f.steps.Index + by; to >= 0 && to < len(f.opened.Definition.Steps) {
				p.save(f.opened.Swap(f.steps.Index, to), to, nil)
			}
		}
	}
	change := func() {
		file, at := f.opened, f.steps.Index
		p.askStep(file.Definition.Steps[at], at, func(step pipeline.Step) edit.File { return file.WithStep(at, step) })
	}
	add := func(by int) func() {
		return func() {
			file, at := f.opened, f.steps.Index+by
			p.askStep(pipeline.Step{Language: file.Definition.Language}, at, func(step pipeline.Step) edit.File { return file.Insert(at, step) })
		}
	}
	return keys.Scope{Name: "pipeline-steps", Title: "The steps in a file", Within: "pipeline-file", Actions: []keys.Action{
		keys.Do("open", "Open the step in a form", change, "enter").Hinted("open").Unless(p.notEditable),
		keys.Do("add-below", "Add a step below", add(1), "b").Hinted("add").Unless(p.notEditable),
		keys.Do("add-above", "Add a step above", add(0), "a").Unless(p.notEditable),
		keys.Delete.Do("Delete the step", p.askDelete).Unless(p.notEditable),
		keys.MoveDown.Do("Move the step down", move(1)).Hinted("").Unless(p.notEditable),
		keys.MoveUp.Do("Move the step up", move(-1)).Hinted("").Unless(p.notEditable),
	}}
}

// save writes a file and selects one of its steps. A mistake shows in the form, if there is one.
func (p *Pane) save(file edit.File, step int, from *form.Form) {
	saved := func(file edit.File) {
		p.files.saves++
		p.files.set(p.files.items, file.Path)
		p.showFile(file, nil)
		p.files.steps.Move(step - p.files.steps.Index)
		p.onRuns, p.inSteps = false, true
		p.env.Say("Saved %s.", file.Path)
	}
	if from == nil {
		pane.Go(p.env, file.Save, pane.Shown(p.env, saved))
	} else {
		pane.Go(p.env, file.Save, form.Then(from, saved))
	}
}

func (p *Pane) askDelete() {
	file, at := p.files.opened, p.files.steps.Index
	dialog.Confirm(p.env, p.env.T("Delete %s?", file.Definition.Steps[at].ID), p.env.T("%s is taken out of %s. The files that it has written stay.", file.Definition.Steps[at].ID, file.Path), p.env.T("Delete it"), func() { p.save(file.Without(at), at, nil) })
}

// askName makes a file, from a saved definition or else from a first step.
func (p *Pane) askName(from *pipeline.Definition) {
	env := p.env
	path := form.Text(env.T("File"), "").Placeholder("pipeline.toml").Help(env.T("The path is taken from the project's folder."))
	title := form.Text(env.T("Title"), "").When(func() bool { return from == nil })
	form.Open(env, env.T("New pipeline"), env.T("continue"), []*form.Field{path, title}, func(f *form.Form) {
		stem := strings.TrimSuffix(filepath.Clean(cmp.Or(path.Value(), "pipeline")), ".toml")
		name := stem + ".toml"
		pane.Go(env, func() (os.FileInfo, error) { return os.Lstat(filepath.Join(env.Root, name)) }, func(_ os.FileInfo, missing error) {
			switch {
			case missing == nil || !filepath.IsLocal(name):
				f.Refuse(path, env.T("Give a new name inside the project."))
			case from != nil:
				p.save(edit.New(env.Root, name, *from), 0, f)
			default:
				f.Close()
				p.askStep(pipeline.Step{Language: kernel.Python}, 0, func(step pipeline.Step) edit.File {
					d := pipeline.Definition{Title: cmp.Or(title.Value(), filepath.Base(stem)), Language: kernel.Python, Steps: []pipeline.Step{step}}
					if step.Language == kernel.R {
						d.Language = kernel.R
					}
					return edit.New(env.Root, name, d)
				})
			}
		})
	})
}

func (p *Pane) askSettings() {
	env, file := p.env, p.files.opened
	d := file.Definition
	title := form.Text(env.T("Title"), d.Title).Required()
	inputs, readInputs := form.Paths(env, env.T("Inputs"), d.Inputs)
	parameters := form.Long(env.T("Parameters"), file.Parameters(), syntax.Python).Example("min_genes = 200").
		Help(env.T(`One on each line, as in tissue = "lung". Steps find them in pipeline_parameters.`))
	resources, readResources := resourceFields(env, env.T("Slurm defaults"), d.Resources)
	drafts.Form(env, "pipeline:"+file.Path, file.Path, "save", append([]*form.Field{title, inputs, parameters}, resources...), func(f *form.Form) {
		if d.Title, d.Inputs = title.Value(), readInputs(); readResources(f, &d.Resources) {
			p.save(file.WithSettings(d, parameters.Value()), p.files.steps.Index, f)
		}
	})
}

func (p *Pane) askStep(step pipeline.Step, at int, apply func(pipeline.Step) edit.File) {
	env := p.env
	const script, notebook = "file", "notebook"
	id := form.Text(env.T("Name"), step.ID).Required().Help(env.T("Letters, digits, _ and -."))
	title := form.Text(env.T("Title"), map[bool]string{true: step.Title}[step.Title != step.ID])
	kind := form.Choice(env.T("Runs as"), cmp.Or(map[bool]string{true: script}[step.File != ""], map[bool]string{true: notebook}[step.Notebook != ""], string(step.Language)),
		form.Option{Value: string(kernel.Python), Label: "Python"}, form.Option{Value: string(kernel.R), Label: "R"}, form.Option{Value: string(pipeline.Bash), Label: env.T("shell")},
		form.Option{Value: script, Label: env.T("script")}, form.Option{Value: notebook, Label: env.T("notebook")})
	inFile := func() bool { return kind.Value() == script || kind.Value() == notebook }
	path := form.Text(env.T("File"), step.File+step.Notebook).Among(p.paths).Required().When(inFile).Help(env.T("The path is taken from the project's folder."))
	code := form.Long(env.T("Code"), step.Code, syntax.Named(string(step.Language))).Required().When(func() bool { return !inFile() })
	inputs, readInputs := form.Paths(env, env.T("Reads"), step.Inputs)
	outputs, readOutputs := form.Paths(env, env.T("Writes"), step.Outputs)
	each := form.Text(env.T("For each row"), step.Each).Among(p.paths).Placeholder(env.T("of a sample sheet")).
		Help(env.T("The step runs once for each row. A column is {column} in its paths, $column in the shell, and a parameter in code."))
	gate := form.Toggle(env.T("Gate"), step.Gate).Help(env.T("The run waits for your word before this step."))
	saved := *cmp.Or(step.Checkpoint, &pipeline.StepCheckpoint{})
	checkpoint, readCheckpoint := form.Paths(env, env.T("Checkpoint"), saved.Files)
	checkpoint.Help(env.T("Files in which the step saves its variables, so that a recovery can go on from there."))
	restore := form.Long(env.T("Restore with"), saved.RestoreCode, syntax.Named(string(step.Language))).Required().When(func() bool { return checkpoint.Value() != "" })
	resources, readResources := resourceFields(env, env.T("Slurm job"), step.Resources)
	fields := slices.Concat([]*form.Field{id, title, kind, path, code, inputs, outputs, each, gate, checkpoint, restore}, resources)
	drafts.Form(env, "step:"+p.files.opened.Path+":"+step.ID, cmp.Or(step.ID, env.T("New step")), "save", fields, func(f *form.Form) {
		next := pipeline.Step{ID: id.Value(), Title: title.Value(), Each: each.Value(), Gate: gate.On(), Inputs: readInputs(), Outputs: readOutputs(), Fresh: step.Fresh, Kernel: step.Kernel}
		switch kind.Value() {
		case script:
			next.File = path.Value()
		case notebook:
			next.Notebook = path.Value()
		default:
			next.Language, next.Code = kernel.Language(kind.Value()), code.Value()
		}
		if checkpoint.Value() != "" {
			next.Checkpoint = &pipeline.StepCheckpoint{Files: readCheckpoint(), RestoreCode: restore.Value()}
		}
		if next.Resources = step.Resources; readResources(f, &next.Resources) {
			p.save(apply(next), at, f)
		}
	})
}

func (p *Pane) paths() []string { return p.files.paths }

func resourceFields(env *pane.Env, label string, r pipeline.Resources) ([]*form.Field, func(*form.Form, *pipeline.Resources) bool) {
	wanted := form.Toggle(label, r != pipeline.Resources{}).Help(env.T("What is left empty comes from [slurm] in your settings, or from the cluster."))
	text := func(label, value, example string) *form.Field {
		return form.Text("  "+label, value).Placeholder(example).When(wanted.On)
	}
	count := func(n int) string { return strings.TrimLeft(strconv.Itoa(n), "0") }
	cpus, gpus := text("CPUs", count(r.CPUs), ""), text("GPUs", count(r.GPUs), "")
	size, span := text("RAM", r.Memory, env.T("such as %s", "16G")), text(env.T("Time"), r.Time, env.T("such as %s", "4h"))
	partition, account := text(env.T("Partition"), r.Partition, ""), text(env.T("Account"), r.Account, "")
	return []*form.Field{wanted, cpus, size, span, gpus, partition, account}, func(f *form.Form, into *pipeline.Resources) (ok bool) {
		if !wanted.On() {
			*into = pipeline.Resources{}
			return true
		}
		into.Memory, into.Time, into.Partition, into.Account = size.Value(), span.Value(), partition.Value(), account.Value()
		if into.CPUs, ok = f.Int(cpus); ok {
			into.GPUs, ok = f.Int(gpus)
		}
		if *into == (pipeline.Resources{}) { // or nothing would mark it as a job
			into.CPUs = 1
		}
		return ok
	}
}
