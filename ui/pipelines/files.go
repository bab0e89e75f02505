package pipelines

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/pipeline"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/pipelines/edit"
	"omicos/ui/render"
	"omicos/ui/syntax"
	"omicos/ui/theme"
	"omicos/ui/walk"
)

// files are the project's pipeline files, and the selected one's content.
type files struct {
	items           []string
	list            draw.List
	searching, once bool
	// searchAgain is soon after a quick search, and long after a slow one.
	searchAgain time.Time
	// paths are the project's other files, for completion.
	paths []string

	opened  edit.File
	problem error
	reading bool
	// saves counts our own writes, so that a read from before one is dropped.
	saves int
	steps draw.List
	code  *editor.Editor
}

func (f *files) selected() string {
	if len(f.items) == 0 {
		return ""
	}
	return f.items[f.list.Index]
}

// set replaces the list, and selects a path that it keeps in there.
func (f *files) set(items []string, selected string) {
	if selected != "" {
		items = append(items, selected)
	}
	slices.Sort(items)
	f.items = slices.Compact(items)
	f.list.Index = slices.Index(f.items, selected)
	f.list.SetCount(len(f.items))
}

// findFiles shows at once what is near, and then what a longer search finds.
func (p *Pane) findFiles() {
	f, root := &p.files, p.env.Root
	type found struct{ pipelines, paths []string }
	var search func(within time.Duration)
	search = func(within time.Duration) {
		begun, saves := time.Now(), f.saves
		pane.Go(p.env, func() (all found, _ error) {
			for path := range walk.Files(root, within) {
				if isPipeline(filepath.Join(root, path)) {
					all.pipelines = append(all.pipelines, path)
				} else if len(all.paths) < 20_000 {
					all.paths = append(all.paths, path)
				}
			}
			return all, nil
		}, func(all found, _ error) {
			partial, selected := time.Since(begun) >= within, f.selected()
			if partial || saves != f.saves {
				all.pipelines = append(all.pipelines, f.items...)
			} else if !slices.Contains(all.pipelines, selected) {
				selected = ""
			}
			f.set(all.pipelines, selected)
			f.searchAgain = time.Now().Add(max(2*time.Second, 100*time.Since(begun)))
			if f.paths, f.once, f.searching = all.paths, true, partial && within == walk.Quick; f.searching {
				search(walk.Long)
			}
		})
	}
	if !f.searching {
		f.searching = true
		search(walk.Quick)
	}
}

