package chat

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"omicos/agent/connections"
	"omicos/feature"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/watch"
	"omicos/store"
)

// The causes of a turn's cancellation.
var (
	errStopped = errors.New("stopped")
	errClosing = errors.New("the project's host was stopped")
)

// Service is the package's part of a host. It implements feature.Worker.
type Service struct {
	host        feature.Host
	connections *connections.Service
	// life is the agent's connection, with which its grants end.
	life    context.Context
	end     context.CancelCauseFunc
	version watch.Version
	running sync.WaitGroup

	mu      sync.Mutex
	state   *state
	turn    *turn
	problem string
}

// New returns the service.
func New(host feature.Host, links *connections.Service) *Service {
	s := &Service{host: host, connections: links}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s
}

// Register adds the package's operations.
func (s *Service) Register(r op.Registry) {
	OpAsk.Handle(r, s.ask)
	OpWatch.Handle(r, s.watch)
	OpChoose.Handle(r, s.choose)
	OpStop.Handle(r, func(call op.Call, _ op.None) (op.None, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.turn != nil && s.turn.Err() == nil {
			s.turn.stoppedBy = call.Actor()
			s.turn.cancel(errStopped)
		}
		return op.None{}, nil
	})
	OpHistory.Handle(r, func(_ op.Call, in HistoryInput) (page History, err error) {
		err = s.read(func(tx store.Tx) (err error) {
			page, err = history(tx, in.Before)
			return err
		})
		return page, err
	})
	OpSetup.Handle(r, func(call op.Call, _ op.None) (Setup, error) {
		settings, err := call.Settings.Chat.Current()
		return Setup{settings.File, settings.Models}, err
	})
}

// Start reads nothing, so that a project without chat pays nothing for it.
func (s *Service) Start() error { return nil }

// Work implements feature.Worker.
func (s *Service) Work() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn == nil {
		return ""
	}
	return "a reply in the chat"
}

// Close implements feature.Worker.
func (s *Service) Close() {
	s.mu.Lock()
	s.end(errClosing)
	s.mu.Unlock()
	s.running.Wait()
}

// read lends the ledger with mu held, so that it agrees with the live reply.
func (s *Service) read(use func(store.Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.load(); err != nil {
		return err
	}
	return s.host.Ledger.View(use)
}

func (s *Service) watch(call op.Call, in WatchInput) (view View, err error) {
	if _, err := s.version.Wait(call, in.Seen); err != nil {
		return view, err
	}
	err = s.read(func(tx store.Tx) (err error) {
		view = View{Choice: s.state.Chosen, Tokens: s.state.Tokens, Problem: s.problem}
		if in.After == "" {
			page, err := history(tx, "")
			if view.Messages, view.Earlier = page.Messages, page.Next != ""; err != nil {
				return err
			}
		} else if view.Messages, err = messages.After(tx, in.After); err != nil || len(view.Messages) == store.PageSize {
			view.Behind = true
			return err // with no version, the next call answers at once
		}
		view.Version, _ = s.version.Now()
		if s.turn != nil {
			view.Live = s.turn.live(in)
		}
		return nil
	})
	return view, err
}

// live needs mu.
func (t *turn) live(in WatchInput) *Live {
	text, have := t.shown(t.secrets.HideSoFar), 0
	if in.Live == t.reply.ID {
		have = max(0, min(in.Have, len(text)))
	}
	rest := human.Last(text[have:], MaxLive)
	return &Live{
		ID: t.reply.ID, Turn: t.reply.Turn, Choice: t.choice, From: len(text) - len(rest), Text: rest,
		Tool: t.tool, Retry: t.retry, RetryAt: t.retryAt,
	}
}

func (s *Service) choose(call op.Call, in Choice) (op.None, error) {
	if in.Model != "" {
		if _, _, err := modelOf(call.Caller, in.Model); err != nil {
			return op.None{}, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := cmp.Or(in.Persona.check(), s.load()); err != nil {
		return op.None{}, err
	}
	return op.None{}, s.commit(func(_ store.Tx, next *state) error {
		next.Chosen = in.over(next.Chosen)
		return nil
	})
}

func (c Choice) over(other Choice) Choice {
	return Choice{cmp.Or(c.Model, other.Model), cmp.Or(c.Persona, other.Persona)}
}

func (p Persona) check() error {
	if p != "" && p != Scientist && p != PI {
		return op.Errorf(op.Invalid, "the persona must be %s or %s", Scientist, PI)
	}
	return nil
}
