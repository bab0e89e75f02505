package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"omicos/agent/chat/llm"
	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/internal/secret"
	"omicos/store"
)

const approvalWait = 5 * time.Minute

// ask records a question and starts its turn.
func (s *Service) ask(call op.Call, in AskInput) (Message, error) {
	if err := cmp.Or(store.CheckOperationID(in.OperationID, 150), in.Persona.check()); err != nil {
		return Message{}, err
	}
	operation := store.Operation{Scope: "chat", ID: in.OperationID, Request: in}
	var earlier *Message
	var choice Choice
	err := s.read(func(tx store.Tx) error {
		choice = in.over(s.state.Chosen)
		id, err := tx.Done(operation)
		if id != "" {
			earlier, err = messages.Get(tx, id)
		}
		return err
	})
	if earlier != nil || err != nil {
		return *cmp.Or(earlier, new(Message)), err
	}
	if in.Cell != "" {
		choice.Persona = Scientist
	}
	t, err := s.newTurn(call.Caller, choice, in)
	if err != nil {
		return Message{}, err
	}
	text, added, err := t.question(call)
	if err != nil {
		return Message{}, err
	}
	question := newMessage("", llm.User, t.choice)
	if question.Text = t.secrets.Hide(text); in.Fresh {
		question.Note = "The model sees nothing before this."
	}
	sent := llm.Message{Role: llm.User, Text: t.secrets.Hide(text + added)}
	t.reply = newMessage(question.ID, llm.Assistant, t.choice)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn != nil || s.life.Err() != nil {
		return Message{}, op.Errorf(op.Busy, "the last question is still being answered; wait, or stop it (ctrl+c in the Chat pane, or omicos chat stop)")
	}
	err = s.commit(func(tx store.Tx, next *state) error {
		next.Open, next.Tokens.Turn = new(t.reply), llm.Usage{}
		if in.Model == "" { // so that reordering the settings never sends the conversation elsewhere
			next.Chosen.Model = t.choice.Model
		}
		return cmp.Or(messages.Put(tx, &question), steps.Put(tx, &step{store.Header{ID: question.ID}, sent, t.choice, in.Fresh}), tx.MarkDone(operation, question.ID))
	})
	if err != nil {
		return Message{}, err
	}
	t.Context, t.cancel = context.WithCancelCause(s.life)
	s.turn, s.problem = t, ""
	s.running.Go(t.run)
	return question, nil
}

func (s *Service) newTurn(owner *op.Caller, choice Choice, in AskInput) (*turn, error) {
	model, settings, err := modelOf(owner, choice.Model)
	if err != nil {
		return nil, err
	}
	key := ""
	if model.KeyEnv != "" {
		key = strings.TrimSpace(proc.Getenv(owner.Env, model.KeyEnv))
		if key == "" || strings.ContainsFunc(key, unicode.IsControl) {
			return nil, op.Errorf(op.Invalid, "%s takes its key from %s, which is not set to one here; export it, and start this command or the workbench again", model.Name, model.KeyEnv)
		}
	}
	agent := *owner
	agent.Role, agent.Session, agent.Name = op.Agent, Session, choice.Persona.Title()
	if owner.Origin == op.FromTerminal { // a person may be in another pane, and no MCP client will give up
		agent.Settings.Agents.Wait = cmp.Or(agent.Settings.Agents.Wait, approvalWait.Seconds())
	}
	agent.Kernels.Secrets = slices.Concat(agent.Kernels.Secrets, settings.Secrets())
	t := &turn{
		Call: op.Call{Caller: &agent, Connection: s.life}, service: s, in: in, choice: Choice{model.Name, choice.Persona},
		client: llm.Client{Model: model, Key: key}, secrets: secret.In(owner.Env, agent.Kernels.Secrets),
	}
	t.tools, err = t.ownTools()
	return t, err
}

// modelOf finds a model in the caller's settings: the first, if none is named.
func modelOf(caller *op.Caller, name string) (config.Model, config.Chat, error) {
	settings, err := caller.Settings.Chat.Current()
	if err != nil {
		return config.Model{}, settings, err
	}
	var names []string
	for _, model := range settings.Models {
		if names = append(names, model.Name); name == "" || model.Name == name {
			return model, settings, nil
		}
	}
	if names == nil {
		return config.Model{}, settings, op.Errorf(op.NotFound, "no model is set up; add one in the Chat pane of omicos tui, or to %s as omicos chat --help shows", settings.File)
	}
	return config.Model{}, settings, op.Errorf(op.NotFound, "your settings have no model called %s; choose %s, in the Chat pane or with omicos chat use", name, strings.Join(names, " or "))
}

// question returns the text that is shown, and what is added for the model alone.
func (t *turn) question(call op.Call) (text, added string, err error) {
	text = strings.TrimSpace(strings.ToValidUTF8(t.in.Text, "\ufffd"))
	switch {
	case t.in.Cell != "":
		call.Caller = t.Caller
		return t.fixRequest(call)
	case text == "":
		return "", "", op.Errorf(op.Invalid, "the question is empty")
	case utf8.RuneCountInString(text) > MaxShown:
		return "", "", op.Errorf(op.Invalid, "a question can have at most 200,000 characters; name the file instead of pasting it")
	case t.in.Notebook != "" && t.choice.Persona == Scientist:
		added = fmt.Sprintf("\n\n[From omicos: the researcher has the notebook %q open. To reach its variables, name the kernel %q.]", t.in.Notebook, t.in.Kernel)
	}
	return text, added, nil
}
