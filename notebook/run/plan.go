// Package run runs a notebook headless. It needs no host and takes no lock, so any number can run at once.
package run

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/project"
	"omicos/internal/safepath"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/notebook/params"
)

// Stream is the path that means standard input or output.
const Stream = "-"

// The tags that a run acts on.
const (
	parametersTag  = "parameters"
	injectedTag    = "injected-parameters"
	mayFailTag     = "raises-exception"
	errorMarkerTag = "papermill-error-cell-tag"
	// SkipTag is the usual value of Options.SkipTag.
	SkipTag = "skip-execution"
)

// Options describe one run.
type Options struct {
	// Input and Output are path templates. An empty Output means IN.out.ipynb.
	Input, Output string
	InPlace       bool
	Parameters    params.Map
	// These add the paths as parameters, under papermill's names.
	InjectInput, InjectOutput bool
	// Papermill follows papermill where omicos differs on purpose.
	Papermill bool

	Launcher kernel.Launcher
	// Kernelspec, Language and Dir override the notebook's own and its folder.
	Kernelspec, Language, Dir string
	Jupyter                   bool

	CellTimeout time.Duration
	AllowErrors bool
	SkipTag     string
	PrepareOnly bool
	HideSource  bool
	// SaveAtEnd leaves out the saves during the run.
	SaveAtEnd bool
	// Checkpoint saves the kernel's state after costly cells. Resume also goes on from such a state.
	Checkpoint, Resume bool
	// Keep, if set, is offered the kernel of a run whose cell has failed. What it returns is added to the run's error.
	Keep func(Remains) error
	// Start, if set, stands in for kernel.Start. It does not go with Resume.
	Start func(context.Context, kernel.Spec) (kernel.Kernel, error)

	// Project gets a journal of the run, if it is marked as one.
	Project  project.Project
	Reporter Reporter
}

// Plan is a notebook with its parameters, ready to run.
type Plan struct {
	Options
	// Input, Output and Dir are now real paths, and Parameters are typed.
	Notebook *notebook.Notebook
	Declared params.Declared
	// Warnings are doubts about the parameters, and chunks that will not run.
	Warnings []string
	// Allowed is the first failure that AllowErrors let the run go past.
	Allowed error

	language kernel.Language
	// assignments is the code that sets the Parameters.
	assignments string
	hasDefaults bool
	// stamp is the state of the output file that the run may replace.
	stamp atomicfile.Stamp
	// toDevice is true when the output is a device or a pipe, which is written once.
	toDevice bool
}

// Load reads the notebook and its parameters cell, and changes nothing.
func Load(options Options) (*Plan, error) {
	p := &Plan{Options: options}
	var err error
	if _, literal := os.Stat(p.Input); literal != nil {
		if p.Input, err = params.Expand(p.Input, params.Builtins().Merge(p.Parameters)); err != nil {
			return nil, err
		}
	}
	if err := refuseRemote(p.Input); err != nil {
		return nil, err
	}
	p.stamp = atomicfile.StampOf(p.Input)
	if p.Notebook, err = read(p.Input); err != nil {
		return nil, err
	}
	if at := tagged(p.Notebook, parametersTag); at >= 0 {
		p.Declared, p.hasDefaults = params.ParseDeclared(p.Notebook.Cells[at].Source()), true
	}
	return p, p.findLanguage()
}

func read(path string) (*notebook.Notebook, error) {
	if path != Stream {
		return notebook.Read(path)
	}
	data, err := io.ReadAll(os.Stdin)
	if err != nil {
		return nil, err
	}
	content, err := notebook.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("standard input %w", err)
	}
	return content, nil
}

func refuseRemote(path string) error {
	if scheme, _, remote := strings.Cut(path, "://"); remote && !strings.Contains(scheme, "/") {
		return fmt.Errorf("%s is a remote path, and omicos reads and writes only local files; copy it with your %s client, or pipe it through -", path, scheme)
	}
	return nil
}

