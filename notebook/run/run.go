package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/version"
	"omicos/kernel"
	"omicos/notebook"
)

// stopGrace is how long interrupted code gets before its kernel is killed.
const stopGrace = 3 * time.Second

// runner is a run in progress.
type runner struct {
	*Plan
	spec   kernel.Spec
	kernel kernel.Kernel
	// checkpoints is nil unless they are taken.
	checkpoints *checkpoints
	autosaver   notebook.Autosaver
	journaled   bool
	tracer      execution.Tracer
	overflow    overflow
	// source is the cells as they were at the start, and steps the positions of those that run.
	source []notebook.Cell
	steps  []int

	mu             sync.Mutex
	cells          []cellRun
	record         Record
	started, ended time.Time
	// warned is true while the saves during the run are failing.
	warned bool
}

// Run runs a prepared plan and saves the notebook, however the run ends. When
// ctx ends, the running cell is interrupted. A cell's failure is a *Failure.
func (p *Plan) Run(ctx context.Context) error {
	for _, warning := range p.Warnings {
		p.Reporter.Warn(warning)
	}
	if err := p.MakeWay(); err != nil {
		return err
	}
	if p.Notebook = p.injected(); p.PrepareOnly {
		p.describe()
		return p.write(p.Notebook)
	}
	r := &runner{Plan: p, journaled: p.inProject() || p.Keep != nil, started: time.Now()}
	if err := r.start(ctx); err != nil {
		return err
	}
	defer func() { r.kernel.Kill() }()
	r.Reporter.Started(r.Plan, r.kernel.Info(), len(r.steps))
	if r.Resume && r.checkpoints != nil {
		if err := r.resume(ctx); err != nil {
			return err
		}
	}
	// Nothing is replaced until the kernel is up, and nothing runs unless it can be saved.
	if r.savesAsItGoes() {
		if err := r.write(r.snapshot()); err != nil {
			return err
		}
	}
	r.autosaver.Save = r.saveInBackground
	environment := make(chan kernel.Environment, 1)
	go func() { environment <- r.kernel.Environment() }()
	failure := r.runCells(ctx)
	r.autosaver.Stop()
	r.record.Environment = new(<-environment)
	return r.finish(failure)
}

func (p *Plan) inProject() bool { return p.Project.Root != "" && p.Project.Marked() }

// start starts the kernel, and meanwhile clears the notebook.
func (r *runner) start(ctx context.Context) error {
	spec, choice, err := r.Launcher.Spec(ctx, kernel.Wish{
		Language: r.language, Kernelspec: cmp.Or(r.Kernelspec, r.Notebook.KernelName()), Dir: r.Dir, Jupyter: r.Jupyter,
		Profile: r.Launcher.Settings.Profile,
	})
	if err != nil {
		return err
	}
	if notice := choice.Substitution(); notice != "" && r.Kernelspec == "" {
		r.Reporter.Warn(notice)
	}
	// A kernel that a person may take over needs a terminal.
	r.spec, r.spec.Interactive = spec, r.Keep != nil
	r.spec.OnPlace = func(place kernel.Place) {
		if waiting := place.Waiting(); waiting != "" {
			r.Reporter.Note(waiting)
		}
	}
	if r.journaled {
		r.spec.Track, r.tracer.Root = r.Launcher.Track(), r.Project.Root
	}
	if r.Checkpoint || r.Resume {
		if err := r.openCheckpoints(); err != nil {
			return err
		}
	}
	var clearing sync.WaitGroup
	clearing.Go(func() {
		r.describe()
		r.Notebook.Metadata = r.Notebook.Metadata.Without("widgets")
		r.record = Record{Format: recordFormat, ID: uuid.NewString(), Status: string(Running), Code: r.codeHash(r.Notebook), Release: version.Number}
		r.cells = make([]cellRun, len(r.Notebook.Cells))
		for i := range r.cells {
			r.cells[i].status = Pending
			r.cells[i].writeTo(&r.Notebook.Cells[i])
			if r.runs(r.Notebook.Cells[i]) {
				r.steps = append(r.steps, i)
			}
		}
	})
	if r.Start == nil {
		r.Start = kernel.Start
	}
	r.kernel, err = r.Start(ctx, r.spec)
	clearing.Wait()
	if err != nil {
		return err
	}
	info := r.kernel.Info()
	if len(info.LanguageInfo) > 0 {
		r.Notebook.Metadata = r.Notebook.Metadata.With("language_info", info.LanguageInfo)
	}
	r.Notebook.RecordInterpreter(info.Language, info.Version)
	r.source = slices.Clone(r.Notebook.Cells)
	return nil
}

