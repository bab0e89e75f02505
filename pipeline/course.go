package pipeline

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/kernel"
	"omicos/pipeline/segment"
	"omicos/store"
)

const maxTail = 8000

// course records one unit's progress, whether its events come from a kernel here or from a job's file.
type course struct {
	*live
	unit
	part  *part
	index int
	basis basis
	// folder has its logs.
	folder string
	// job is Slurm's ID of its task.
	job string

	attempts map[string]*Attempt
	kernel   *segment.Kernel
	// read pins the declared inputs of its tasks.
	read []Pin
}

func (l *live) newCourse(p *part, index int, b basis) *course {
	return &course{live: l, unit: p.units[index], part: p, index: index, basis: b, folder: l.host.Ledger.Path(runningFolder), attempts: map[string]*Attempt{}}
}

// Admit waits at a gate, and makes the attempt durable before its code is sent.
func (c *course) Admit(task segment.Task) error {
	if !task.Restore {
		if err := c.passGate(task.Step); err != nil {
			return err
		}
	}
	if _, err := c.reviewMethods(c.References); err != nil || c.ctx.Err() != nil {
		return cmp.Or(err, c.ctx.Err())
	}
	return c.change(func() { c.reserve(task, Running) })
}

// reserve adds a task's attempt. With a unit's first, its last result stops being trusted.
func (c *course) reserve(task segment.Task, shown State) *Attempt {
	if len(c.attempts) == 0 {
		c.stageMemo(&memo{})
	}
	c.run.Counts.Attempts++
	position := c.run.Counts.Attempts
	a := &Attempt{
		Header: entryHeader(c.id, position), Position: position, Epoch: c.run.Epoch, Step: c.Steps[task.Step].ID, Sample: c.sample, Kind: KindStep,
		OperationID: fmt.Sprintf("pipeline-%s-%d", c.id, position), ExecutionID: task.ExecutionID, State: Reserved, CodeHash: store.Hash([]byte(task.Code)),
	}
	if task.Restore {
		a.Kind = KindRestore
	}
	a.MethodReviews, _ = c.reviewMethods(c.References)
	c.attempts[a.ExecutionID] = a
	stage(c.live, attempts, a, &a.Header)
	c.event("execution/reserved", fields{"attemptId": a.ID, "step": a.Step, "executionId": a.ExecutionID})
	c.showLog(a.ExecutionID)
	if status := c.status(task); status.State == Pending || status.State == Waiting {
		status.State = shown
	}
	return a
}

// status is that of the step which a task serves: a restore shows under the step that needs it.
func (c *course) status(task segment.Task) *StepStatus {
	if task.Restore {
		return &c.run.Steps[task.Step+1]
	}
	return &c.run.Steps[task.Step]
}

func (c *course) showLog(executionID string) {
	c.Service.mu.Lock()
	defer c.Service.mu.Unlock()
	c.logs[executionID] = segment.LogPath(c.folder, executionID)
}

func (c *course) stageMemo(m *memo) {
	c.staged = append(c.staged, func(tx store.Tx) error {
		m.Header = store.Header{ID: c.slot}
		if err := memos.Delete(tx, c.slot); err != nil {
			return err
		}
		return memos.Put(tx, m)
	})
}

// Report takes an event in. One that an earlier host has recorded changes nothing.
func (c *course) Report(event segment.Event) error {
	at := slices.IndexFunc(c.Tasks, func(task segment.Task) bool { return task.ExecutionID == event.ExecutionID })
	if at < 0 {
		return fmt.Errorf("its job reported the unknown execution %s", event.ExecutionID)
	}
	task, a := c.Tasks[at], c.attempts[event.ExecutionID]
	if a == nil {
		c.note(func() { a = c.reserve(task, Running) })
	}
	c.kernel = cmp.Or(event.Kernel, c.kernel)
	c.read = append(c.read, plainPins(event.Inputs)...)
	switch {
	case event.State == execution.Running && a.State == Reserved:
		c.note(func() { c.begin(task, a, event) })
	case event.State != execution.Running && a.State.Active():
		return c.conclude(task, a, event)
	}
	return nil
}

func (c *course) begin(task segment.Task, a *Attempt, event segment.Event) {
	environment := c.kernel.Environment
	environment.Packages = nil
	a.State, a.StartedAt, a.Environment, a.Job, a.Node = Running, event.At, &environment, c.job, c.kernel.Node
	stage(c.live, attempts, a, &a.Header)
	if step := c.Steps[task.Step]; step.Language != Bash && c.run.Interpreters[step.interpreter()] == "" {
		c.pinEnvironment(step.interpreter(), c.kernel.Environment)
	} else if step.Each == "" && c.run.KernelGeneration != c.kernel.Generation {
		c.event("environment/observed", fields{"environment": environment})
	}
	c.run.KernelGeneration = c.kernel.Generation
	c.event("execution/submitted", fields{"attemptId": a.ID})

	status := c.status(task)
	if status.State = Running; status.StartedAt.IsZero() {
		status.StartedAt = event.At
	}
	if status.Samples != nil {
		status.Samples.Running++
	}
	if status.Samples == nil || status.Samples.Failed == 0 {
		status.ExecutionID = a.ExecutionID
	}
}

