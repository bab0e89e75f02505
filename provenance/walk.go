package provenance

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"omicos/execution"
	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/kernel/usage"
	"omicos/store"
)

// loaded is a step as it is in any trail.
type loaded struct {
	Step
	files []usage.File
	// extended leads into files.
	extended map[usage.Path]int
}

// Trail follows a file or an execution back as far as the history goes.
func (c *Checker) Trail(ctx context.Context, in Request) (trail Trail, err error) {
	if (in.Path == "") == (in.Execution == "") {
		return trail, op.Errorf(op.Invalid, "give either a path or an execution")
	}
	if !c.current {
		c.host.Executions.TakeInJournals()
		if err := catchUp(c.host); err != nil {
			return trail, err
		}
	}
	c.current, c.whole = true, in.Whole
	w := walk{Checker: c, ctx: ctx, trail: &trail, in: map[string]*Step{}}
	if in.Path == "" {
		if c.steps[in.Execution] == nil {
			in.Execution = c.host.Executions.Resolve(in.Execution)
		}
		var step *Step
		if step, err = w.step(in.Execution); err == nil && step.Lost {
			_, err = c.host.Executions.Brief(in.Execution)
		}
	} else if trail.File, err = c.asked(ctx, in.Path); err == nil {
		err = w.follow(trail.File)
	}
	for i := 0; err == nil && i < len(trail.Steps); i++ {
		err = w.expand(trail.Steps[i])
	}
	if err != nil {
		return Trail{}, err
	}
	w.judge()
	return trail, context.Cause(ctx)
}

type walk struct {
	*Checker
	ctx   context.Context
	trail *Trail
	in    map[string]*Step
}

// step adds an execution to the trail, unless it is there.
func (w walk) step(id string) (*Step, error) {
	if step := w.in[id]; step != nil {
		return step, nil
	}
	l, err := w.load(w.ctx, id)
	if err != nil {
		return nil, err
	}
	step := new(l.Step)
	step.Inputs = nil
	for _, input := range l.Inputs {
		step.Inputs = append(step.Inputs, new(*input))
	}
	w.in[id], w.trail.Steps = step, append(w.trail.Steps, step)
	return step, nil
}

func (w walk) expand(step *Step) error {
	for _, input := range step.Inputs {
		// What made an earlier file of that name may have nothing to do with this one.
		if input.Origin != nil && input.Origin.Match != SamePath {
			if err := w.follow(input); err != nil {
				return err
			}
		}
	}
	for _, earlier := range step.After {
		if _, err := w.step(earlier.ID); err != nil {
			return err
		}
	}
	return nil
}

// follow adds the step that made a file and, if that only added to it, those that made the rest.
func (w walk) follow(file *File) error {
	for file != nil && file.Origin != nil && file.Origin.Execution != "" {
		step, err := w.step(file.Origin.Execution)
		if err != nil {
			return err
		}
		path, l := file.Origin.made.Path, w.steps[step.ID]
		if file.Origin.Observed == usage.Saved && len(l.files) > 0 {
			return w.wholeRun(step, l.files[len(l.files)-1].Holds)
		}
		file = nil
		if at, extended := l.extended[path]; extended && !slices.ContainsFunc(step.Inputs, func(f *File) bool { return f.Path == path }) {
			earlier := w.input(w.ctx, step, l.files[at], *l.files[at].Extended)
			if step.Inputs = append(step.Inputs, earlier); earlier.Origin != nil && earlier.Origin.Match != SamePath {
				file = earlier
			}
		}
	}
	return nil
}

// wholeRun puts a run's other cells behind its last, since its notebook has the outputs of all.
func (w walk) wholeRun(last *Step, cells []string) error {
	known := map[string]bool{}
	for _, earlier := range last.After {
		known[earlier.ID] = true
	}
	last.After = slices.Clip(last.After)
	for _, id := range slices.Backward(cells) {
		if _, err := w.step(id); err != nil {
			return err
		} else if !known[id] {
			last.After = append(last.After, execution.Dependency{ID: id})
		}
	}
	return nil
}

