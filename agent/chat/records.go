package chat

import (
	"cmp"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"omicos/agent/chat/llm"
	"omicos/internal/op"
	"omicos/store"
)

// What people see and what models see are kept apart, so that no view can show the wrong one.
var (
	messages = store.Table[*Message]{Kind: "chat message", Quiet: true}
	steps    = store.Table[*step]{Kind: "chat step", Quiet: true}
	states   = store.Table[*state]{Kind: "chat", Quiet: true}
)

const (
	stateID = "chat"
	format  = 1
)

// step is a message as a model sees it.
type step struct {
	store.Header
	llm.Message
	Choice
	// Fresh marks a question before which nothing is sent.
	Fresh bool `json:"fresh,omitzero"`
}

// state is the conversation's one record that changes.
type state struct {
	store.Header
	Format   int      `json:"format"`
	Chosen   Choice   `json:"chosen"`
	Tokens   Tokens   `json:"tokens"`
	Horizons horizons `json:"horizons,omitempty"`
	// Open is the reply so far while a turn runs, which is how the next host learns of a death.
	Open *Message `json:"open,omitempty"`
}

// load reads the state at its first use, and labels the turn that an earlier host left. It needs mu.
func (s *Service) load() error {
	if s.state != nil {
		return nil
	}
	found := &state{Header: store.Header{ID: stateID}, Format: format, Chosen: Choice{Persona: Scientist}}
	err := s.host.Ledger.View(func(tx store.Tx) (err error) {
		if states.Has(tx, stateID) {
			found, err = states.Get(tx, stateID)
		}
		return err
	})
	if err != nil {
		return err
	}
	if found.Format != format {
		return op.Errorf(op.Damaged, "this project's chat is in format %d, which needs a newer omicos", found.Format)
	}
	if s.state = found; found.Open == nil {
		return nil
	}
	err = s.commit(func(tx store.Tx, next *state) error {
		left := *next.Open
		left.Note, left.Unfinished, next.Open = "Interrupted: the project's host ended.", true, nil
		return putReply(tx, left, llm.Message{Role: llm.Assistant, Text: left.Text})
	})
	if err != nil {
		s.state = nil
	}
	return err
}

// commit changes the ledger and the state together. It needs mu.
func (s *Service) commit(change func(store.Tx, *state) error) error {
	next := *s.state
	next.Horizons = maps.Clone(next.Horizons)
	err := s.host.Ledger.Update(func(tx store.Tx) error {
		if err := change(tx, &next); err != nil {
			return err
		}
		return states.Put(tx, &next)
	})
	if err == nil {
		s.state = &next
		s.version.Bump()
	}
	return err
}

func newMessage(turn string, role llm.Role, choice Choice) Message {
	id := uuid.NewString()
	return Message{Header: store.Header{ID: id}, Turn: cmp.Or(turn, id), Role: role, Persona: choice.Persona, Model: choice.Model, At: time.Now().UTC()}
}

// putReply stores whichever of a reply's two sides has anything in it.
func putReply(tx store.Tx, shown Message, sent llm.Message) error {
	if sent.Text != "" || sent.Calls != nil {
		if err := steps.Put(tx, &step{Header: store.Header{ID: shown.ID}, Message: sent, Choice: Choice{shown.Model, shown.Persona}}); err != nil {
			return err
		}
	}
	if shown.Text == "" && shown.Note == "" {
		return nil
	}
	return messages.Put(tx, &shown)
}

func history(tx store.Tx, before string) (History, error) {
	cursor, err := messages.Cursor(tx, before)
	if err != nil {
		return History{}, err
	}
	page, err := messages.Page(tx, store.Query[*Message]{Before: cursor})
	found := History{Messages: slices.Clone(page.Items)}
	slices.Reverse(found.Messages)
	if found.Messages = Latest(found.Messages); page.Next != "" || len(found.Messages) < len(page.Items) {
		found.Next = found.Messages[0].ID
	}
	return found, err
}

// Latest returns the end of a conversation that is within the bounds of what is shown.
func Latest(all []*Message) []*Message {
	size := 0
	for i, message := range slices.Backward(all) {
		if size += utf8.RuneCountInString(message.Text); i < len(all)-1 && size > MaxShown || len(all)-i > store.PageSize {
			return all[i+1:]
		}
	}
	return all
}