func (l *live) pinEnvironment(interpreter string, environment kernel.Environment) {
	if l.run.Interpreters == nil {
		l.run.Interpreters = map[string]string{}
	}
	l.run.Interpreters[interpreter] = l.stageBlob(environment)
	if environment.Packages = nil; l.run.Environment == nil || l.run.Environment.Language == environment.Language {
		l.run.Environment = &environment
	}
	l.event("environment/pinned", fields{"environment": environment})
}

// conclude puts an attempt's receipt into the history, and with a success commits its step.
func (c *course) conclude(task segment.Task, a *Attempt, event segment.Event) error {
	step, log := c.Steps[task.Step], segment.LogPath(c.folder, a.ExecutionID)
	receipt := execution.Receipt{
		Header: store.Header{ID: a.ExecutionID}, OperationID: a.OperationID, SessionID: "pipeline:" + c.id, Language: step.Language, Code: task.Code,
		State: event.State, Error: event.Error, CreatedAt: cmp.Or(a.StartedAt, event.At), StartedAt: a.StartedAt, EndedAt: event.At,
		Kernel: strings.TrimSpace("pipeline " + step.ID + " " + a.Sample), PeakBytes: event.PeakBytes, By: c.run.By, Trace: event.Trace,
	}
	if c.kernel != nil {
		receipt.KernelGeneration, receipt.Environment = c.kernel.Generation, &c.kernel.Environment
	}
	receipt, put, err := c.importLog(receipt, log)
	if err != nil {
		return err
	}
	result := c.memoOf(a, event)
	c.note(func() {
		ran := a.State == Running
		a.State, a.EndedAt, a.PeakBytes, a.Job = State(event.State), event.At, event.PeakBytes, cmp.Or(a.Job, c.job)
		a.OutputTail, a.OutputHash, a.Artifacts = human.Last(receipt.Output, maxTail), store.Hash([]byte(receipt.Output)), receipt.Artifacts
		a.Inputs, a.Files, a.Read, a.Wrote = plainPins(event.Inputs), plainPins(event.Files), event.Read, event.Wrote
		// The last line says what went wrong, also where a traceback ends in something else.
		if a.Error = receipt.Error; human.LastLine(a.Error) != human.LastLine(event.Error) {
			a.Error += "\n" + human.LastLine(event.Error)
		}
		a.Error = human.Last(a.Error, maxTail)
		stage(c.live, attempts, a, &a.Header)
		c.event("execution/"+string(a.State), fields{"attemptId": a.ID})
		c.staged = append(c.staged, put)
		c.committed = append(c.committed, func() {
			c.Service.mu.Lock()
			defer c.Service.mu.Unlock()
			delete(c.logs, a.ExecutionID)
			_ = os.Remove(log)
		})
		if result != nil {
			c.stageMemo(result)
		}
		if event.Trail != nil {
			c.keepFiles(c.part, c.unit, plainPins(event.Left), *event.Trail)
		}
		c.advance(task, a, ran)
	})
	return nil
}

// importLog waits until there is room for the log, or the host stops.
func (c *course) importLog(receipt execution.Receipt, log string) (execution.Receipt, func(store.Tx) error, error) {
	for ; ; time.Sleep(time.Second) {
		if imported, put, err := c.host.Executions.Import(receipt, segment.Outputs(log)); err == nil || c.closing.Err() != nil {
			return imported, put, err
		}
	}
}

func (c *course) advance(task segment.Task, a *Attempt, ran bool) {
	status := c.status(task)
	if status.PeakBytes = max(status.PeakBytes, a.PeakBytes); a.State != Succeeded && c.failure == nil {
		c.failure, status.ExecutionID = a, a.ExecutionID
	}
	switch samples := status.Samples; {
	case samples != nil:
		if ran {
			samples.Running--
		}
		if a.State == Succeeded {
			samples.Succeeded++
		} else if !c.run.CancelRequested {
			samples.Failed++
		}
	case a.State != Succeeded:
		status.State, status.EndedAt, status.Note = a.State, a.EndedAt, human.LastLine(a.Error)
	case task.Restore:
		c.event("checkpoint/restored", fields{"attemptId": a.ID, "checkpointAttemptId": c.checkpoint.AttemptID})
	default:
		status.State, status.EndedAt, status.Note = Succeeded, a.EndedAt, ""
		c.keepCheckpoint(task.Step, a.ID, a.Files)
		c.commitStep(task.Step)
	}
}
