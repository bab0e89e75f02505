// Package imports brings files into a project from a local path, standard input or HTTPS. An
// import is staged, can be resumed, is verified, and is published without ever replacing a file.
package imports

import (
	"cmp"
	"context"
	"io"
	"log"
	"slices"
	"sync"

	"omicos/feature"
	"omicos/internal/config"
	"omicos/internal/download"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/internal/watch"
	"omicos/store"
)

const (
	defaultLimitGiB = 10
	// batchSize is how many records share a transaction.
	batchSize = 500
	// A small local file mostly waits for syncs, which many can share. So it takes one place in its lane, and any other several.
	smallFile, largePlaces = 1 << 20, 4
)

// Service is the package's part of a host.
type Service struct {
	host    feature.Host
	version watch.Version
	workers sync.WaitGroup
	waiting waitingEdits

	mu sync.Mutex
	// jobs are the imports that have not ended.
	jobs map[string]*job
	// failed are those that failed under this host and have not been tried again, by the path of their target.
	failed           map[string]*job
	copies, fetches  lane
	admitted, moving int
	closed           bool
}

// lane runs a few jobs at once, in the order they came.
type lane struct {
	free int
	// waiting may hold jobs that are no longer queued.
	waiting []*job
}

// job is an import in memory. The service's lock guards it; while it runs, the record changes only within its own saves.
type job struct {
	record
	means
	order int
	// places is how much of its lane it takes.
	places int
	// device is that of the destination. It is not stored, since it differs between the nodes that mount one file system.
	device uint64
	// stop and done are set while it runs.
	stop  context.CancelCauseFunc
	done  chan struct{}
	meter meter
	// feed is set while a client gives it standard input.
	feed *feed
}

// means are what the client that starts or resumes an import lends it. They are never stored.
type means struct {
	limit  int64
	client func() (*download.Client, error)
}

func meansOf(call op.Call) means {
	settings, environ := call.Settings.Data, call.Env
	return means{
		limit: int64(min(cmp.Or(max(settings.ImportLimitGiB, 0), defaultLimitGiB), 1<<30) * (1 << 30)),
		client: sync.OnceValues(func() (*download.Client, error) {
			if settings.CABundle != "" {
				settings.CABundle = config.UserPath(settings.CABundle)
			}
			return download.NewClient(environ, settings.CABundle)
		}),
	}
}

// New returns the service.
func New(host feature.Host) *Service {
	return &Service{host: host, jobs: map[string]*job{}, failed: map[string]*job{}, copies: lane{free: 4 * largePlaces}, fetches: lane{free: 2 * largePlaces}}
}

// Register adds the package's operations and tools.
func (s *Service) Register(r op.Registry) {
	OpStart.Handle(r, s.start)
	OpControl.Handle(r, s.control)
	OpFeed.Handle(r, s.takeFeed)
	OpReceipts.Handle(r, func(_ op.Call, ids []string) ([]Receipt, error) { return s.receipts(ids...) })
	OpFollow.Handle(r, s.follow)
	OpOverview.Handle(r, s.overview)
	ToolLocalState.Handle(r, func(_ op.Call, in StateInput) (store.Page[Receipt], error) { return s.state(in, false) })
	ToolRemoteState.Handle(r, func(_ op.Call, in StateInput) (store.Page[Receipt], error) { return s.state(in, true) })
}

// Start pauses what an earlier host left unfinished, and sends no request. It finishes only a commit whose link was already made.
func (s *Service) Start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var left []*record
	err := s.host.Ledger.View(func(tx store.Tx) error {
		page, err := unsettled.Page(tx, store.Query[*store.Header]{Limit: -1})
		for _, entry := range slices.Backward(page.Items) {
			if r, err := records.Get(tx, entry.ID); err == nil {
				left = append(left, r)
			}
		}
		return err
	})
	var interrupted []*job
	for _, r := range left {
		j := &job{record: *r}
		if r.State.Ended() {
			s.workers.Go(func() { s.cleanUp(j) })
			continue
		}
		if s.admit(j); r.State == Committing && r.linked() {
			s.enqueue(j, means{})
		} else if r.State != Paused {
			interrupted = append(interrupted, j)
		}
	}
	s.force(func(r *record) { r.State, r.Error = Paused, errHostStopped.Error() }, interrupted...)
	s.dispatch()
	// A damaged import must not keep the kernels from starting; omicos check reports it.
	if err != nil {
		log.Print(err)
	}
	return nil
}

// Work implements feature.Worker.
func (s *Service) Work() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.moving == 0 {
		return ""
	}
	return human.Count(s.moving, "import")
}

// Close pauses the running imports. The next host pauses the queued ones.
func (s *Service) Close() {
	s.mu.Lock()
	s.closed = true
	for _, j := range s.jobs {
		if j.stop != nil {
			j.stop(errHostStopped)
		}
	}
	s.mu.Unlock()
	s.workers.Wait()
}

// The methods from here on need the lock.

func (s *Service) admit(j *job) {
	s.admitted++
	delete(s.failed, j.path())
	if j.order, s.jobs[j.ID] = s.admitted, j; j.State.Moving() {
		s.moving++
	}
}

// enqueue lines up a job whose stored state already says that it moves.
func (s *Service) enqueue(j *job, with means) {
	l := &s.copies
	if j.remote() {
		l = &s.fetches
	}
	j.means, l.waiting = with, append(l.waiting, j)
}

// hasRoom reports whether each of many small imports may hold a few descriptors, and a thread in a sync.
var hasRoom = sync.OnceValue(func() bool { return min(proc.TaskLimit(), proc.FileLimit()) >= 1024 })

func placesFor(j *job) int {
	if j.remote() || j.Source == Stdin || j.SourceStamp.Size > smallFile || !hasRoom() {
		return largePlaces
	}
	return 1
}

func (s *Service) dispatch() {
	for _, l := range []*lane{&s.copies, &s.fetches} {
		for ; l.free > 0 && len(l.waiting) > 0 && !s.closed; l.waiting = l.waiting[1:] {
			j := l.waiting[0]
			if !j.State.Moving() || j.stop != nil {
				continue
			}
			if j.places = placesFor(j); j.places > l.free {
				break
			}
			ctx, stop := context.WithCancelCause(context.Background())
			j.stop, j.done = stop, make(chan struct{})
			l.free -= j.places
			s.workers.Go(func() {
				defer stop(nil)
				s.settle(j, l, s.run(ctx, j))
			})
		}
	}
	s.version.Bump()
}

// force is change for a halt, which must take effect even if the ledger's disk is full.
func (s *Service) force(change func(*record), jobs ...*job) {
	if err := s.change(records, change, jobs...); err != nil {
		log.Print(err)
		for _, j := range jobs {
			halted := j.record
			change(&halted)
			halted.State, halted.CleanupPending = Paused, false
			s.apply(j, halted)
		}
	}
}

func (s *Service) apply(j *job, next record) {
	if was, is := j.State.Moving(), next.State.Moving(); is && !was {
		s.moving++
	} else if was && !is {
		s.moving--
	}
	if next.State == Failed && j.State != Failed {
		s.failed[j.path()] = j
	}
	if j.record = next; j.State.Ended() {
		delete(s.jobs, j.ID)
	}
	if !j.State.Moving() && j.feed != nil {
		_ = j.feed.reader.CloseWithError(io.ErrClosedPipe)
		j.feed = nil
	}
	s.version.Bump()
}
