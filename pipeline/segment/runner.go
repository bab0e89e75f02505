package segment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"omicos/execution"
	"omicos/internal/filehash"
	"omicos/internal/project"
	"omicos/internal/safepath"
	"omicos/kernel"
	"omicos/kernel/observe"
	"omicos/kernel/usage"
)

// ErrStopped means that a task did not succeed. Its Event has said why.
var ErrStopped = errors.New("a step did not succeed")

// Runner runs units in one kernel, which it starts when the first task needs it.
type Runner struct {
	// Spec's Dir is the project's root.
	Spec kernel.Spec
	// Folder takes the logs.
	Folder string
	Hashes *filehash.Cache
	// Copier, if nil, is one of the runner's own.
	Copier *execution.Copier

	kernel  *watched
	started Kernel
	tracer  execution.Tracer
}

// Lost reports whether the kernel was started and is gone.
func (r *Runner) Lost() bool {
	if r.kernel == nil {
		return false
	}
	select {
	case <-r.kernel.Ended():
		return true
	default:
		return false
	}
}

// Close lets the kernel exit.
func (r *Runner) Close() {
	if r.kernel != nil {
		r.kernel.Close()
	}
}

// Reset makes the runner as good as new. It keeps a shell's supervisor, which takes longer to start than many a command to run.
func (r *Runner) Reset() {
	r.tracer, r.started.Generation = execution.Tracer{}, uuid.NewString()
	if r.kernel != nil && (!r.kernel.cleared || r.Lost()) {
		r.Close()
		r.kernel = nil
	}
}

func (r *Runner) path(relative string) string { return filepath.Join(r.Spec.Dir, relative) }

// Run runs a unit's tasks in order, until one does not succeed.
func (r *Runner) Run(ctx context.Context, unit Unit, listener Listener) error {
	files, old := r.newTracker(unit), findLeftovers(r.Spec.Dir, unit)
	for i, task := range unit.Tasks {
		if err := listener.Admit(task); err != nil {
			return err
		}
		end := Event{ExecutionID: task.ExecutionID, State: execution.Succeeded}
		if err := r.attempt(ctx, &attempt{Task: task, unit: unit, last: i == len(unit.Tasks)-1, listener: listener, files: files, old: old}, &end); err != nil {
			end.State, end.Error = execution.Failed, err.Error()
			if _, died := errors.AsType[*kernel.Death](err); ctx.Err() != nil {
				end.State, end.Error = execution.Canceled, context.Cause(ctx).Error()
			} else if died {
				end.State = execution.Interrupted
			}
		}
		end.At = time.Now().UTC()
		if err := listener.Report(end); err != nil {
			return err
		}
		if end.State != execution.Succeeded {
			return ErrStopped
		}
	}
	return nil
}

// attempt is a task in progress.
type attempt struct {
	Task
	unit     Unit
	last     bool
	listener Listener
	files    *tracker
	old      leftovers
	log      logFile
}

func (r *Runner) attempt(ctx context.Context, a *attempt, end *Event) (err error) {
	if end.Inputs, err = r.pin(ctx, "input", a.Inputs); err != nil {
		return err
	}
	a.log.path = LogPath(r.Folder, a.ExecutionID)
	paths, err := a.old.clearWay(a.Task)
	if err == nil {
		err = r.perform(ctx, a, end)
		end.Trace = r.trace(a, end)
	}
	for _, path := range paths {
		if partial := a.old.settle(path, err == nil); partial != "" {
			said := fmt.Sprintf("omicos: the earlier %s is back; what this attempt wrote is in %s\n", path, partial)
			a.log.add(kernel.Output{Type: kernel.Stream, Name: kernel.Stderr, Text: strings.ReplaceAll(said, r.Spec.Dir+"/", "")})
		}
	}
	end.Logged = a.log.size > 0
	if err = errors.Join(err, a.log.close()); err != nil {
		end.Trail, end.Left = nil, nil
	}
	return err
}

