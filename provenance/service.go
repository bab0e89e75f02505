package provenance

import (
	"context"
	"log"
	"strings"
	"sync"
	"time"

	"omicos/feature"
	"omicos/internal/op"
	"omicos/internal/safepath"
)

// Request is a Question from the owner.
type Request struct {
	Question
	// Whole waits for every hash that can still be had, and lists each environment's packages.
	Whole bool `json:"whole,omitzero"`
}

// Answer is a trail for an agent.
type Answer struct {
	Tree    string   `json:"tree"`
	Changes []Change `json:"changes"`
}

// The operations.
var (
	OpTrail = op.Def[Request, Trail]{Name: "provenance.trail", Class: op.Read}
	ToolWhy = op.Def[Question, Answer]{
		Name: "omicos_why", Class: op.Read, Tool: true, Toolset: "data",
		Summary: "Trace a file or an execution back to its imports: the code, inputs and earlier cells behind it, and which inputs have changed since.",
	}
)

// Service indexes and hashes in the background. What it has not done when the host stops waits for the next.
type Service struct {
	host    feature.Host
	stop    context.CancelFunc
	working sync.WaitGroup
}

// New returns the service.
func New(host feature.Host) *Service { return &Service{host: host} }

// Register adds the package's operation and tool.
func (s *Service) Register(r op.Registry) {
	OpTrail.Handle(r, func(call op.Call, in Request) (Trail, error) { return NewChecker(s.host).Trail(call, in) })
	ToolWhy.Handle(r, func(call op.Call, in Question) (Answer, error) {
		const mostChanges = 100
		if root := s.host.Project.Root; call.Role != op.Owner {
			if _, err := safepath.New(s.host.Project, call.Settings.Data).Resolve(strings.TrimPrefix(in.Path, root+"/")); err != nil {
				return Answer{}, err
			}
		}
		trail, err := NewChecker(s.host).Trail(call, Request{Question: in})
		if err != nil {
			return Answer{}, err
		}
		return Answer{strings.Join(trail.Tree(Style{}), "\n"), trail.Changes[:min(len(trail.Changes), mostChanges)]}, nil
	})
}

// lull lets a burst of short cells go by first.
const lull = 200 * time.Millisecond

// Start implements feature.Worker.
func (s *Service) Start() error {
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.working.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(lull):
			}
			used := s.host.Executions.FilesUsed()
			more, err := false, catchUp(s.host)
			if err == nil {
				more, err = hashWaiting(ctx, s.host, "")
			}
			if err != nil && ctx.Err() == nil {
				log.Printf("the index of files: %v", err)
			} else if more {
				continue
			}
			select {
			case <-ctx.Done():
			case <-used:
			}
		}
	})
	return nil
}

// Work is never a reason for the host to stay.
func (s *Service) Work() string { return "" }

// Close implements feature.Worker.
func (s *Service) Close() {
	if s.stop != nil {
		s.stop()
		s.working.Wait()
		_ = s.host.Executions.Hashes().Save() // it only saves time
	}
}
