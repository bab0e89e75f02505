package chat

import (
	"context"
	"errors"
	"strings"

	"omicos/agent/chat/llm"
	"omicos/internal/human"
	"omicos/store"
)

// keepDraft stores the reply so far. If that fails, so will its end, which reports it.
func (t *turn) keepDraft() {
	t.update(func() {
		if t.drafting = false; t.service.turn == t {
			_ = t.service.commit(func(_ store.Tx, next *state) error {
				next.Open = new(t.reply)
				next.Open.Text = t.shown(t.secrets.HideSoFar)
				return nil
			})
		}
	})
}

// keep stores a whole reply before any of its calls is made, and returns it as a step of the window.
func (t *turn) keep(reply llm.Reply) (*step, error) {
	sent := reply.Message
	sent.Thinking.Text = t.secrets.Hide(sent.Thinking.Text)
	for i, call := range sent.Calls {
		sent.Calls[i] = t.window.tidy(llm.Call{ID: call.ID, Name: t.secrets.Hide(call.Name), Arguments: t.secrets.Hide(call.Arguments)})
	}
	kept := &step{Header: store.Header{ID: t.reply.ID}, Message: sent, Choice: t.choice}
	note, horizon := t.window.settle()
	t.window.steps = append(t.window.steps, kept)
	return kept, t.record(note, sent, func(next *state) {
		if next.Horizons == nil {
			next.Horizons = horizons{}
		}
		next.Horizons[t.choice.Model] = horizon
	})
}

// notify stores a note of omicos's own.
func (t *turn) notify(note string) error { return t.record(note, llm.Message{}, func(*state) {}) }

// record ends the live reply, and begins the next.
func (t *turn) record(note string, sent llm.Message, change func(*state)) (err error) {
	following := newMessage(t.reply.Turn, llm.Assistant, t.choice)
	t.update(func() {
		err = t.service.commit(func(tx store.Tx, next *state) error {
			shown := t.reply
			shown.Text, shown.Note, next.Open = sent.Text, note, new(following)
			change(next)
			return putReply(tx, shown, sent)
		})
		if err == nil {
			t.reply = following
			t.text.Reset()
		}
	})
	return err
}

// keepAgain stores a step that has changed, as by a call's result.
func (t *turn) keepAgain(s *step) error {
	return t.service.host.Ledger.Update(func(tx store.Tx) error {
		stored, err := steps.Get(tx, s.ID)
		if err != nil {
			return err
		}
		stored.Message = s.Message
		return steps.Put(tx, stored)
	})
}

// finish ends the turn. Any text that is left over is labelled with the cause.
func (t *turn) finish(cause error) {
	if cause != nil && t.Err() != nil {
		cause = context.Cause(t.Context)
	}
	t.cancel(nil)
	s := t.service
	if errors.Is(cause, errStopped) {
		for _, id := range t.started {
			s.host.Executions.Cancel(t.stoppedBy, id)
		}
	}
	t.update(func() {
		last := t.reply
		last.Text, last.Unfinished = t.shown(t.secrets.Hide), cause != nil
		last.Note = human.Cut(t.secrets.Hide(label(cause, last.Text)), 2000)
		err := s.commit(func(tx store.Tx, next *state) error {
			next.Open = nil
			return putReply(tx, last, llm.Message{Role: llm.Assistant, Text: last.Text})
		})
		if s.turn = nil; err != nil {
			s.problem = "the reply could not be recorded: " + err.Error()
		}
	})
}

func label(cause error, text string) string {
	switch {
	case cause == nil:
		return ""
	case errors.Is(cause, errStopped):
		return "Stopped."
	case errors.Is(cause, errTooLong):
		return "Cut short: the reply reached its limit of length."
	case text != "" || errors.Is(cause, errClosing):
		return "Interrupted: " + strings.TrimSuffix(cause.Error(), ".") + "."
	}
	return "No answer: " + strings.TrimSuffix(cause.Error(), ".") + "."
}
