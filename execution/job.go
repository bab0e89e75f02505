package execution

import (
	"cmp"
	"sync"
	"time"

	"omicos/internal/op"
	"omicos/internal/watch"
	"omicos/kernel"
	"omicos/store"
)

// job is an execution that has not ended.
type job struct {
	Submission
	id       string
	slot     *slot
	launcher kernel.Launcher
	wish     kernel.Wish
	changes  watch.Version
	ended    chan struct{}

	mu         sync.Mutex
	record     *record
	log        outputLog
	transcript *Transcript
	// kernel is set once the code has been sent to it.
	kernel     kernel.Kernel
	canceled   bool
	canceledBy op.Actor
}

func (s *Service) newJob(sub Submission, r *record, slot *slot, caller *op.Caller, wish kernel.Wish) *job {
	return &job{
		Submission: sub, id: r.ID, slot: slot, launcher: launcherOf(caller), wish: wish, ended: make(chan struct{}),
		record: r, log: outputLog{ledger: s.ledger, id: r.ID}, transcript: NewTranscript(),
	}
}

func launcherOf(caller *op.Caller) kernel.Launcher {
	return kernel.Launcher{Settings: caller.Kernels, Env: caller.Env}
}

// receipt is the job as it is now, with the output so far.
func (j *job) receipt() Receipt {
	j.mu.Lock()
	defer j.mu.Unlock()
	receipt := j.record.Receipt
	if receipt.State.Active() {
		receipt.Text, receipt.Stopping, receipt.CanceledBy, receipt.Digest = j.transcript.Text(), j.canceled, j.canceledBy, ""
	}
	return receipt
}

func (j *job) tell() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.tellLocked()
}

func (j *job) tellLocked() {
	if j.Observer != nil {
		receipt := j.record.Receipt
		receipt.Stopping = j.canceled && receipt.State.Active()
		j.Observer.Changed(receipt)
	}
	j.changes.Bump()
}

func (j *job) emit(output kernel.Output) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.log.add(output)
	j.transcript.Add(output)
	if j.Observer != nil {
		j.Observer.Output(output)
	}
	j.changes.Bump()
}

// next returns a copy of the record to change and commit.
func (j *job) next() *record {
	j.mu.Lock()
	defer j.mu.Unlock()
	return new(*j.record)
}

// commit makes new states durable together, and only then shows them.
func (s *Service) commit(jobs []*job, next []*record) error {
	stored := make([]*record, len(next))
	err := s.persist(func() error {
		return s.ledger.Update(func(tx store.Tx) error {
			for i := range next {
				stored[i] = new(*next[i])
				if err := stored[i].put(tx); err != nil {
					return err
				}
			}
			return nil
		})
	})
	for i, j := range jobs {
		if err == nil {
			j.mu.Lock()
			j.record = stored[i]
			j.mu.Unlock()
			j.tell()
		}
		if err != nil || !next[i].State.Active() {
			s.forget(j)
		}
	}
	return err
}

func (s *Service) forget(j *job) {
	j.mu.Lock()
	j.log.close()
	j.mu.Unlock()
	s.mu.Lock()
	delete(s.jobs, j.id)
	if j.slot.running == j {
		j.slot.running = nil
	}
	s.mu.Unlock()
	close(j.ended)
	s.changes.Bump()
}

// dismiss ends jobs whose code was never sent.
func (s *Service) dismiss(jobs []*job, state State, reason string) {
	next := make([]*record, len(jobs))
	for i, j := range jobs {
		next[i] = j.next()
		next[i].State, next[i].Error, next[i].EndedAt = state, reason, time.Now().UTC()
		j.mu.Lock()
		next[i].signCancel(j.canceledBy)
		j.mu.Unlock()
	}
	if len(jobs) > 0 {
		_ = s.commit(jobs, next) // it fails only at shutdown, and the next host closes them out
	}
}

// finish records the end of code that ran.
func (s *Service) finish(j *job, r *record, result kernel.Result, death error) {
	j.mu.Lock()
	r.Text, r.Error, r.EndedAt = j.transcript.Text(), j.transcript.Traceback(), time.Now().UTC()
	r.Reads, r.Writes = result.Reads, result.Writes
	switch {
	case death != nil:
		r.State, r.Error = Interrupted, death.Error()+"; its variables are gone, and files may be partly changed"
	case j.canceled || result.Status == kernel.Interrupted:
		r.State, r.Error = Canceled, "canceled"+PartlyChanged
	case result.Status == kernel.Failed:
		r.State, r.Error = Failed, cmp.Or(r.Error, result.Summary())
	default:
		r.State, r.Error = Succeeded, ""
	}
	r.signCancel(j.canceledBy)
	j.mu.Unlock()
	err := s.persist(func() error {
		j.mu.Lock()
		defer j.mu.Unlock()
		if err := s.keepFigures(j, r); err != nil {
			return err
		}
		return j.log.seal(r)
	})
	if err != nil {
		s.forget(j)
		return
	}
	_ = s.commit([]*job{j}, []*record{r})
}
