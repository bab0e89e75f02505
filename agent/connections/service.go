package connections

import (
	"slices"
	"strings"
	"sync"

	"omicos/feature"
	"omicos/internal/op"
	"omicos/internal/watch"
	"omicos/store"
)

var records = store.Table[*Connection]{Kind: "connection", KeepHistory: true}

// Service is the package's part of a host. It implements feature.Worker.
type Service struct {
	host    feature.Host
	grants  grants
	version watch.Version
	running sync.WaitGroup

	// mu orders all changes, and guards the links and their states.
	mu     sync.Mutex
	links  map[string]*link
	closed bool
}

// New returns the service.
func New(host feature.Host) *Service {
	return &Service{host: host, grants: grants{host.Project.Root}, links: map[string]*link{}}
}

// Register adds the package's operations and tools.
func (s *Service) Register(r op.Registry) {
	OpWatch.Handle(r, func(call op.Call, in WatchInput) (Overview, error) {
		if _, err := s.version.Wait(call, in.Seen); err != nil {
			return Overview{}, err
		}
		return s.overview()
	})
	OpSave.Handle(r, s.save)
	OpControl.Handle(r, s.control)
	ToolState.Handle(r, func(op.Call, op.None) (Overview, error) { return s.overview() })
}

// Start starts no server: a question to the Scientist does.
func (s *Service) Start() error { return nil }

// Work is empty, since a server that nobody uses is no reason for a host to stay.
func (s *Service) Work() string { return "" }

// Close ends all servers.
func (s *Service) Close() {
	s.mu.Lock()
	s.closed = true
	for id := range s.links {
		s.stop(id)
	}
	s.mu.Unlock()
	s.running.Wait()
}

// saved returns the connections, by server name.
func (s *Service) saved() (all []*Connection, err error) {
	err = s.host.Ledger.View(func(tx store.Tx) error {
		page, err := records.Page(tx, store.Query[*Connection]{Limit: -1, Keep: func(c *Connection) bool { return !c.Removed }})
		all = page.Items
		return err
	})
	slices.SortFunc(all, func(a, b *Connection) int { return strings.Compare(a.Config.ServerName, b.Config.ServerName) })
	return all, err
}

func (s *Service) overview() (overview Overview, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	overview.Version, _ = s.version.Now()
	all, err := s.saved()
	for _, c := range all {
		status := Status{Connection: *c, State: Disabled}
		switch l, allowed := s.links[c.ID], s.grants.allow(c); {
		case c.Enabled && !allowed:
			status.Problem = "it was enabled in another copy or an earlier state of this project; enable it again to use it"
		case l != nil:
			status.State, status.Problem = l.state, l.problem
			for _, tool := range l.tools {
				status.Tools = append(status.Tools, tool.Name)
			}
		case allowed:
			status.State = Idle
		}
		overview.Connections = append(overview.Connections, status)
	}
	return overview, err
}
