package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/kernel"
	"omicos/kernel/observe"
	"omicos/notebook/checkpoint"
	"omicos/notebook/params"
	"omicos/store"
)

const (
	checkpointTag = "checkpoint"
	// A checkpoint is taken once the work since the last one has taken this
	// long, and this many times what that one cost.
	worthSaving = 2 * time.Second
	costShare   = 5
)

// checkpoints is a run's use of the checkpoint store.
type checkpoints struct {
	store checkpoint.Store
	trail checkpoint.Trail
	// earlier are the checkpoints that this run builds on, by their number of cells.
	earlier map[int]kernel.Snapshot
	// stopped is true once a cell has failed: no later state is a good one.
	stopped       bool
	unsaved, cost time.Duration
}

// openCheckpoints goes without them, and says so, where they could not be trusted.
func (r *runner) openCheckpoints() error {
	why := observe.Available()
	if r.spec.Jupyter != nil {
		why = errors.New("a Jupyter kernel cannot save its variables")
	}
	if why != nil {
		r.Reporter.Warn("every cell runs, and no checkpoint is taken: " + why.Error())
		return nil
	}
	opened, err := checkpoint.Open(r.Launcher.Settings.Checkpoints)
	if err != nil {
		return err
	}
	r.spec.Observe = true
	if r.language == kernel.Python {
		r.spec.Env = kernel.WithSteadySets(r.spec.Env)
	}
	r.checkpoints = &checkpoints{store: opened, trail: checkpoint.Trail{Own: r.ownFiles(opened.Folder)}}
	return nil
}

// ownFiles recognises what omicos, a scheduler or an interpreter leaves around a run.
func (r *runner) ownFiles(checkpoints string) func(string) bool {
	// Each job has a temporary folder of its own.
	known := []string{filepath.Clean(os.Getenv("TMPDIR"))}
	for _, path := range []string{r.Input, r.Output} {
		absolute, _ := filepath.Abs(path)
		folder, _ := filepath.EvalSymlinks(filepath.Dir(absolute))
		known = append(known, filepath.Join(folder, filepath.Base(path)))
	}
	return func(path string) bool {
		return slices.Contains(known, path) || strings.HasPrefix(path, checkpoints) || checkpoint.IsLitter(path)
	}
}

func (r *runner) code(steps []int) (sources []string) {
	for _, i := range steps {
		source := r.source[i].Source()
		if condition := r.condition(r.source[i]); condition != "" {
			source = fmt.Sprintf("if (%s\n) {\n%s\n}", condition, source)
		}
		sources = append(sources, source)
	}
	return sources
}

