package pipeline

import (
	"context"
	"log"
	"sync"
	"time"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook/checkpoint"
	"omicos/pipeline/segment"
	"omicos/store"
)

const (
	maxReason = 8000
	// commitDelay lets what need not be durable at once share a commit with what comes next.
	commitDelay = 50 * time.Millisecond
)

// live is one epoch of a run in this host. One goroutine drives it, and controls reach it under mu.
type live struct {
	*Service
	*layout
	id       string
	reserved reservation
	// ctx ends, with the reason as its cause, when the run must stop.
	ctx  context.Context
	stop context.CancelCauseFunc
	done chan struct{}
	// An adopted run takes from lender a caller whose environment is like variables.
	lender    chan *op.Caller
	variables checkpoint.Variables
	search    map[string]string

	// These are the driver's. caller is nil in an adopted run.
	caller *op.Caller
	specs  map[string]kernel.Spec
	judge  *judge
	runner *segment.Runner

	mu  sync.Mutex
	run *record
	// checkpoint is the latest of this epoch, or the one that it began from.
	checkpoint Checkpoint
	// gate closes when the run may stop waiting.
	gate chan struct{}
	// failure is the first attempt that did not succeed.
	failure *Attempt
	// software has its interpreters, and the folders in which its steps look for programs.
	software []string

	dirty     bool
	staged    []func(store.Tx) error
	committed []func()
}

func (s *Service) newLive(run *record, l *layout, reserved reservation, caller *op.Caller) *live {
	life := &live{Service: s, layout: l, id: run.ID, reserved: reserved, caller: caller, run: run, done: make(chan struct{})}
	life.ctx, life.stop = context.WithCancelCause(s.closing)
	return life
}

// change alters the run, and returns once that and all before it is durable.
// While the ledger cannot be written the run waits, so it fails only if the host stops.
func (l *live) change(change func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	l.dirty = true
	return l.persist()
}

// note alters the run, for the next commit or one that follows shortly.
func (l *live) note(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if change(); !l.dirty {
		l.dirty = true
		time.AfterFunc(commitDelay, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			_ = l.commit() // the next change tries again
		})
	}
}

func (l *live) persist() error {
	for {
		err := l.commit()
		if err == nil || l.closing.Err() != nil {
			return err
		}
		log.Printf("pipeline run %s is paused: %v", l.id, err)
		select {
		case <-l.closing.Done():
		case <-time.After(time.Second):
		}
	}
}

func (l *live) commit() error {
	if !l.dirty {
		return nil
	}
	l.run.UpdatedAt, l.run.Reason = time.Now().UTC(), human.Last(l.run.Reason, maxReason)
	stored := *l.run
	err := l.host.Ledger.Update(func(tx store.Tx) error {
		for _, write := range l.staged {
			if err := write(tx); err != nil {
				return err
			}
		}
		if err := runs.Put(tx, &stored); err != nil {
			return err
		} else if !stored.State.Active() {
			return unfinished.Delete(tx, l.id)
		} else if unfinished.Has(tx, l.id) {
			return nil
		}
		return unfinished.Put(tx, &store.Header{ID: l.id})
	})
	if err != nil {
		return err
	}
	for _, then := range l.committed {
		then()
	}
	l.run.Header, l.dirty, l.staged, l.committed = stored.Header, false, nil, nil
	l.changes.Bump()
	return nil
}

// stage stores an entry, as it is now, with the next commit. header is the entry's own.
func stage[T any, R interface {
	*T
	store.Record
}](l *live, table store.Table[R], entry R, header *store.Header) {
	now := *entry
	l.staged = append(l.staged, func(tx store.Tx) error { return table.Put(tx, R(new(now))) })
	header.Revision++
}

func (l *live) stageBlob(value any) string {
	l.staged = append(l.staged, func(tx store.Tx) error {
		_, err := tx.PutBlob(value)
		return err
	})
	return blobHash(value)
}

// fields are an event's data.
type fields map[string]any

func (l *live) event(kind string, data fields) {
	l.run.Counts.Events++
	seq := l.run.Counts.Events
	event := &savedEvent{entryHeader(l.id, seq), Event{seq, l.id, kind, time.Now().UTC(), jsonx.Raw(data)}}
	stage(l, events, event, &event.Header)
}

// snapshot is the run as it was last committed.
func (s *Service) snapshot(id string) (Run, error) {
	run, err := s.record(id)
	if err != nil {
		return Run{}, err
	}
	return run.Run, nil
}

func (s *Service) record(id string) (*record, error) {
	return view(s, func(tx store.Tx) (*record, error) { return getRun(tx, id) })
}
