// Package chat is the Chat pane. The conversation is the host's; this only shows it.
package chat

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/google/uuid"

	"omicos/agent/chat"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/ui/approvals"
	"omicos/ui/dialog"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Pane implements pane.Pane.
type Pane struct {
	env   *pane.Env
	input *editor.Editor

	// setup is nil until it has come, and problem says why it has not.
	setup   *chat.Setup
	problem string
	// view has all messages that are shown, and all of the live text.
	view    chat.View
	present transcript
	// past are pages of the history, each older than the one before. The last is on screen.
	past []*page

	// reading says that letters are commands, and not text.
	reading bool
	// request is the one in place. deferred says that it came in mid-sentence, and waits for escape.
	request                 *approvals.Card
	deferred                bool
	fresh, sending, ticking bool
}

// New returns the pane.
func New(env *pane.Env) *Pane { return &Pane{env: env} }

// begin starts to follow the conversation, the first time that the pane is used.
func (p *Pane) begin() {
	if p.input != nil {
		return
	}
	p.input = p.env.NewEditor("", editor.Options{})
	p.loadSetup(nil)
	pane.Watch(p.env, chat.OpWatch, func() chat.WatchInput {
		in := chat.WatchInput{Seen: p.view.Version}
		if count := len(p.view.Messages); count > 0 {
			in.After = p.view.Messages[count-1].ID
		}
		if live := p.view.Live; live != nil {
			in.Live, in.Have = live.ID, live.From+len(live.Text)
		}
		return in
	}, p.receive)
}

func (p *Pane) loadSetup(then func()) {
	pane.Call(p.env, chat.OpSetup, op.None{}, func(setup chat.Setup, err error) {
		if p.setup, p.problem = &setup, ""; err != nil {
			p.problem = err.Error()
		}
		if then != nil {
			then()
		}
	})
}

func (p *Pane) receive(view chat.View, err error) {
	if err != nil {
		p.view.Version, p.view.Problem = 0, err.Error() // the next host counts anew
		if op.CodeOf(err) == op.NotFound {
			p.view.Messages = nil
		}
		return
	}
	all := slices.Concat(p.view.Messages, view.Messages)
	view.Messages = chat.Latest(all)
	view.Earlier = view.Earlier || p.view.Earlier || len(view.Messages) < len(all)
	if old, live := p.view.Live, view.Live; old != nil && live != nil && old.ID == live.ID && live.From == old.From+len(old.Text) {
		whole := old.Text + live.Text
		live.Text = human.Last(whole, chat.MaxLive)
		live.From = old.From + len(whole) - len(live.Text)
	}
	p.view, p.present.stale = view, true
	p.tick()
}

// tick redraws each second while a pause counts down.
func (p *Pane) tick() {
	if live := p.view.Live; live != nil && live.Retry != "" && !p.ticking {
		p.ticking = true
		p.env.After(time.Second, func() {
			p.ticking = false
			p.tick()
		})
	}
}

func (p *Pane) noModel() bool { return p.setup != nil && len(p.setup.Models) == 0 }

func (p *Pane) send() {
	text, front := p.input.Text(), pane.Find[pane.Notebooks](p.env).Notebook()
	p.ask(chat.AskInput{Text: text, Notebook: front.Name, Kernel: front.Kernel}, func() {
		if now := p.input.Text(); len(now) >= len(text) && now[:len(text)] == text { // what was typed meanwhile stays
			p.input.Replace(0, len(text), "")
			p.input.SetOffset(len(now))
		}
	})
}

// Fix asks the model about a saved cell that has failed. The Notebook pane finds this method by its name.
func (p *Pane) Fix(notebookPath, cellID string) {
	p.begin()
	p.reading = true
	p.ask(chat.AskInput{Notebook: notebookPath, Cell: cellID}, func() {})
}

func (p *Pane) ask(in chat.AskInput, sent func()) {
	in.OperationID, in.Fresh, p.sending = uuid.NewString(), p.fresh, true
	pane.Call(p.env, chat.OpAsk, in, func(_ chat.Message, err error) {
		if p.sending = false; err != nil {
			p.env.Fail(err)
			return
		}
		p.fresh, p.past, p.present.scrolled = false, nil, false
		sent()
	})
}

// waiting returns the request to show in place, if there is one.
func (p *Pane) waiting() *approvals.Card {
	card := pane.Find[*approvals.Pane](p.env).Inline(chat.Session)
	if card != nil && p.request == nil {
		p.deferred = !p.reading && p.input.Text() != ""
	}
	p.request = card
	return card
}

// answering reports whether a request has the keys.
func (p *Pane) answering() bool { return p.request != nil && (p.reading || !p.deferred) }

func (p *Pane) writing() bool { return !p.reading && !p.answering() && !p.noModel() && p.past == nil }

// Focus implements pane.View.
func (p *Pane) Focus() pane.Focus {
	p.begin()
	switch card := p.waiting(); {
	case p.answering():
		focus := card.Focus()
		focus.Scopes = append(focus.Scopes, p.scope())
		return focus
	case p.writing():
		return pane.Focus{Scopes: []keys.Scope{p.writingScope(), p.scope()}, Type: func(msg tea.Msg) bool { return p.env.Type(p.input, msg).Handled }}
	}
	return pane.Focus{Scopes: []keys.Scope{p.readingScope(), p.scope()}}
}

// Leave calls leave, after asking if a question has been written and not sent.
func (p *Pane) Leave(leave func()) {
	if p.input == nil || strings.TrimSpace(p.input.Text()) == "" {
		leave()
		return
	}
	dialog.Unsaved(p.env, p.env.T("You have not sent your question in the Chat pane."), nil, leave, func() { pane.Show[*Pane](p.env).reading, p.past = false, nil })
}
