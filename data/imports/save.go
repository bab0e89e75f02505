package imports

import (
	"slices"
	"sync"

	"omicos/store"
)

// edit is a change to one job's record.
type edit struct {
	*job
	table  store.Table[*record]
	change func(*record)

	// These say how a save went.
	tried bool
	err   error
}

// waitingEdits are those of running jobs, which wait for the service's lock.
type waitingEdits struct {
	mu    sync.Mutex
	edits []*edit
}

func (w *waitingEdits) add(e *edit) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.edits = append(w.edits, e)
}

func (w *waitingEdits) take() (edits []*edit) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edits, w.edits = w.edits, nil
	return edits
}

// save returns once a change to its job is stored. The changes that come in during one commit
// share the next, since for a small file the ledger's syncs take longer than the copy.
func (a attempt) save(table store.Table[*record], change func(*record)) error {
	s, own := a.service, &edit{job: a.job, table: table, change: change}
	s.waiting.add(own)
	s.mu.Lock()
	defer s.mu.Unlock()
	if own.tried {
		return own.err
	}
	edits := s.waiting.take()
	err := s.commit(edits)
	// The staged name proves whose file it is, so it goes only once the ledger knows. Nobody sees the step between.
	var cleaned []*job
	for _, e := range edits {
		if e.tried, e.err = true, err; e.State == Completed && e.removeStaging() == nil {
			cleaned = append(cleaned, e.job)
		}
	}
	_ = s.change(offsets, (*record).unstage, cleaned...) // or else the next host does
	return err
}

// change makes one change to some jobs. It needs the lock.
func (s *Service) change(table store.Table[*record], change func(*record), jobs ...*job) error {
	for batch := range slices.Chunk(jobs, batchSize) {
		edits := make([]*edit, len(batch))
		for i, j := range batch {
			edits[i] = &edit{job: j, table: table, change: change}
		}
		if err := s.commit(edits); err != nil {
			return err
		}
	}
	return nil
}

// commit stores edits of different jobs, and only then makes them in memory. It needs the lock.
func (s *Service) commit(edits []*edit) error {
	changed := make([]record, len(edits))
	err := s.host.Ledger.Update(func(tx store.Tx) error {
		for i, e := range edits {
			changed[i] = e.record
			e.change(&changed[i])
			if err := changed[i].put(tx, e.table); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, e := range edits {
		s.apply(e.job, changed[i])
	}
	return nil
}