// isPipeline goes by looks, so that a file with a mistake is listed too.
func isPipeline(path string) bool {
	if !strings.EqualFold(filepath.Ext(path), ".toml") {
		return false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 2<<20 {
		return false
	}
	data, _ := os.ReadFile(path)
	data = bytes.ToLower(bytes.ReplaceAll(data, []byte(" "), nil))
	isPlan := bytes.Contains(data, []byte("\nacceptance=")) && bytes.Contains(data, []byte("objective="))
	return !isPlan && (bytes.Contains(data, []byte("[[steps]")) || bytes.Contains(data, []byte("\nsteps=[")))
}

// readSelectedFile reads a newly selected file, or with again the same one, which others may have changed.
func (p *Pane) readSelectedFile(again bool) {
	f, root := &p.files, p.env.Root
	path, saves := f.selected(), f.saves
	if path == "" {
		f.opened, f.problem = edit.File{}, nil
	}
	if f.reading || path == "" || path == f.opened.Path && !again {
		return
	}
	f.reading = true
	known, valid := f.opened, f.problem == nil
	pane.Go(p.env, func() (edit.File, error) {
		if valid && known.Path == path && !known.Changed() { // its notebooks may be large
			return known, nil
		}
		return edit.Open(root, path)
	}, func(file edit.File, err error) {
		if f.reading = false; saves == f.saves {
			p.showFile(file, err)
		}
	})
}

func (p *Pane) showFile(file edit.File, problem error) {
	f := &p.files
	if file.Path != f.opened.Path {
		f.steps.Index = 0
	}
	if problem != nil {
		file.Definition, p.inSteps = pipeline.Definition{}, p.inSteps && p.onRuns
	}
	f.opened, f.problem = file, problem
	f.steps.SetCount(len(file.Definition.Steps))
}

func (p *Pane) noValidFile() string {
	return p.env.Because(p.files.opened.Definition.ID == "" || p.files.opened.Path != p.files.selected(), "Select a pipeline that has no mistake.")
}

func (p *Pane) fileScope() keys.Scope {
	f := &p.files
	external := func() {
		p.env.EditFile(filepath.Join(p.env.Root, f.selected()), func(err error) {
			if p.readSelectedFile(true); err != nil {
				p.env.Fail(err)
			}
		})
	}
	return keys.Scope{Name: "pipeline-file", Title: "A pipeline's file", Within: "pipelines", Actions: []keys.Action{
		keys.Run.Do("Run the pipeline", func() { p.askStart(f.opened.Definition, f.opened.Path, nil) }).Unless(p.noValidFile),
		keys.Edit.Do("Edit the file in $EDITOR", external).
			Unless(func() string { return p.env.Because(f.selected() == "", "There is no pipeline yet.") }),
		keys.Do("settings", "Edit the title, inputs, parameters and resources", p.askSettings, "t").Hinted(map[bool]string{true: "settings"}[p.inSteps]).Unless(p.notEditable),
	}}
}

func (p *Pane) drawFiles(width, height int) draw.Block {
	f, active := &p.files, !p.onRuns && !p.inSteps
	content := f.list.Draw(p.env.Theme, width-2, height-2, !p.onRuns, func(i, width int) string { return render.Plain(f.items[i], width) })
	if len(f.items) == 0 && f.once {
		content.Add(p.env.Aside(p.env.T("None yet."), width-2)...)
	}
	return titled(p.env, p.env.T("Files"), width, height, active).Around(p.env.Theme, content)
}

func (p *Pane) drawFile(width, height int) (b draw.Block) {
	env, f, d := p.env, &p.files, p.files.opened.Definition
	if len(d.Steps) == 0 {
		return titled(env, f.selected(), width, height, false).Around(env.Theme, draw.Block{Rows: p.instead(width - 2)})
	}
	upper := min(len(d.Steps)+2, height/2)
	box := titled(env, d.Title, width, upper, p.inSteps)
	b = box.Around(env.Theme, f.steps.Draw(env.Theme, width-2, upper-2, p.inSteps, func(i, width int) string {
		step, symbol := d.Steps[i], env.Paint(theme.Aside, "·")
		if step.Gate {
			symbol, _ = mark(env, pipeline.Waiting)
		}
		return draw.Spread(symbol+" "+render.Plain(step.Title, width), env.Paint(theme.Aside, render.Plain(" "+source(env, step), width/2)), width)
	}))
	step := d.Steps[f.steps.Index]
	b.Below(titled(env, step.ID, width, height-upper, false).Around(env.Theme, draw.Block{Rows: p.describeStep(step, width-2, height-upper-2)}))
	return b
}

// instead fills the right side when there are no steps to show.
func (p *Pane) instead(width int) []string {
	env := p.env
	switch {
	case p.files.problem != nil:
		return slices.Concat([]string{""}, draw.Paragraph("", env.Theme.Error.Render(env.Explain(p.files.problem)), width), []string{""},
			env.Aside(env.T("Press %s to open the file in your editor.", env.Key(p.fileScope(), "edit")), width))
	case len(p.files.items) == 0 && p.files.once:
		return slices.Concat([]string{""}, draw.Paragraph("", env.T("A pipeline is a list of steps in a TOML file: Python or R code, scripts, notebooks and shell commands. It runs here or on Slurm, and again only where something has changed."), width),
			[]string{""}, env.Aside(env.T("Press %s to make one.", env.Key(p.scope(), "new")), width))
	}
	return nil
}

func (p *Pane) describeStep(step pipeline.Step, width, height int) (rows []string) {
	env, f := p.env, &p.files
	for _, line := range stepFacts(env, step) {
		rows = append(rows, " "+render.Stream(line, 1<<12)[0])
	}
	if rows != nil {
		rows = append(rows, "")
	}
	if f.code == nil || f.code.Text() != step.Code {
		f.code = editor.New(step.Code, editor.Options{Language: syntax.Named(string(step.Language))})
	}
	f.code.SetWidth(width - 2)
	for _, row := range f.code.Rows(0, min(f.code.Height(), height), env.Theme) {
		rows = append(rows, " "+row)
	}
	return rows
}

func stepFacts(env *pane.Env, step pipeline.Step) []string {
	var gate, checkpoint string
	if step.Gate {
		gate = env.T("asks you before it runs")
	}
	if step.Checkpoint != nil {
		checkpoint = strings.Join(step.Checkpoint.Files, ", ")
	}
	return slices.Concat(env.Fact(env.T("Gate"), gate), env.Fact(env.T("For each row"), step.Each),
		env.Fact(env.T("Reads"), strings.Join(step.Inputs, ", ")), env.Fact(env.T("Writes"), strings.Join(step.Outputs, ", ")),
		env.Fact(env.T("Checkpoint"), checkpoint), env.Fact("Slurm", step.Resources.String()))
}
