package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/notebook/params"
	"omicos/pipeline/segment"
	"omicos/store"
)

// finish records why the run stopped, and gives up its reservations.
func (l *live) finish(err error) {
	cause := context.Cause(l.ctx)
	_ = l.change(func() {
		l.committed = append(l.committed, func() {
			l.Service.mu.Lock()
			defer l.Service.mu.Unlock()
			maps.DeleteFunc(l.lives, func(_ string, other *live) bool { return other == l })
		})
		switch {
		case errors.Is(cause, errSuperseded), l.run.Job != nil && l.closing.Err() != nil:
		case l.run.CancelRequested:
			l.end(Canceled, "run/canceled", l.run.Reason)
		case err == nil:
			l.end(Succeeded, "run/succeeded", "")
		case cause != nil:
			l.end(Interrupted, "run/interrupted", hostStopped)
		case errors.Is(err, errNoOwner):
			l.end(Interrupted, "run/interrupted", err.Error())
		case l.failure == nil:
			l.end(Failed, "run/stopped", err.Error())
		case l.failure.State == Failed:
			l.end(Failed, "run/stopped", l.explainFailure())
		default:
			l.end(Interrupted, "run/interrupted", l.explainFailure())
		}
	})
	l.stop(nil)
}

const hostStopped = "the host stopped before the run had ended; files may be partly changed"

// end stops the run, and whichever of its steps is under way.
func (l *live) end(state State, event, reason string) {
	l.run.State, l.run.Reason, l.run.Job, l.run.Approval = state, reason, nil, ""
	for i := range l.run.Steps {
		if status := &l.run.Steps[i]; status.State == Waiting {
			status.State = Pending
		} else if status.State.Active() {
			status.State, status.EndedAt, status.Note = state, time.Now().UTC(), ""
		}
	}
	l.event(event, fields{"reason": reason})
}

func (l *live) explainFailure() string {
	subject := "step " + l.failure.Step
	if l.failure.Kind == KindRestore {
		subject = "the restoreCode of " + subject
	}
	step := slices.IndexFunc(l.Steps, func(s Step) bool { return s.ID == l.failure.Step })
	status, cause := l.run.Steps[step], human.LastLine(l.failure.Error)+l.likelyCause(step)
	if status.Samples != nil {
		return fmt.Sprintf("%s failed for %d of %d samples; %s: %s", subject, status.Samples.Failed, status.Samples.Total, l.failure.Sample, cause)
	}
	return subject + " failed: " + cause
}

// likelyCause names what the step's own error would not lead anybody to.
func (l *live) likelyCause(step int) string {
	said := strings.ToLower(l.failure.OutputTail)
	if l.Observe == nil && slices.ContainsFunc([]string{"suid", "setuid", "no new privileges", "effective uid"}, func(sign string) bool { return strings.Contains(said, sign) }) {
		return "; if it needs a setuid program, put observe = false at the top of the pipeline's file"
	}
	p := l.parts[slices.IndexFunc(l.parts, func(p *part) bool { return step < p.end })]
	values, _ := params.FromJSON(p.units[0].Parameters).(params.Map)
	for _, entry := range values {
		code, field := l.Steps[step].Code, "{"+entry.Name+"}"
		if l.Steps[step].Language == Bash && strings.Count(code, field) > strings.Count(code, "$"+field) {
			return fmt.Sprintf("; in a shell command, a parameter is $%s, not %[1]s", field)
		}
	}
	return ""
}

// closeOut ends, with the next commit, every attempt that an earlier host left open.
func (l *live) closeOut() error {
	open, err := view(l.Service, func(tx store.Tx) ([]Attempt, error) { return entries(tx, attempts, l.id, 1, l.run.Counts.Attempts) })
	for _, attempt := range open {
		if err == nil && attempt.State.Active() {
			step := slices.IndexFunc(l.Steps, func(s Step) bool { return s.ID == attempt.Step })
			c := &course{live: l, folder: l.host.Ledger.Path(runningFolder), attempts: map[string]*Attempt{attempt.ExecutionID: &attempt}}
			c.Tasks = []segment.Task{{ExecutionID: attempt.ExecutionID, Step: step, Code: l.Steps[step].Code, Restore: attempt.Kind == KindRestore}}
			if attempt.Kind == KindRestore {
				c.Tasks[0].Code = l.Steps[step].Checkpoint.RestoreCode
			}
			err = c.Report(segment.Event{ExecutionID: attempt.ExecutionID, State: execution.Interrupted, Error: hostStopped, At: l.run.UpdatedAt})
		}
	}
	return err
}
