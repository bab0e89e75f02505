package pipeline

import (
	"time"

	"github.com/google/uuid"

	"omicos/internal/op"
	"omicos/notebook/checkpoint"
	"omicos/store"
)

const maxOperationID = 150

func (s *Service) define(call op.Call, in Definition) (Definition, error) {
	d, err := s.normalize(call.Caller, in)
	if err != nil {
		return Definition{}, err
	}
	defer s.changes.Bump()
	return d, s.host.Ledger.Update(func(tx store.Tx) error { return putDefinition(tx, d) })
}

func (s *Service) definition(id string) (Definition, error) {
	return view(s, func(tx store.Tx) (Definition, error) { return getDefinition(tx, id) })
}

func (in StartInput) operation(caller *op.Caller) store.Operation {
	return store.Operation{Scope: "pipeline", ID: in.OperationID, Request: []any{in.DefinitionID, in.Options, caller.Role}}
}

// draft makes all the checks of a start, and changes nothing. For a start that was made before, it gives that run's ID.
func (s *Service) draft(caller *op.Caller, in StartInput) (l *live, started string, err error) {
	if err := store.CheckOperationID(in.OperationID, maxOperationID); err != nil {
		return nil, "", err
	} else if in.Jobs < 0 {
		return nil, "", op.Errorf(op.Invalid, "the number of jobs cannot be negative")
	}
	if started, err = view(s, func(tx store.Tx) (string, error) { return tx.Done(in.operation(caller)) }); started != "" || err != nil {
		return nil, started, err
	}
	d, err := s.definition(in.DefinitionID)
	if err != nil {
		return nil, "", err
	}
	layout, rows, err := s.layOut(caller, d, in.Options)
	if err != nil {
		return nil, "", err
	}
	l, err = s.claim(&record{Reuse: in.Reuse, Jobs: in.Jobs, Run: Run{
		Header: store.Header{ID: uuid.NewString()}, DefinitionID: d.ID, OperationID: in.OperationID, Title: d.Title, Source: in.Source,
		Executor: in.Executor, Steps: layout.statuses(), CreatedAt: time.Now().UTC(),
	}}, layout, caller)
	if err == nil {
		l.run.Sheets = l.stageBlob(rows)
	}
	return l, "", err
}

// claim checks the method pins, the reservations and the kernel limit, and returns the run as its next epoch begins.
func (s *Service) claim(run *record, layout *layout, caller *op.Caller) (*live, error) {
	if _, err := s.reviewMethods(layout.References); err != nil {
		return nil, err
	} else if s.closing.Err() != nil {
		return nil, op.Errorf(op.Gone, "the host is stopping")
	}
	reserved, err := layout.reserve(s.resolver(caller))
	if err == nil {
		err = s.makeRoom(run.ID, layout, reserved)
	}
	if err != nil {
		return nil, err
	}
	l := s.newLive(run, layout, reserved, caller)
	run.State, run.Reason, run.CancelRequested, run.By = Preparing, "", false, caller.Actor()
	run.Kernels, run.Slurm, run.Variables = caller.Kernels, caller.Settings.Slurm, l.stageBlob(checkpoint.VariablesOf(caller.Env))
	return l, nil
}

func (s *Service) start(call op.Call, in StartInput) (Run, error) {
	s.admit.Lock()
	defer s.admit.Unlock()
	l, started, err := s.draft(call.Caller, in)
	if l == nil {
		if err != nil {
			return Run{}, err
		}
		return s.snapshot(started)
	}
	l.staged = append(l.staged, func(tx store.Tx) error { return tx.MarkDone(in.operation(call.Caller), l.id) })
	l.event("run/started", fields{"by": l.run.By})
	return l.open(nil)
}

// open commits the beginning of an epoch, and starts it in the background.
func (l *live) open(recovery *Recovery) (Run, error) {
	l.dirty = true
	if err := l.commit(); err != nil {
		return Run{}, err
	}
	run, err := l.snapshot(l.id)
	l.launch(func() error { return l.prepare(recovery) })
	return run, err
}
