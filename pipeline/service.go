package pipeline

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"

	"omicos/feature"
	"omicos/internal/filehash"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/watch"
)

// Service is the package's part of a host. Locks are taken in this order: admit, a run's, mu.
type Service struct {
	host    feature.Host
	hashes  *filehash.Cache
	changes watch.Version
	closing context.Context
	close   context.CancelCauseFunc
	drivers sync.WaitGroup

	// admit lets one start or decision through at a time.
	admit sync.Mutex

	mu    sync.Mutex
	lives map[string]*live
	// logs has the file of each attempt that has not ended, by execution ID.
	logs    map[string]string
	exports map[string]*os.File
}

var errHostStopped = errors.New("the host stopped")

// New returns the service.
func New(host feature.Host) *Service {
	s := &Service{host: host, lives: map[string]*live{}, logs: map[string]string{}, exports: map[string]*os.File{}}
	s.closing, s.close = context.WithCancelCause(context.Background())
	return s
}

// Register adds the package's operations and tools.
func (s *Service) Register(r op.Registry) {
	OpDefine.Handle(r, s.define)
	OpPlan.Handle(r, s.plan)
	OpStart.Handle(r, s.start)
	OpDefinitions.Handle(r, s.listDefinitions)
	OpDefinition.Handle(r, func(_ op.Call, in ID) (Definition, error) { return s.definition(in.ID) })
	OpRuns.Handle(r, s.listRuns)
	OpRun.Handle(r, s.runView)
	OpWatch.Handle(r, s.watch)
	OpHistory.Handle(r, s.history)
	OpSamples.Handle(r, s.samples)
	OpEvents.Handle(r, s.events)
	OpLog.Handle(r, s.readLog)
	opOpenExport.Handle(r, s.openExport)
	opReadExport.Handle(r, s.readExport)
	opCloseExport.Handle(r, s.closeExport)
	s.registerTools(r)
}

// Work counts the runs that have not ended.
func (s *Service) Work() string {
	if active := s.active(); len(active) > 0 {
		return human.Count(len(active), "pipeline run")
	}
	return ""
}

// Close interrupts the runs on this machine. Submitted jobs go on, for the next host to adopt.
func (s *Service) Close() {
	s.close(errHostStopped)
	s.admit.Lock()
	defer s.admit.Unlock()
	s.drivers.Wait()
}

func (s *Service) active() []*live {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.lives))
}

func (s *Service) live(id string) *live {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lives[id]
}

func (s *Service) activeRunOf(definitionID string) string {
	for _, l := range s.active() {
		if l.ID == definitionID {
			return l.id
		}
	}
	return ""
}
