package cells

import (
	"context"
	"sync"

	"omicos/feature"
	"omicos/internal/human"
	"omicos/internal/op"
)

// Service is the package's part of a host.
type Service struct {
	host    feature.Host
	closing context.Context
	close   context.CancelCauseFunc
	runs    sync.WaitGroup

	mu sync.Mutex
	// running is by a project's root.
	running map[string]*run
	// choosing orders the changes to the settings file.
	choosing sync.Mutex
}

// New returns the service.
func New(host feature.Host) *Service {
	s := &Service{host: host, running: map[string]*run{}}
	s.closing, s.close = context.WithCancelCause(context.Background())
	return s
}

// Register adds the tools and operations.
func (s *Service) Register(r op.Registry) {
	ToolInit.Handle(r, s.init)
	ToolSetDir.Handle(r, s.setDir)
	ToolList.Handle(r, s.projects)
	ToolGet.Handle(r, s.overview)
	ToolRun.Handle(r, s.runNew)
	ToolRerun.Handle(r, s.rerun)
	ToolFeedback.Handle(r, s.addFeedback)
	ToolMark.Handle(r, s.mark)
	ToolDelete.Handle(r, s.delete)
	OpCells.Handle(r, s.list)
	OpDetail.Handle(r, s.detail)
	OpImage.Handle(r, s.image)
	OpStop.Handle(r, s.stop)
	OpLock.Handle(r, s.relock)
	s.explain(r)
}

// Start implements feature.Worker. A cell that an earlier host left is already recorded as unfinished.
func (s *Service) Start() error { return nil }

// Work implements feature.Worker.
func (s *Service) Work() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.running) == 0 {
		return ""
	}
	return human.Count(len(s.running), "reproducible cell")
}

// Close implements feature.Worker.
func (s *Service) Close() {
	s.mu.Lock()
	s.close(errHostStopped)
	s.mu.Unlock()
	s.runs.Wait()
}

// admit lists a run until done is called.
func (s *Service) admit(r *run) (done func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing.Err() != nil {
		return nil, errHostStopped
	}
	s.runs.Add(1)
	s.running[r.root] = r
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, r.root)
		s.runs.Done()
	}, nil
}

func (s *Service) runIn(f folder) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running[f.root]
}

func (s *Service) stop(call op.Call, in StopInput) (bool, error) {
	f, _, err := s.open(call, in.ProjectRef)
	r := s.runIn(f)
	if r == nil || in.OnlyOwn && r.connection != call.Connection {
		return false, err
	}
	r.cancel(errStopped)
	return true, nil
}
