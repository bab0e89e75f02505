package connections

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/secret"
	"omicos/store"
)

const (
	mostSaved   = 50
	mostEnabled = 10
)

func (s *Service) save(call op.Call, in SaveInput) (Connection, error) {
	return s.change(call, in.Target, in, func(c *Connection, others []*Connection) error {
		c.Title, c.Config, c.Enabled, c.Note = cmp.Or(strings.TrimSpace(in.Title), in.Config.ServerName), in.Config, false, ""
		switch {
		case utf8.RuneCountInString(c.Title) > 200:
			return invalid("a title has at most 200 characters")
		case len(others) >= mostSaved:
			return invalid("a project can have at most %d connections; remove one first", mostSaved)
		case slices.ContainsFunc(others, func(other *Connection) bool { return other.Config.ServerName == c.Config.ServerName }):
			return op.Errorf(op.Conflict, "there is already a connection called %s; edit it, or choose another name", c.Config.ServerName)
		}
		return c.Config.check()
	})
}

func (s *Service) control(call op.Call, in ControlInput) (Connection, error) {
	return s.change(call, in.Target, in, func(c *Connection, others []*Connection) error {
		c.Note = strings.TrimSpace(in.Note)
		switch {
		case in.ID == "" || !slices.Contains([]Action{Enable, Disable, Reconnect, Remove}, in.Action):
			return invalid("name a connection, and enable, disable, reconnect or remove")
		case c.Note == "" && in.Action != Remove || utf8.RuneCountInString(c.Note) > 2000:
			return invalid("say why in a note, of at most 2,000 characters")
		case in.Action == Reconnect && !s.grants.allow(c):
			return invalid("%s is not enabled; enable it instead", c.Config.ServerName)
		}
		if c.Enabled, c.Removed = in.Action == Enable || in.Action == Reconnect, in.Action == Remove; !c.Enabled {
			return nil
		}
		if len(slices.DeleteFunc(others, func(other *Connection) bool { return !s.grants.allow(other) })) >= mostEnabled {
			return invalid("at most %d connections can be enabled; disable one first", mostEnabled)
		}
		_, _, err := prepare(call.Caller, c.Config)
		return err
	})
}

// change revokes, saves and then grants, so that a crash at any point leaves the connection closed.
func (s *Service) change(call op.Call, target Target, request any, edit func(c *Connection, others []*Connection) error) (Connection, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	operation := store.Operation{Scope: "connection", ID: target.OperationID, Request: request}
	if earlier, err := s.replayed(operation); earlier != nil || err != nil {
		return *cmp.Or(earlier, new(Connection)), err
	}
	c, others, err := s.find(target)
	if err == nil {
		err = edit(c, others)
	}
	if err == nil {
		err = refuseSecrets(call.Caller, c)
	}
	if err == nil {
		err = s.grants.revoke(c.ID)
	}
	if err != nil {
		return Connection{}, err
	}
	defer s.version.Bump()
	s.stop(c.ID)
	c.UpdatedAt, c.By = time.Now().UTC(), call.Actor()
	err = s.host.Ledger.Update(func(tx store.Tx) error {
		if err := records.Put(tx, c); err != nil {
			return err
		}
		return tx.MarkDone(operation, c.ID)
	})
	if err == nil && c.Enabled {
		if err = s.grants.give(c); err == nil {
			s.start(call.Caller, c)
		}
	}
	return *c, err
}

// replayed returns the connection of an operation that has been done, which grants nothing again.
func (s *Service) replayed(operation store.Operation) (c *Connection, err error) {
	if err := store.CheckOperationID(operation.ID, 150); err != nil {
		return nil, err
	}
	err = s.host.Ledger.View(func(tx store.Tx) error {
		id, err := tx.Done(operation)
		if id != "" {
			c, err = records.Get(tx, id)
		}
		return err
	})
	return c, err
}

// find returns the target, which is new if it has no ID, and all other connections.
func (s *Service) find(target Target) (*Connection, []*Connection, error) {
	all, err := s.saved()
	if err != nil || target.ID == "" {
		return &Connection{Header: store.Header{ID: uuid.NewString()}}, all, err
	}
	at := slices.IndexFunc(all, func(c *Connection) bool { return c.ID == target.ID })
	if at < 0 {
		return nil, nil, op.Errorf(op.NotFound, "there is no such connection; omicos connection list shows them")
	}
	c := all[at]
	if c.Revision != target.Revision {
		return nil, nil, store.StaleRevision(records.Kind, target.Revision, c.Revision)
	}
	return c, slices.Delete(all, at, at+1), nil
}

// refuseSecrets catches a value that a shell has put into an argument or a note.
func refuseSecrets(caller *op.Caller, c *Connection) error {
	settings, _ := caller.Settings.Chat.Current() // faulty settings must not keep a connection from being disabled
	if text := string(jsonx.Raw([]any{c.Title, c.Note, c.Config})); secret.In(caller.Env, settings.Secrets()).Hide(text) != text {
		return errLiteral()
	}
	return nil
}
