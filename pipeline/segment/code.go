package segment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/config"
	"omicos/internal/proc"
	"omicos/kernel"
	"omicos/kernel/observe"
	"omicos/kernel/usage"
	"omicos/notebook/params"
	"omicos/notebook/run"
)

// stopGrace is how long interrupted code gets before its kernel is killed.
const stopGrace = 3 * time.Second

func (u Unit) parameters() params.Map {
	parameters, _ := params.FromJSON(u.Parameters).(params.Map)
	return parameters
}

// prelude goes to the project's root, gives a new kernel the parameters, and lets a script find its neighbours.
func (r *Runner) prelude(a *attempt, fresh bool) string {
	literal := func(value params.Value) string { return params.Literal(string(r.Spec.Language), value) }
	var lines []string
	switch r.Spec.Language {
	case kernel.Shell:
		return ""
	case kernel.R:
		lines = append(lines, "base::setwd("+literal(r.Spec.Dir)+")")
	default:
		lines = append(lines, "__import__('os').chdir("+literal(r.Spec.Dir)+")")
		if script := r.path(a.File); a.File != "" {
			lines = append(lines, "__file__ = "+literal(script), "__import__('sys').path.insert(0, "+literal(filepath.Dir(script))+")")
		}
	}
	if fresh {
		lines = append(lines, ParametersName+" = "+literal(a.unit.parameters()))
	}
	return strings.Join(lines, "\n")
}

func (r *Runner) runCode(ctx context.Context, a *attempt) error {
	if err := r.begin(ctx, a); err != nil {
		return err
	}
	if r.Spec.Language != kernel.Shell {
		return r.kernel.run(ctx, a.Code, a.log.add)
	}
	command, done, err := r.shellCommand(a)
	if err != nil {
		return err
	}
	defer done()
	return r.kernel.run(ctx, command, a.log.add)
}

func (r *Runner) runNotebook(ctx context.Context, a *attempt) error {
	saved, output := SavedNotebook(a.Files), os.DevNull
	if saved != "" {
		output = strings.NewReplacer("{", "{{", "}", "}}").Replace(r.path(saved))
	}
	// The interpreter is chosen already; this only keeps the run from looking for another.
	chosen := config.Interpreter{Path: r.Spec.Command[0]}
	plan, err := run.Load(run.Options{
		Input: r.path(a.Notebook), Output: output, Dir: r.Spec.Dir, SkipTag: run.SkipTag, Reporter: cellReporter{log: &a.log},
		Launcher: kernel.Launcher{Settings: config.Kernels{Python: chosen, Rscript: chosen}, Env: r.Spec.Env, Inherit: true},
		Start: func(ctx context.Context, _ kernel.Spec) (kernel.Kernel, error) {
			err := r.begin(ctx, a)
			return r.kernel, err
		},
	})
	if err != nil {
		return err
	}
	if NotebookCode(plan.Notebook, saved != "") != a.Code {
		return fmt.Errorf("%s has changed since the pipeline was defined; run the pipeline's file again", a.Notebook)
	}
	plan, err = plan.Prepare(slices.DeleteFunc(a.unit.parameters(), func(entry params.Entry) bool {
		return !slices.ContainsFunc(plan.Declared, func(d params.Declaration) bool { return d.Name == entry.Name })
	}))
	if err != nil {
		return err
	}
	return plan.Run(ctx)
}

type cellReporter struct {
	run.Silent
	log *logFile
}

func (c cellReporter) Output(output kernel.Output) { c.log.add(output) }

// watched is a kernel that keeps the memory and the files that its code uses.
type watched struct {
	kernel.Kernel
	copy func(kernel.Copy)
	// shell says that its PID is the supervisor's.
	shell bool
	// cleared says that it is a shell of whose last command nothing is left.
	cleared bool
	// unfinished is that of its last Result.
	unfinished map[string]string
	count      int
	peak       int64
	records    []*observe.Record
	used       []*usage.Record
}

func (w *watched) Execute(request kernel.Request, emit func(kernel.Output)) (kernel.Result, error) {
	request.Copy = w.copy
	before, sampled := w.Memory(), sampleChildren(w.Info().PID, !w.shell)
	result, err := w.Kernel.Execute(request, emit)
	after := w.Memory()
	w.unfinished = result.Unfinished
	w.peak = max(w.peak, sampled())
	if death, died := errors.AsType[*kernel.Death](err); w.shell {
		exact := result.PeakBytes
		if w.cleared = result.Cleared; died {
			exact = death.Exit.PeakBytes
		}
		// The command began as a copy of omicos, which the system counts as part of its peak.
		if exact > 2*before.Peak {
			w.peak = max(w.peak, exact)
		}
	} else if died {
		w.peak = max(w.peak, before.Resident, death.Exit.PeakBytes)
	} else if w.peak = max(w.peak, before.Resident, after.Resident); after.Peak > before.Peak {
		w.peak = max(w.peak, after.Peak)
	}
	if w.records = append(w.records, result.Files); result.Used != nil {
		w.used = append(w.used, result.Used)
	}
	return result, err
}

// writers gives the files that programs which the code started have not finished, with the name of each.
// An interpreter's own forks, such as a pool's idle workers, merely hold what it had open.
func (w *watched) writers() map[string]string {
	if w.shell {
		return w.unfinished
	}
	pid := w.Info().PID
	return proc.Writing(slices.DeleteFunc(proc.Below(pid), func(child int) bool { return proc.Name(child) == proc.Name(pid) }))
}

// take returns what has been used since the last take.
func (w *watched) take() (peak int64, records []*observe.Record) {
	peak, records, w.peak, w.records = w.peak, w.records, 0, nil
	return peak, records
}

// run fails unless the code succeeds. When ctx ends, the code is interrupted, and then killed.
func (w *watched) run(ctx context.Context, code string, emit func(kernel.Output)) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	returned, disarm := make(chan struct{}), func() bool { return true }
	w.count++
	var exits []kernel.Output
	result, err := w.Execute(kernel.Request{Code: code, Count: (w.count + 1) / 2, Sent: func() {
		disarm = context.AfterFunc(ctx, func() {
			w.Interrupt()
			select {
			case <-returned:
			case <-time.After(stopGrace):
				w.Kill()
			}
		})
	}}, func(output kernel.Output) {
		if output.ErrorName == "SystemExit" {
			exits = append(exits, output)
		} else {
			emit(output)
		}
	})
	close(returned)
	disarm()
	// Many scripts end in sys.exit(main()), which is no error if the driver says so.
	for _, output := range exits {
		if result.Status != kernel.Exited {
			emit(output)
		}
	}
	if err == nil && result.Status != kernel.OK && result.Status != kernel.Exited {
		return errors.New(cmp.Or(result.Summary(), string(result.Status)))
	}
	return err
}
