package execution

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/watch"
	"omicos/kernel"
	"omicos/store"
)

// Service owns a project's kernels and their queues.
//
// Locks are taken in this order: admit, then a job's, then mu. Observers are
// called with no lock but the job's.
type Service struct {
	// Copier takes the PDF and SVG copies of figures, also those of pipelines.
	Copier  *Copier
	project atomic.Pointer[project.Project]
	ledger  *store.Store
	// changes counts changes to the kernels' status.
	changes watch.Version
	used    watch.Version
	hashes  filehash.Cache
	closing context.Context
	close   context.CancelFunc
	workers sync.WaitGroup

	// admit keeps the queues in the order of the ledger.
	admit  sync.Mutex
	intake sync.Mutex

	mu      sync.Mutex
	slots   map[string]*slot
	jobs    map[string]*job
	current map[kernel.Language]*slot
	// homes is the kernel where each agent began, by session and language.
	homes map[[2]string]*slot
	// untold is why kernels died, by name, until code has been told.
	untold map[string]string
	// picked is the profile chosen for each kernel, by name.
	picked map[string]pick
	// place is the job that the host runs in, if any.
	place  kernel.Place
	paused string
}

// Open starts a service. Work that an earlier host left unfinished becomes interrupted; none is run again.
func Open(p project.Project, ledger *store.Store) (*Service, error) {
	s := &Service{
		ledger: ledger, Copier: &Copier{Project: p},
		slots: map[string]*slot{}, jobs: map[string]*job{},
		current: map[kernel.Language]*slot{}, homes: map[[2]string]*slot{}, untold: map[string]string{}, picked: map[string]pick{},
	}
	s.project.Store(&p)
	s.hashes.File = ledger.Path(hashesFile)
	s.closing, s.close = context.WithCancel(context.Background())
	_, _ = s.loadUntold(), s.loadPicks() // omicos check reports damage, and needs a host to do so
	if err := s.closeOutUnfinished(); op.CodeOf(err) != op.Damaged {
		return s, err
	}
	return s, nil
}

// Moved says where the project is now. Kernels that run have moved with their folders.
func (s *Service) Moved(p project.Project) {
	old := s.project.Swap(&p).Root
	s.hashes.Moved(p.Private(hashesFile))
	s.Copier.mu.Lock()
	s.Copier.Project = p
	s.Copier.mu.Unlock()
	s.change(func() {
		for _, sl := range s.slots {
			if inside, found := strings.CutPrefix(sl.wish.Dir+"/", old+"/"); found {
				sl.wish.Dir = filepath.Join(p.Root, inside)
			}
			if sl.tracer != nil {
				sl.tracer.Root = p.Root
			}
		}
	})
}

const hashesFile = "hashes.json"

func (s *Service) closeOutUnfinished() error {
	var left store.Page[*store.Header]
	err := s.ledger.View(func(tx store.Tx) (err error) {
		left, err = unfinished.Page(tx, store.Query[*store.Header]{Limit: -1})
		return err
	})
	if err != nil || len(left.Items) == 0 {
		return err
	}
	return s.ledger.Update(func(tx store.Tx) error {
		for _, entry := range left.Items {
			r, err := receipts.Get(tx, entry.ID)
			if op.CodeOf(err) == op.Damaged {
				continue // omicos check reports it, and needs a host to do so
			} else if err != nil {
				return err
			}
			r.State, r.EndedAt, r.Error = Interrupted, time.Now().UTC(), "the host stopped before this code began"
			if !r.StartedAt.IsZero() {
				r.Error = "the host stopped while this code ran" + PartlyChanged
				s.recoverOutput(r)
			}
			if err := r.put(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// PartlyChanged is in the reason of code that began and did not finish.
const PartlyChanged = "; variables and files may be partly changed"

// recoveredBytes is how much of a log's end is read for its receipt: no client is served until that is done.
const recoveredBytes = 16 << 20

func (s *Service) recoverOutput(r *record) {
	r.EndedAt = r.StartedAt
	info, err := os.Stat(storedLog(s.ledger, r).path())
	if err != nil {
		return
	}
	// The last sign of life is a truer end than the moment of this discovery.
	if r.LogBytes = info.Size(); info.ModTime().After(r.StartedAt) {
		r.EndedAt = info.ModTime().UTC()
	}
	transcript := NewTranscript()
	start := max(0, r.LogBytes-recoveredBytes)
	_ = storedLog(s.ledger, r).each(start, transcript.Add)
	r.Text = transcript.Text()
	r.Truncated = r.Truncated || start > 0
}

// Idle reports whether there is no kernel and no work.
func (s *Service) Idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, slot := range s.slots {
		if slot.kernel != nil {
			return false
		}
	}
	return len(s.jobs) == 0 && !s.Copier.busy()
}

// Active counts the executions that are queued or running.
func (s *Service) Active() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.jobs)
}

// Paused says why results cannot be recorded now, or is empty.
func (s *Service) Paused() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.paused
}

// Close shuts the kernels down, and waits until their work is recorded as interrupted.
func (s *Service) Close() {
	s.admit.Lock()
	s.close()
	s.admit.Unlock()
	s.workers.Wait()
	s.Copier.Close(copiesAtStop)
}

// persist repeats a write until it works. While it fails the queue waits and the kernels live on.
func (s *Service) persist(write func() error) error {
	for {
		err := write()
		problem := ""
		if err != nil {
			problem = err.Error() + "; kernels and their variables are kept, and work goes on once there is room"
		}
		s.mu.Lock()
		if s.paused != problem {
			s.paused = problem
			s.changes.Bump()
		}
		s.mu.Unlock()
		if err == nil || s.closing.Err() != nil {
			return err
		}
		select {
		case <-s.closing.Done():
		case <-time.After(time.Second):
		}
	}
}
