package pipeline

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"omicos/kernel"
	"omicos/pipeline/segment"
)

// runningFolder takes the logs of attempts on this machine until they are in the history.
const runningFolder = "pipeline-logs"

// errSuperseded ends a waiting epoch that a recovery replaces.
var errSuperseded = errors.New("the run was recovered")

// launch drives a run, of which begin does the first part, until it stops.
func (l *live) launch(begin func() error) {
	l.Service.mu.Lock()
	l.lives[l.id] = l
	l.Service.mu.Unlock()
	l.drivers.Go(func() {
		defer close(l.done)
		err := begin()
		for _, p := range l.parts {
			if err == nil && p.first == l.run.NextStep {
				err = l.runPart(p)
			}
		}
		l.closeKernel()
		l.saveHashes()
		l.finish(err)
	})
}

func (l *live) closeKernel() {
	if l.runner != nil {
		l.runner.Close()
		l.runner = nil
	}
}

// prepare pins the inputs. In a recovery, it checks them and the environment.
func (l *live) prepare(recovery *Recovery) error {
	if err := l.findKernels(); err != nil {
		return err
	}
	if recovery != nil {
		if err := l.checkRecovery(recovery); err != nil {
			return err
		}
	}
	pins, err := l.run.Inputs, l.checkPresent(l.layout)
	if err == nil && len(pins) == 0 {
		pins, err = l.pinInputs(l.ctx, l.layout)
	}
	if err != nil {
		return err
	}
	l.note(func() {
		if l.run.Inputs = pins; l.run.State == Preparing {
			l.run.State = Running
		}
		l.event("inputs/pinned", fields{"inputs": pins})
		l.event("methods/validated", nil)
		if recovery != nil {
			l.event("recovery/prepared", fields{"epoch": l.run.Epoch})
		}
	})
	return nil
}

func (l *live) findKernels() (err error) {
	if l.specs, err = l.layout.specs(l.ctx, l.host.Project.Root, kernel.Launcher{Settings: l.run.Kernels, Env: l.caller.Env}); err != nil {
		return err
	}
	for _, spec := range l.specs {
		l.needs(spec.Env, spec.Command...)
	}
	if l.judge, err = l.newJudge(l.layout, l.specs); err != nil {
		return err
	}
	return l.host.Ledger.MakeFolder(runningFolder)
}

func (l *live) runPart(p *part) error {
	if !p.continues {
		l.closeKernel()
	}
	if l.caller == nil {
		if err := l.awaitOwner(); err != nil {
			return err
		}
	}
	l.judge.pins = l.run.Inputs
	t := l.judge.try(p, l.checkpoint.AttemptID)
	var courses []*course
	var reason string
	for i, u := range p.units {
		var why string
		if l.run.Reuse {
			why, _ = t.stale(l.ctx, u)
		}
		if why != "" || !l.run.Reuse {
			courses, reason = append(courses, l.newCourse(p, i, t.wholeBasis(l.ctx))), cmp.Or(reason, why)
		} else {
			l.note(func() { l.keepFiles(p, u, t.memos[u.slot].Pins, t.memos[u.slot].Trail) })
		}
	}
	if l.ctx.Err() != nil {
		return l.ctx.Err()
	} else if len(courses) == 0 {
		l.note(func() { l.reuse(p, l.judge.memos[p.units[0].slot]) })
		return nil
	}
	l.note(func() {
		l.stageBlob(t.variables)
		l.stageBlob(l.run.Inputs)
		status := &l.run.Steps[p.first]
		if status.Note = reason; status.Samples != nil {
			status.Samples.Reused = len(p.units) - len(courses)
		}
	})
	for _, c := range courses {
		c.Tasks = l.tasksOf(p, c.Tasks)
	}
	spec := l.specs[l.Steps[p.first].interpreter()]
	spec.Observe = spec.Observe && !segment.NeedsPrivileges(spec.Dir, l.segmentCode(p))
	newRunner := func() *segment.Runner {
		return &segment.Runner{Spec: spec, Folder: l.host.Ledger.Path(runningFolder), Hashes: l.hashes, Copier: l.host.Executions.Copier}
	}
	if !p.onSlurm && l.Steps[p.first].Each == "" {
		l.runner = cmp.Or(l.runner, newRunner())
		return l.runner.Run(l.ctx, courses[0].Unit, courses[0])
	}
	if err := l.passGate(p.first); err != nil {
		return err
	} else if p.onSlurm {
		return l.submit(p, spec, courses)
	}
	return l.endFanOut(p, l.runSamples(courses, newRunner))
}

// runSamples runs a few at a time on this machine, and all of them even if some fail.
func (l *live) runSamples(courses []*course, newRunner func() *segment.Runner) error {
	idle := make(chan *segment.Runner, min(len(courses), cmp.Or(l.run.Jobs, min(runtime.NumCPU(), 4))))
	for range cap(idle) {
		runner := newRunner()
		defer runner.Close()
		idle <- runner
	}
	var samples errgroup.Group
	for _, c := range courses {
		runner := <-idle
		samples.Go(func() error {
			err := runner.Run(l.ctx, c.Unit, c)
			runner.Reset()
			idle <- runner
			return err
		})
	}
	return samples.Wait()
}

// tasksOf names the attempts of a unit. One that needs variables which no kernel holds begins by restoring them.
func (l *live) tasksOf(p *part, tasks []segment.Task) []segment.Task {
	tasks = slices.Clone(tasks)
	if p.continues && l.runner == nil {
		tasks = slices.Insert(tasks, 0, segment.Task{Step: p.first - 1, Restore: true, Code: l.Steps[p.first-1].Checkpoint.RestoreCode})
	}
	for i := range tasks {
		tasks[i].ExecutionID = uuid.NewString()
	}
	return tasks
}

func (l *live) reuse(p *part, m *memo) {
	for i := p.first; i < p.end; i++ {
		status := &l.run.Steps[i]
		if status.State, status.ExecutionID = Reused, m.Executions[i-p.first]; status.Samples != nil {
			status.Samples.Reused = len(p.units)
		}
		l.event("step/reused", fields{"step": status.ID, "executionId": status.ExecutionID})
	}
	l.run.NextStep = p.end
	l.keepCheckpoint(p.end-1, m.Attempt, m.Pins)
}

// keepCheckpoint records a step's checkpoint, if it has one, with those of the pins that are of its files.
func (l *live) keepCheckpoint(step int, attemptID string, pins []Pin) {
	declared := l.Steps[step].Checkpoint
	if declared == nil {
		return
	}
	files := new(checker).fill(declared.Files, l.parameters())
	l.run.Counts.Checkpoints++
	l.checkpoint = Checkpoint{
		Header: entryHeader(l.id, l.run.Counts.Checkpoints), Position: l.run.Counts.Checkpoints, AttemptID: attemptID,
		Step: l.Steps[step].ID, StepIndex: step, At: time.Now().UTC(),
		Files: slices.DeleteFunc(slices.Clone(pins), func(pin Pin) bool { return !slices.Contains(files, pin.Path) }),
	}
	stage(l, checkpoints, &l.checkpoint, &l.checkpoint.Header)
}

func (l *live) endFanOut(p *part, err error) error {
	if err == nil && l.Steps[p.first].Each != "" {
		l.note(func() {
			status := &l.run.Steps[p.first]
			status.State, status.EndedAt, status.Note = Succeeded, time.Now().UTC(), ""
			l.commitStep(p.first)
		})
	}
	return err
}

func (l *live) commitStep(step int) {
	l.run.NextStep = step + 1
	l.event("step/committed", fields{"step": l.Steps[step].ID})
}
