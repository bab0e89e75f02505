package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"omicos/approval"
	"omicos/internal/op"
	"omicos/store"
)

// gateKey is how the gate that a run waits at is known in the approval queue.
func (r Run) gateKey() string { return fmt.Sprintf("pipeline/%s/%d/%d", r.ID, r.Epoch, r.NextStep) }

// BehindGate names the steps that opening the gate lets run: those up to the next one.
func (r Run) BehindGate() (ids []string) {
	for i, step := range r.Steps[r.NextStep:] {
		if i > 0 && step.Gate {
			break
		}
		ids = append(ids, step.ID)
	}
	return ids
}

func (r Run) approvalOf(step int) string { return fmt.Sprint(r.Epoch, ":", r.Steps[step].ID) }

// passGate returns once a step may run.
func (l *live) passGate(step int) error {
	l.mu.Lock()
	free := !l.Steps[step].Gate || slices.Contains(l.run.Approved, l.run.approvalOf(step))
	l.mu.Unlock()
	if free || l.ctx.Err() != nil {
		return l.ctx.Err()
	}
	gate, key := make(chan struct{}), ""
	err := l.change(func() {
		if key = l.run.gateKey(); l.run.CancelRequested {
			return
		}
		l.gate, l.run.State, l.run.Steps[step].State = gate, Waiting, Waiting
		l.run.Approval = l.host.Approvals.Post(approval.Standing{
			Key: key, From: op.Actor{Kind: "pipeline", Name: l.Title}, Preview: l.previewGate(step),
			Decide: func(call op.Call, verdict approval.Verdict) error {
				l.admit.Lock()
				defer l.admit.Unlock()
				return l.decide(call, key, verdict)
			},
		})
		l.event("approval/required", fields{"step": l.Steps[step].ID, "epoch": l.run.Epoch})
	})
	select {
	case <-gate:
		return err
	case <-l.ctx.Done():
		l.host.Approvals.Withdraw(key, context.Cause(l.ctx).Error())
		return l.ctx.Err()
	}
}

// decide answers the gate with that key. It needs admit.
func (l *live) decide(call op.Call, key string, verdict approval.Verdict) error {
	run, err := l.snapshot(l.id)
	if err != nil {
		return err
	} else if run.State != Waiting || run.gateKey() != key || l.ctx.Err() != nil {
		return op.Errorf(op.Conflict, "the run no longer waits at that gate")
	}
	step := l.Steps[run.NextStep].ID
	data := fields{"step": step, "epoch": run.Epoch, "by": call.Actor(), "reason": verdict.Reason}
	if !verdict.Approve {
		l.host.Approvals.Settle(call, key, verdict)
		reason := "the gate of step " + step + " was rejected"
		if verdict.Reason != "" {
			reason += ": " + verdict.Reason
		}
		return l.cancel(reason, "approval/rejected", data)
	}
	if err := l.checkContinue(call, run); err != nil {
		return err
	}
	l.host.Approvals.Settle(call, key, verdict)
	return l.change(func() {
		l.run.State, l.run.Approval, l.run.Approved = Running, "", append(l.run.Approved, run.approvalOf(run.NextStep))
		l.run.Steps[run.NextStep].State = Pending
		l.event("approval/granted", data)
		close(l.gate)
	})
}

// checkContinue needs the driver to be waiting at a gate.
func (l *live) checkContinue(call op.Call, run Run) error {
	if _, err := l.reviewMethods(l.References); err != nil {
		return err
	}
	l.mu.Lock()
	lost, saved := l.runner != nil && l.runner.Lost(), l.checkpoint.Files
	l.mu.Unlock()
	if lost {
		return op.Errorf(op.Conflict, "the run's kernel is gone, with its variables; recover the run from a checkpoint, or restart it")
	}
	if changed := l.changed(call, run.Inputs...); changed != "" {
		return op.Errorf(op.Conflict, "the input %s since the run began; put it back, or reject this run and start another", changed)
	} else if changed := l.changed(call, saved...); changed != "" {
		return op.Errorf(op.Conflict, "the checkpoint file %s since it was saved; put it back, or restart the run", changed)
	}
	return nil
}

// cancel asks the run to stop. One that was waiting has stopped when this returns.
func (l *live) cancel(reason, event string, data fields) error {
	waiting := false
	err := l.change(func() {
		if !l.run.State.Active() || l.run.CancelRequested {
			return
		}
		if waiting = l.run.State == Waiting; !waiting {
			l.run.State = Cancelling
		}
		l.run.CancelRequested, l.run.Reason = true, reason
		l.event(event, data)
		l.stop(errors.New(reason))
	})
	if waiting {
		<-l.done
	}
	return err
}

func (s *Service) control(call op.Call, in ControlInput) (Run, error) {
	s.admit.Lock()
	defer s.admit.Unlock()
	run, err := s.checkControl(call, in)
	if err != nil {
		return Run{}, err
	}
	switch l := s.live(run.ID); {
	case in.Action == FromCheckpoint || in.Action == Restart:
		return s.recover(call, run, in)
	case l == nil:
	case in.Action == Cancel:
		err = l.cancel("the run was canceled by "+call.Actor().String(), "run/cancel-requested", fields{"by": call.Actor()})
	default:
		err = l.decide(call, run.gateKey(), approval.Verdict{Approve: in.Action == Continue})
	}
	if err != nil {
		return Run{}, err
	}
	return s.snapshot(run.ID)
}

// checkControl refuses an action that the run's state or revision does not allow. It changes nothing.
func (s *Service) checkControl(call op.Call, in ControlInput) (*record, error) {
	run, err := s.record(in.RunID)
	if err != nil || in.Action == Cancel {
		return run, err
	}
	recovers := in.Action == FromCheckpoint || in.Action == Restart
	switch {
	case !recovers && in.Action != Continue && in.Action != Reject:
		err = op.Errorf(op.Invalid, "action must be continue, reject, cancel, checkpoint or restart")
	case in.Revision != run.Revision:
		err = store.StaleRevision("run", in.Revision, run.Revision)
	case run.State != Waiting && (!recovers || run.State.Active() || run.State == Succeeded):
		err = op.Errorf(op.Conflict, "%s is not possible for a run in the state %s", in.Action, run.State)
	case recovers && !in.SideEffectsReviewed:
		err = op.Errorf(op.Invalid, "the run may have left files partly written; look at them, then say so with side_effects_reviewed")
	case in.Action == Continue && call.Role == op.Owner:
		err = call.Reserved(op.OwnerOnly)
	}
	return run, err
}