func (r *Runner) perform(ctx context.Context, a *attempt, end *Event) (err error) {
	if a.Notebook != "" {
		err = r.runNotebook(ctx, a)
	} else {
		err = r.runCode(ctx, a)
	}
	if r.kernel != nil {
		var records []*observe.Record
		end.PeakBytes, records = r.kernel.take()
		end.Read, end.Wrote = a.files.add(records)
	}
	if err == nil && a.last {
		err = r.refuseUnfinished(a.unit)
	}
	if err != nil {
		return err
	}
	// A script may count on its exit to close its files.
	if a.last && !a.unit.KeepsKernel && r.Spec.Language != kernel.Shell {
		r.Close()
	}
	// Code may swallow an interrupt, and leave half of its work.
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if end.Files, err = r.pin(ctx, "declared file", a.Files); err != nil || !a.last {
		return err
	}
	for _, task := range a.unit.Tasks {
		for _, path := range task.Files {
			pins, err := r.pin(ctx, "declared file", []string{path})
			if _, removed := os.Stat(r.path(path)); err != nil && removed == nil {
				return err
			}
			end.Left = append(end.Left, pins...)
		}
	}
	end.Trail = a.files.trail()
	return nil
}

// refuseUnfinished fails if a program that ends with the unit has yet to close a declared file.
func (r *Runner) refuseUnfinished(unit Unit) error {
	if r.kernel == nil {
		return nil
	}
	writers := r.kernel.writers()
	if len(writers) == 0 {
		return nil
	}
	for _, task := range unit.Tasks {
		for _, path := range task.Files {
			if resolved, _ := safepath.Real(r.path(path)); writers[resolved] != "" {
				return fmt.Errorf("%s was still writing %s when the step ended; have the step wait for it, or kill it", writers[resolved], path)
			}
		}
	}
	return nil
}

// begin starts the kernel if need be, brings it to where every step starts, and reports that code will now be sent.
func (r *Runner) begin(ctx context.Context, a *attempt) error {
	fresh := r.kernel == nil
	if fresh {
		spec := r.Spec
		spec.Observe, spec.Track = spec.Observe && observe.Available() == nil, usage.Interpreter
		spec.Env = kernel.WithCopies(spec.Env)
		started, err := kernel.Start(ctx, spec)
		if err != nil {
			return err
		}
		node, _ := os.Hostname()
		r.kernel, r.started = &watched{Kernel: started, shell: spec.Language == kernel.Shell}, Kernel{uuid.NewString(), node, started.Info(), started.Environment()}
		r.started.Info.Installs = kernel.Installs(r.started.Info.Libraries)
	}
	r.Copier = cmp.Or(r.Copier, &execution.Copier{Project: project.Project{Root: r.Spec.Dir}})
	r.kernel.copy = r.Copier.For(a.ExecutionID)
	if code := r.prelude(a, fresh); code != "" {
		if err := r.kernel.run(ctx, code, func(kernel.Output) {}); err != nil {
			return err
		}
	}
	return a.listener.Report(Event{ExecutionID: a.ExecutionID, State: execution.Running, At: time.Now().UTC(), Kernel: &r.started})
}

func (r *Runner) pin(ctx context.Context, what string, paths []string) ([]Pin, error) {
	return PinAll(ctx, r.Hashes, r.Spec.Dir, what, paths)
}

// PinAll hashes files in the project at root. what names them in an error.
func PinAll(ctx context.Context, hashes *filehash.Cache, root, what string, paths []string) (pins []Pin, err error) {
	for _, path := range paths {
		entry, err := hashes.Sum(ctx, filepath.Join(root, path))
		if errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("the %s %s is missing", what, path)
		} else if errors.Is(err, filehash.ErrNotRegular) {
			return nil, fmt.Errorf("the %s %s is not a regular file; in place of a folder, name the files in it that matter", what, path)
		} else if err != nil {
			return nil, fmt.Errorf("cannot pin the %s %s: %w", what, path, err)
		}
		pins = append(pins, Pin{path, entry})
	}
	return pins, nil
}