// judge lists the changes. What the trail's own steps did to a file after it was read is none.
func (w walk) judge() {
	replaced := map[usage.Path]*Step{}
	for _, step := range w.trail.Steps {
		w.noteReplaced(step, replaced)
	}
	listed := map[usage.Path]bool{}
	for _, step := range w.trail.Steps {
		for _, input := range step.Inputs {
			if by := replaced[input.Path]; input.Status != Unchanged && by != nil && !by.EndedAt.Before(step.EndedAt) {
				input.Status = Superseded
			} else if input.Status == Missing && isTemporary(input) {
				input.Status = Temporary
			} else if input.Status != Unchanged && !listed[input.Path] {
				listed[input.Path], w.trail.Changes = true, append(w.trail.Changes, Change{string(input.Path), input.Status, step.ID})
			}
		}
	}
}

// temporaryName matches what Python's tempfile, R's tempdir and mktemp make, wherever TMPDIR is.
var temporaryName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|/)(tmp[a-z0-9_]{8}|Rtmp[[:alnum:]]{6}|tmp\.[[:alnum:]]{10})($|[/.])`)
})

// isTemporary is false for a file whose making is not in the trail, since that is then all that is left of its source.
func isTemporary(file *File) bool {
	return file.Origin != nil && file.Origin.Execution != "" && file.Origin.Match == SameFile && temporaryName().MatchString(string(file.Path))
}

func (c *Checker) load(ctx context.Context, id string) (*loaded, error) {
	if l := c.steps[id]; l != nil {
		return l, nil
	}
	get := c.host.Executions.Brief
	if c.whole {
		get = c.host.Executions.Get
	}
	r, err := get(id)
	if op.CodeOf(err) == op.NotFound {
		c.steps[id] = &loaded{Step: Step{ID: id, Lost: true, Gaps: []string{"its record is no longer in the ledger"}}}
		return c.steps[id], nil
	} else if err != nil {
		return nil, err
	}
	l := &loaded{extended: map[usage.Path]int{}, Step: Step{
		ID: r.ID, Kernel: r.Kernel, Count: r.Count, Language: r.Language, Code: r.Code, Environment: r.Environment,
		By: r.By, State: r.State, StartedAt: r.StartedAt, EndedAt: r.EndedAt, Gaps: gapsOf(r.Trace),
	}}
	if r.Trace != nil {
		l.After, l.Unset, l.Parameters = r.Trace.After, r.Trace.Unset, r.Trace.Parameters
	}
	if err := c.host.Ledger.View(func(tx store.Tx) (err error) {
		l.files, err = execution.FilesOf(tx, id)
		return err
	}); err != nil {
		return nil, err
	}
	for at, file := range l.files {
		if file.Read != nil {
			l.Inputs = append(l.Inputs, c.input(ctx, &l.Step, file, *file.Read))
		} else if file.Extended != nil {
			l.extended[file.Path] = at
		}
	}
	if ctx.Err() == nil {
		c.steps[id] = l
	}
	return l, context.Cause(ctx)
}

func (c *Checker) input(ctx context.Context, step *Step, file usage.File, read filehash.Entry) *File {
	s := sighting{c.hashed(ctx, file.Path, read, step.EndedAt), file.Path, file.Target, step.EndedAt}
	origin := c.origin(ctx, &s)
	if origin != nil && origin.Execution == step.ID {
		origin = nil
	}
	return &File{
		Path: file.Path, Target: file.Target, Bytes: s.Size, SHA256: s.SHA256, Status: c.status(ctx, file.Path, s.Entry), Observed: file.How, Origin: origin,
	}
}

func gapsOf(trace *execution.Trace) (gaps []string) {
	if trace == nil || trace.How == "" {
		return []string{"its files were not recorded"}
	}
	if trace.How == usage.Named {
		gaps = append(gaps, "only files that its code names, or that it held open, are known")
	} else if trace.Programs {
		gaps = append(gaps, "it ran programs, which may have used files that no command names")
	}
	if trace.Cut {
		gaps = append(gaps, "it used more files than are recorded")
	}
	if trace.Restored {
		gaps = append(gaps, "its kernel began with saved variables, whose origin is not known")
	}
	return gaps
}