// findLanguage prefers the flag, then the kernelspec named by a flag, then the notebook.
func (p *Plan) findLanguage() (err error) {
	name := p.Notebook.LanguageName()
	if p.Kernelspec != "" {
		specs := p.Launcher.Kernelspecs()
		if at := slices.IndexFunc(specs, func(s kernel.Kernelspec) bool { return strings.EqualFold(s.Name, p.Kernelspec) }); at >= 0 {
			name = specs[at].Language
			p.Notebook.Metadata = p.Notebook.Metadata.With("kernelspec",
				map[string]string{"display_name": specs[at].DisplayName, "language": name, "name": specs[at].Name})
		} else if name = map[string]string{"python3": "python", "python": "python", "ir": "r"}[p.Kernelspec]; name == "" {
			var names []string
			for _, spec := range specs {
				names = append(names, spec.Name)
			}
			return fmt.Errorf("there is no kernelspec %q; installed: %s", p.Kernelspec, cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	p.language, err = kernel.ParseLanguage(cmp.Or(p.Language, name))
	return err
}

// HasParametersCell reports whether a cell is tagged as holding the defaults.
func (p *Plan) HasParametersCell() bool { return p.hasDefaults }

func tagged(content *notebook.Notebook, tag string) int {
	return slices.IndexFunc(content.Cells, func(c notebook.Cell) bool { return c.HasTag(tag) })
}

// Prepare returns a copy of a loaded plan with these parameters added, and its paths settled.
// It shares the notebook until it runs, so a sweep of many samples holds only one.
func (p *Plan) Prepare(more params.Map) (*Plan, error) {
	next := *p
	given, err := p.typedParameters()
	if err != nil {
		return nil, err
	}
	next.Parameters = given.Merge(more)
	for _, step := range []func() error{next.settleOutput, next.settleDir, next.settleParameters, next.checkChunks} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &next, nil
}

func (p *Plan) settleDir() (err error) {
	chosen := p.Dir != "" || p.Papermill
	if !chosen && p.Input != Stream && !atomicfile.IsStream(p.Input) {
		p.Dir = filepath.Dir(p.Input)
	}
	shown := cmp.Or(p.Dir, ".")
	if p.Dir, err = filepath.Abs(p.Dir); err != nil {
		return err
	}
	if info, err := os.Stat(p.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("--cwd %s is not a folder", shown)
	}
	for _, entry := range p.Parameters {
		for _, path := range params.Strings(entry.Value) {
			if !chosen && p.meansCallersFolder(path) {
				return fmt.Errorf("%s is %q, a path that makes sense from here but not from %s, where the notebook runs; "+
					"add --cwd . to run it here, or give an absolute path (--cwd %s runs it as it is)", entry.Name, path, shown, shown)
			}
		}
	}
	return nil
}

// meansCallersFolder reports whether path, or the folder that it would be made in, is found only from here.
func (p *Plan) meansCallersFolder(path string) bool {
	if path == "" || filepath.IsAbs(path) || safepath.Exists(filepath.Join(p.Dir, path)) {
		return false
	}
	return safepath.Exists(path) || safepath.Exists(filepath.Dir(path)) && !safepath.Exists(filepath.Join(p.Dir, filepath.Dir(path)))
}

func (p *Plan) injectedPaths() (paths params.Map) {
	add := func(name, path string) {
		if absolute, err := filepath.Abs(path); err == nil && !p.Papermill && path != Stream {
			path = absolute // the notebook may run in another folder
		}
		paths = paths.With(name, path)
	}
	if p.InjectInput {
		add("PAPERMILL_INPUT_PATH", p.Input)
	}
	if p.InjectOutput {
		add("PAPERMILL_OUTPUT_PATH", p.Output)
	}
	return paths
}

// injected is a copy of the notebook with the parameters in place.
func (p *Plan) injected() *notebook.Notebook {
	content := p.Notebook.Clone()
	content.Cells = slices.DeleteFunc(content.Cells, func(c notebook.Cell) bool { return c.HasTag(errorMarkerTag) })
	if p.Papermill || content.HasStrayIDs() {
		content.Upgrade()
	}
	if p.assignments == "" {
		return content
	}
	cell := notebook.NewCell(notebook.NewID(), notebook.Code, p.assignments)
	cell.SetTags([]string{injectedTag})
	at := tagged(content, injectedTag)
	if at >= 0 {
		cell.ID, content.Cells = content.Cells[at].ID, slices.Delete(content.Cells, at, at+1)
	}
	// Anywhere but right after the defaults, an earlier run's cell would let some of them be used.
	if defaults := tagged(content, parametersTag); at < 0 || defaults >= 0 && !p.Papermill {
		at = defaults + 1
	}
	content.Cells = slices.Insert(content.Cells, at, cell)
	return content
}