// change alters one cell's state under the lock, and has it saved soon.
func (r *runner) change(i int, change func(*cellRun)) {
	r.mu.Lock()
	change(&r.cells[i])
	r.cells[i].changed = true
	r.mu.Unlock()
	if r.savesAsItGoes() {
		r.autosaver.Touch()
	}
}

func (r *runner) runCells(ctx context.Context) *Failure {
	for i, cell := range r.source {
		number, runs := slices.BinarySearch(r.steps, i)
		if r.cells[i].kept {
			r.tracer.Restored = true
			continue
		}
		if !runs {
			r.change(i, func(c *cellRun) {
				if c.status = Skipped; !cell.Runnable() {
					c.status, c.started = Completed, time.Now()
					c.ended = c.started
				}
			})
			continue
		}
		if ctx.Err() != nil {
			return &Failure{Reason: fmt.Sprintf("%v before cell %d", context.Cause(ctx), i+1), Cause: context.Cause(ctx)}
		}
		exited, failure := r.runCell(ctx, i, cell, Step{Number: number + 1, Source: cell.Source(), Status: Running})
		if failure != nil || exited {
			return failure
		}
	}
	return nil
}

// runCell reports whether the cell asked to end the run, or how it failed.
func (r *runner) runCell(ctx context.Context, i int, cell notebook.Cell, step Step) (exited bool, failure *Failure) {
	r.Reporter.Began(step)
	started := time.Now()
	r.change(i, func(c *cellRun) {
		c.status, c.count, c.started, c.outputs.Overflow = Running, step.Number, started, r.overflow.of(r.Plan, i)
		if r.journaled {
			c.transcript = execution.NewTranscript()
		}
	})
	var traceback []string
	emit := func(output kernel.Output) {
		if output.Type == kernel.Error {
			traceback = output.Traceback
		}
		r.collect(i, output)
	}
	// While the kernel works we are idle, which is the time to write up the cell before.
	meanwhile := func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.update(max(0, i-1))
	}
	request := kernel.Request{Code: cell.Source(), Count: step.Number, Sent: meanwhile}
	result, skipped, stopped, err := r.executeIf(ctx, r.condition(cell), request, emit)

	state := execution.Succeeded
	switch death, died := errors.AsType[*kernel.Death](err); {
	case stopped != nil:
		name := "Interrupted"
		if state = execution.Canceled; ctx.Err() == nil {
			name = "CellTimeoutError"
		}
		reason := stopped.Error()
		if died && death.Asked {
			state, reason = execution.Interrupted, reason+", and its kernel was killed because it did not stop"
		}
		failure = &Failure{Reason: reason, Traceback: traceback, Cause: stopped}
		emit(kernel.ErrorOutput(name, reason))
	case err != nil:
		state, failure = execution.Interrupted, &Failure{Reason: err.Error(), Cause: err}
		emit(kernel.ErrorOutput("DeadKernelError", err.Error()))
	case result.Status == kernel.Failed || result.Status == kernel.Interrupted:
		if state = execution.Failed; !r.AllowErrors && !cell.HasTag(mayFailTag) {
			failure = &Failure{Reason: result.Summary(), Traceback: traceback}
		}
	}
	// An error that was expected is not a failure, but --allow-errors hides none.
	if step.Status = Completed; failure != nil || state == execution.Failed && !cell.HasTag(mayFailTag) {
		step.Status = Failed
	} else if skipped {
		step.Status = Skipped
	}
	if failure != nil {
		failure.Cell, failure.Reason = i+1, fmt.Sprintf("cell %d failed: %s", i+1, failure.Reason)
	} else if step.Status == Failed && r.Allowed == nil {
		r.Allowed = fmt.Errorf("cell %d failed: %s", i+1, result.Summary())
	}
	if step.Took = time.Since(started); r.journaled && !skipped {
		r.cells[i].trace = r.tracer.Next(r.receiptID(i), result)
	}
	r.change(i, func(c *cellRun) {
		if c.status, c.state, c.ended = step.Status, state, started.Add(step.Took); skipped {
			c.count, c.transcript = 0, nil
		}
	})
	r.Reporter.Ended(step)
	if r.checkpoints != nil && failure == nil && result.Status != kernel.Exited {
		r.afterCell(ctx, step, result)
	}
	return result.Status == kernel.Exited, failure
}

