package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/store"
)

// checkpointFor returns the checkpoint that a recovery names, or for a restart none.
func (s *Service) checkpointFor(run *record, in ControlInput) (Checkpoint, error) {
	if in.Action == Restart {
		return Checkpoint{StepIndex: -1}, nil
	}
	all, err := view(s, func(tx store.Tx) ([]Checkpoint, error) {
		return entries(tx, checkpoints, run.ID, 1, run.Counts.Checkpoints)
	})
	at := slices.IndexFunc(all, func(c Checkpoint) bool { return c.AttemptID == in.CheckpointAttemptID && c.StepIndex < run.NextStep })
	if err == nil && at < 0 {
		err = op.Errorf(op.Invalid, "checkpoint_attempt_id must be the attemptId of one of this run's checkpoints, from a step before the next")
	}
	if err != nil {
		return Checkpoint{}, err
	}
	return all[at], nil
}

// recover begins the next epoch of a run that is stopped or waiting. It needs admit.
func (s *Service) recover(call op.Call, run *record, in ControlInput) (Run, error) {
	from, err := s.checkpointFor(run, in)
	if err != nil {
		return Run{}, err
	}
	layout, err := s.layoutOf(run)
	if err != nil {
		return Run{}, err
	}
	l, err := s.claim(run, layout, call.Caller)
	if err != nil {
		return Run{}, err
	}
	if waiting := s.live(run.ID); waiting != nil {
		waiting.stop(errSuperseded)
		<-waiting.done
		run.Header = waiting.run.Header
	}
	run.Epoch, run.NextStep, run.Reuse, run.Approval, l.checkpoint = run.Epoch+1, from.StepIndex+1, false, "", from
	copy(run.Steps[run.NextStep:], layout.statuses()[run.NextStep:])
	run.Counts.Recoveries++
	recovery := &Recovery{
		Header: entryHeader(run.ID, run.Counts.Recoveries), Position: run.Counts.Recoveries, Epoch: run.Epoch, Action: in.Action,
		CheckpointAttemptID: from.AttemptID, SideEffectsReviewed: true, AllowEnvironmentChange: in.AcceptEnvironmentChange, At: time.Now().UTC(),
	}
	stage(l, recoveries, recovery, &recovery.Header)
	l.event("recovery/"+string(in.Action)+"-approved", fields{"epoch": run.Epoch, "by": run.By, "checkpointAttemptId": from.AttemptID})
	return l.open(recovery)
}

// checkRecovery compares the files and then every interpreter with the run's, before any of its code is sent.
func (l *live) checkRecovery(recovery *Recovery) error {
	if changed := l.changed(l.ctx, l.run.Inputs...); changed != "" {
		return fmt.Errorf("the input %s since the run began; put it back, or start a new run", changed)
	} else if changed := l.changed(l.ctx, l.checkpoint.Files...); changed != "" {
		return fmt.Errorf("the checkpoint file %s since it was saved; choose an earlier checkpoint, or restart", changed)
	}
	kept, err := l.keptFiles()
	if err != nil {
		return err
	} else if changed := l.changed(l.ctx, kept...); changed != "" {
		return fmt.Errorf("the file %s since an earlier step of this run left it; choose an earlier checkpoint, or restart", changed)
	}
	for _, interpreter := range slices.Sorted(maps.Keys(l.run.Interpreters)) {
		expected, err := blob[kernel.Environment](l.Service, l.run.Interpreters[interpreter])
		if err != nil {
			return err
		}
		spec := l.specs[interpreter]
		spec.Observe = false
		fresh, err := kernel.Start(l.ctx, spec)
		if err != nil {
			return err
		}
		observed := fresh.Environment()
		fresh.Close()
		same := observed.Fingerprint == expected.Fingerprint
		l.note(func() {
			if recovery.ExpectedFingerprint == recovery.ObservedFingerprint {
				recovery.ExpectedFingerprint, recovery.ObservedFingerprint = expected.Fingerprint, observed.Fingerprint
				recovery.ExpectedEnvironment, recovery.ObservedEnvironment, recovery.Differences = &expected, &observed, differences(expected, observed)
				stage(l, recoveries, recovery, &recovery.Header)
			}
			l.event("environment/observed", fields{"expectedFingerprint": expected.Fingerprint, "observedFingerprint": observed.Fingerprint})
			if !same && recovery.AllowEnvironmentChange {
				l.pinEnvironment(interpreter, observed)
			}
		})
		if !same && !recovery.AllowEnvironmentChange {
			return errors.New("the environment has changed (" + human.Few(differences(expected, observed), ", ", fmt.Sprintf) + "), so no code was run; put it back, or recover again and accept the change")
		}
	}
	return nil
}
