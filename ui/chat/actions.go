package chat

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"omicos/agent/chat"
	"omicos/agent/chat/llm"
	"omicos/internal/op"
	"omicos/ui/connections"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope {
	p := &Pane{}
	return append([]keys.Scope{p.scope(), p.writingScope(), p.readingScope()}, connections.Scopes()...)
}

func (p *Pane) scope() keys.Scope {
	unset := func() string { return p.env.Because(p.noModel(), "Add a model first.") }
	return keys.Scope{Name: "chat", Title: "The chat", Within: "app", Actions: []keys.Action{
		keys.Stop.Do("Stop the reply", func() { pane.Ask(p.env, chat.OpStop, op.None{}, nil) }).Unless(func() string {
			return p.env.Because(p.view.Live == nil, "No reply is being written.")
		}),
		keys.Do("model", "Choose or add a model", p.pickModel, "m", "alt+m").Hinted("model"),
		keys.Do("persona", "Choose the Scientist or the PI", p.pickPersona, "p", "alt+p").Hinted("persona").Unless(unset),
		keys.History.Do("Show earlier messages", p.older).On("H", "alt+h", "[").Unless(func() string {
			return p.env.Because(p.olderFrom() == "", "There are no earlier messages.")
		}),
		keys.Do("connections", "Manage MCP connections", func() { connections.Open(p.env) }, "C", "alt+c").Hinted("connections"),
		keys.Do("fresh", "Let the next question start afresh, or not", func() { p.fresh = !p.fresh }, "ctrl+n").Unless(unset),
		keys.Copy.Do("Copy the last reply", func() {
			p.env.Do(tea.SetClipboard(p.lastReply()))
			p.env.Say("Copied the last reply.")
		}).Hinted("").Unless(func() string { return p.env.Because(p.lastReply() == "", "There is no reply yet.") }),
		keys.Do("page-up", "Page up", func() { p.page(-1) }, "pgup"),
		keys.Do("page-down", "Page down", func() { p.page(1) }, "pgdown"),
	}}
}

func (p *Pane) writingScope() keys.Scope {
	leave := "keys"
	if p.request != nil {
		leave = "answer"
	}
	return keys.Scope{Name: "question-text", Title: "Writing to the model", Within: "chat", Eager: true, Actions: []keys.Action{
		keys.Do("send", "Send the question", func() {
			if p.view.Live != nil {
				p.env.Say("Wait for the reply, or stop it with %s.", p.env.Key(p.scope(), "stop"))
			} else if !p.sending && strings.TrimSpace(p.input.Text()) != "" {
				p.send()
			}
		}, "enter", "ctrl+r").Hinted("send"),
		keys.Do("newline", "Start a new line", func() { p.input.Do("newline") }, "alt+enter", "ctrl+j", "shift+enter"),
		keys.Do("leave", "Stop writing", func() { p.reading = true }, "esc").Hinted(leave).Unless(func() string {
			return p.env.Because(p.env.Settings.Vi && p.input.Mode() != editor.Normal, "Leave insert mode first.")
		}),
	}}
}

func (p *Pane) readingScope() keys.Scope {
	moves := keys.Reading(func(by int) { p.shown().scroll(by) }, p.page, func(edge int) { p.shown().top, p.shown().scrolled = draw.Place{}, edge < 0 })
	return keys.Scope{Name: "conversation", Title: "Reading the chat (after esc)", Within: "chat", Actions: append([]keys.Action{
		keys.Do("write", "Write a question", func() {
			if p.reading, p.past = false, nil; p.noModel() {
				p.pickModel()
			}
		}, "enter", "i").Hinted(p.enterHint()),
		keys.Do("later", "Show later messages", func() {
			if p.past = p.past[:len(p.past)-1]; len(p.past) == 0 {
				p.past = nil
			}
		}, "esc", "]").Hinted("later").Unless(func() string { return p.env.Because(p.past == nil, "These are the latest messages.") }),
	}, moves...)}
}

func (p *Pane) page(by int) { p.shown().scroll(by * max(1, p.shown().height-1)) }

func (p *Pane) enterHint() string {
	if p.noModel() {
		return "add a model"
	}
	return "write"
}

func (p *Pane) lastReply() string {
	for _, message := range slices.Backward(p.view.Messages) {
		if message.Role == llm.Assistant && message.Text != "" {
			return message.Text
		}
	}
	return ""
}

// page is part of the history. It stays as it is while the conversation goes on.
type page struct {
	chat.History
	transcript
}

func (p *Pane) shown() *transcript {
	if p.past != nil {
		return &p.past[len(p.past)-1].transcript
	}
	return &p.present
}

// olderFrom is the message before which the next older page lies, if there is one.
func (p *Pane) olderFrom() string {
	switch {
	case p.past != nil:
		return p.past[len(p.past)-1].Next
	case p.view.Earlier && len(p.view.Messages) > 0:
		return p.view.Messages[0].ID
	}
	return ""
}

func (p *Pane) older() {
	before := p.olderFrom()
	pane.Ask(p.env, chat.OpHistory, chat.HistoryInput{Before: before}, func(history chat.History) {
		if before == p.olderFrom() {
			p.past = append(p.past, &page{history, transcript{stale: true}})
		}
	})
}

// historyKey is the one that works while writing too.
func (p *Pane) historyKey() string {
	scope := keys.Bindings(p.env.Settings.Keys).Apply([]keys.Scope{p.scope()}, true)[0]
	return p.env.Key(scope, "history")
}