// execute runs code until it ends, times out or ctx ends. stopped says why it was stopped, if it was.
func (r *runner) execute(ctx context.Context, request kernel.Request, emit func(kernel.Output)) (result kernel.Result, stopped, err error) {
	if r.CellTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.CellTimeout, fmt.Errorf("it timed out after %s", human.Duration(r.CellTimeout)))
		defer cancel()
	}
	returned, disarm := make(chan struct{}), func() bool { return true }
	meanwhile := request.Sent
	request.Sent = func() {
		defer meanwhile()
		disarm = context.AfterFunc(ctx, func() {
			r.kernel.Interrupt()
			select {
			case <-returned:
			case <-time.After(stopGrace):
				r.kernel.Kill()
			}
		})
	}
	result, err = r.kernel.Execute(request, emit)
	close(returned)
	if !disarm() {
		stopped = context.Cause(ctx)
	}
	return result, stopped, err
}

func (r *runner) collect(i int, output kernel.Output) {
	r.Reporter.Output(output)
	r.change(i, func(c *cellRun) {
		c.outputs.Add(output)
		if c.transcript != nil {
			c.transcript.Add(output)
		}
		for earlier := 0; output.DisplayID != "" && earlier < i; earlier++ {
			if other := &r.cells[earlier]; other.outputs.Update(output) {
				other.changed = true
			}
		}
	})
}

// finish saves the notebook while the kernel exits.
func (r *runner) finish(failure *Failure) error {
	if widgets := r.kernel.Widgets(); widgets != nil {
		r.Notebook.Metadata = r.Notebook.Metadata.With("widgets", widgets)
	}
	var closing sync.WaitGroup
	defer closing.Wait()
	keep := r.Keep != nil && failure != nil && failure.Cell > 0 && r.kernelLives()
	if !keep {
		closing.Go(r.kernel.Close)
	}

	var outcome error
	if r.ended, r.record.Status = time.Now(), succeeded; failure != nil {
		r.record.Status, r.record.Reason, outcome = string(Failed), failure.Reason, failure
	} else if r.Allowed != nil {
		r.record.Reason = r.Allowed.Error()
	}
	content := r.snapshot()
	if r.Papermill && failure != nil && failure.Cause == nil && !keep {
		withBanner(content, failure.Cell-1)
	}
	saving := r.saveOrRescue(content)
	if r.inProject() || keep {
		if !keep && r.tracer.LeftOpen() {
			closing.Wait()
			r.traceExit()
		}
		if saving == nil {
			r.traceOutput()
		}
		r.dropJournal()
	}
	err := errors.Join(r.overflow.close(), saving)
	if keep && err == nil {
		return errors.Join(outcome, r.Keep(r.remains()))
	}
	return errors.Join(outcome, err)
}

func (r *runner) kernelLives() bool {
	select {
	case <-r.kernel.Ended():
		return false
	default:
		return true
	}
}
