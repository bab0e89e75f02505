package connections

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/secret"
	"omicos/internal/version"
)

// leastStartWait is for a server's start, which on a cluster's file system is slower than its calls.
const leastStartWait = 30 * time.Second

// link is one start of a connection's server.
type link struct {
	record Connection
	// life ends with cancel.
	life   context.Context
	cancel context.CancelFunc
	// settled closes when it is no longer starting, and ended when the server has gone.
	settled, ended chan struct{}

	// These are set before it is registered, and then stay.
	session *mcp.ClientSession
	secrets secret.Values

	state   State
	problem string
	tools   []Tool
	// lost says that it failed after it had registered.
	lost bool
}

// prepare checks a config, which may have come with a copied project, and resolves its references.
func prepare(caller *op.Caller, config Config) (values map[string]string, secrets secret.Values, err error) {
	settings, err := caller.Settings.Chat.Current()
	if err = cmp.Or(err, config.check()); err == nil {
		values, err = config.References().resolve(caller, settings)
	}
	return values, secret.In(caller.Env, settings.Secrets()), err
}

// start needs mu.
func (s *Service) start(caller *op.Caller, c *Connection) {
	if s.closed {
		return
	}
	earlier := s.links[c.ID]
	l := &link{record: *c, state: Starting, settled: make(chan struct{}), ended: make(chan struct{})}
	l.life, l.cancel = context.WithCancel(context.Background())
	s.links[c.ID] = l
	s.version.Bump()
	s.running.Go(func() {
		defer close(l.ended)
		if earlier != nil {
			<-earlier.ended
		}
		problem := s.serve(caller, l)
		s.mu.Lock()
		defer s.mu.Unlock()
		if l.lost = l.state == Registered; l.state == Stopping && s.links[c.ID] == l {
			delete(s.links, c.ID)
		}
		s.settle(l, Failed, nil)
		l.problem = human.Text(problem)
		l.cancel()
	})
}

// stop needs mu.
func (s *Service) stop(id string) {
	switch l := s.links[id]; {
	case l == nil:
	case l.state == Failed:
		delete(s.links, id)
	default:
		s.settle(l, Stopping, nil)
		l.cancel()
	}
}

// settle needs mu.
func (s *Service) settle(l *link, state State, tools []Tool) {
	if l.state == Starting {
		close(l.settled)
	}
	l.state, l.tools = state, tools
	s.version.Bump()
}

// serve returns when the server has gone, with the reason.
func (s *Service) serve(caller *op.Caller, l *link) string {
	values, secrets, err := prepare(caller, l.record.Config)
	if err != nil {
		return err.Error()
	}
	l.secrets = secrets
	transport, finish, err := s.dial(caller, l.record.Config, values)
	if err != nil {
		return err.Error()
	}
	err = s.converse(l, transport)
	return strings.TrimSpace(secrets.Hide(err.Error()) + "\n" + human.Last(secrets.Hide(finish()), 600))
}

// converse registers the server's tools and waits for its end. It never returns nil.
func (s *Service) converse(l *link, transport mcp.Transport) (err error) {
	wait := max(leastStartWait, l.timeout())
	starting, cancel := context.WithTimeout(l.life, wait)
	defer cancel()
	// With no capabilities, a server cannot ask for roots, a model or the user's input.
	client := mcp.NewClient(&mcp.Implementation{Name: "omicos", Version: version.Number}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	var tools []Tool
	if l.session, err = client.Connect(starting, transport, nil); err == nil {
		defer func() { _ = l.session.Close() }()
		tools, err = s.list(starting, l)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the server did not answer within " + human.Duration(wait))
	} else if err != nil {
		return errors.New("the server did not start: " + err.Error())
	}
	s.mu.Lock()
	if l.state == Starting {
		s.settle(l, Registered, tools)
	}
	s.mu.Unlock()
	defer context.AfterFunc(l.life, func() { _ = l.session.Close() })()
	if err := l.session.Wait(); err != nil {
		return errors.New("the server ended: " + err.Error())
	}
	return errors.New("the server ended")
}

func (l *link) timeout() time.Duration {
	return time.Duration(l.record.Config.TimeoutMs) * time.Millisecond
}