// keys names the state after each step, by all that leads to it but files: the
// folder, the software, the code, and the environment variables that the code names.
func (r *runner) keys(steps []int) (keys []string) {
	variables := map[string]string{}
	for _, variable := range r.kernel.Env() {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	key := variables["PWD"] + r.kernel.Environment().Fingerprint
	for step, source := range r.code(steps) {
		cell, named := r.source[steps[step]], map[string]string{}
		for word := range params.Names(source) {
			if value, set := variables[word]; set && word != "_" {
				named[word] = value
			}
		}
		key = store.Hash(jsonx.Raw([]any{key, source, cell.HasTag(mayFailTag), named}))
		keys = append(keys, key)
	}
	return keys
}

// afterCell takes a checkpoint if one is due. A failure to is no failure of the run.
func (r *runner) afterCell(ctx context.Context, step Step, result kernel.Result) {
	c, done := r.checkpoints, r.steps[:step.Number]
	c.trail.Add(result.Files)
	c.unsaved, c.stopped = c.unsaved+step.Took, c.stopped || step.Status == Failed
	last := done[len(done)-1]
	if c.stopped || c.unsaved < max(worthSaving, costShare*c.cost) && !r.source[last].HasTag(checkpointTag) {
		return
	}
	started := time.Now()
	saved := &checkpoint.Checkpoint{
		Files: c.trail.Files(), Variables: checkpoint.VariablesOf(r.kernel.Env()), Earlier: c.earlier, Widgets: r.kernel.Widgets(),
	}
	r.mu.Lock()
	for number, i := range done {
		if saved.Outputs = append(saved.Outputs, r.cells[i].outputs.Outputs()); r.cells[i].status == Skipped {
			saved.Skipped = append(saved.Skipped, number)
		} else {
			saved.History = append(saved.History, r.source[i].Source())
		}
	}
	r.mu.Unlock()
	defer context.AfterFunc(ctx, r.kernel.Interrupt)()
	var err error
	switch {
	case c.trail.Gap != "":
		err = errors.New(c.trail.Gap)
	case len(r.overflow.files) > 0:
		err = errors.New("a cell's text has overflowed into a file")
	default:
		err = c.store.Save(r.keys(done)[len(done)-1], r.kernel, saved)
	}
	c.unsaved, c.cost = 0, time.Since(started)
	if err != nil {
		r.Reporter.Warn(fmt.Sprintf("no checkpoint after cell %d: %v", last+1, err))
		return
	}
	r.Reporter.Note(fmt.Sprintf("Checkpoint after cell %d: %s, %s (%s)",
		last+1, human.Count(saved.Snapshot.Saved, "variable"), human.Bytes(saved.Bytes), human.Duration(c.cost)))
}

// resume restores the last checkpoint that holds, and says why each later one does not.
func (r *runner) resume(ctx context.Context) error {
	keys, tried := r.keys(r.steps), false
	for done, key := range slices.Backward(keys) {
		saved, err := r.checkpoints.store.Find(key)
		if saved == nil && err == nil {
			continue
		}
		if tried = true; err == nil {
			err = r.usable(saved)
		}
		if err == nil {
			stop := context.AfterFunc(ctx, r.kernel.Kill)
			err = saved.Restore(r.kernel)
			stop()
			if err == nil {
				// Importing the user's modules again may have written to files.
				err = r.filesHold(saved)
			}
			if err == nil {
				r.keep(saved)
				return nil
			}
			r.kernel.Kill()
			fresh, startErr := kernel.Start(ctx, r.spec)
			if startErr != nil {
				return startErr
			}
			r.kernel = fresh
		}
		r.Reporter.Note(fmt.Sprintf("The checkpoint after cell %d is not used: %v", r.steps[done]+1, err))
	}
	if !tried {
		r.Reporter.Note("No checkpoint has this code, these parameters and this environment; starting from the top")
	}
	return nil
}

func (r *runner) filesHold(saved *checkpoint.Checkpoint) error {
	if changed := r.checkpoints.trail.Changed(saved); changed != "" {
		here, _ := os.Getwd()
		return errors.New(strings.Replace(changed, here+"/", "", 1))
	}
	return nil
}

func (r *runner) usable(saved *checkpoint.Checkpoint) error {
	if err := r.filesHold(saved); err != nil {
		return err
	}
	used, others := checkpoint.VariablesOf(r.kernel.Env()).Since(saved)
	if len(used) > 0 {
		return errors.New("the environment differs in " + strings.Join(used, ", "))
	}
	if len(saved.Outputs) < len(r.steps) {
		for done, snapshot := range lineage(saved) {
			reads, err := r.kernel.Reads(r.code(r.steps[done:]))
			if err != nil {
				return err
			}
			if obstacles := snapshot.Obstacles(reads); len(obstacles) > 0 {
				return fmt.Errorf("later cells need what cannot be restored, so it is computed again: %s", checkpoint.Describe(obstacles))
			}
		}
	}
	if len(others) > 0 {
		r.Reporter.Warn("the environment differs from the checkpoint's in " + strings.Join(others, ", ") +
			", which no cell or script names; if the results depend on that, run without --resume")
	}
	return nil
}

// lineage is a checkpoint's snapshot and those that it builds on, by their number of cells.
func lineage(saved *checkpoint.Checkpoint) map[int]kernel.Snapshot {
	all := map[int]kernel.Snapshot{len(saved.Outputs): saved.Snapshot}
	maps.Copy(all, saved.Earlier)
	return all
}

// withKeptWidgets is a kernel that also reports the widgets which the kept outputs show.
type withKeptWidgets struct {
	kernel.Kernel
	kept jsontext.Value
}

func (k withKeptWidgets) Widgets() jsontext.Value {
	const mediaType = "application/vnd.jupyter.widget-state+json"
	var kept, live jsonx.Object
	if jsonx.Unmarshal(k.kept, &kept) != nil || jsonx.Unmarshal(k.Kernel.Widgets(), &live) != nil {
		return k.kept
	}
	models := map[string]jsontext.Value{}
	kept.Child(mediaType).Decode("state", &models)
	live.Child(mediaType).Decode("state", &models)
	return jsonx.Raw(live.With(mediaType, live.Child(mediaType).With("state", models)))
}

// keep gives the cells before a restored checkpoint their outputs.
func (r *runner) keep(saved *checkpoint.Checkpoint) {
	r.checkpoints.trail.Continue(saved.Files)
	r.checkpoints.earlier = lineage(saved)
	if saved.Widgets != nil {
		r.kernel = withKeptWidgets{r.kernel, saved.Widgets}
	}
	for number, outputs := range saved.Outputs {
		c := &r.cells[r.steps[number]]
		c.status, c.count, c.kept, c.changed = Completed, number+1, true, true
		if slices.Contains(saved.Skipped, number) {
			c.status, c.count = Skipped, 0
		}
		for _, output := range outputs {
			c.outputs.Add(output)
		}
	}
	r.Reporter.Note(fmt.Sprintf("Resuming after cell %d, from the checkpoint of %s; the outputs of %s are kept",
		r.steps[len(saved.Outputs)-1]+1, saved.SavedAt.Local().Format(time.DateTime), human.Count(len(saved.Outputs), "cell")))
}
