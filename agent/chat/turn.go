package chat

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime/debug"
	"strings"
	"time"
	"unicode/utf8"

	"omicos/agent/chat/llm"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/secret"
	"omicos/internal/web"
)

const (
	mostRounds = 50
	// mostFruitless is how many rounds in a row may have only calls that are refused.
	mostFruitless = 4
	mostTries     = 5
	longestPause  = 2 * time.Minute
	// draftGap bounds how much of a reply a host's death loses.
	draftGap = time.Second
)

var errTooLong = errors.New("the reply reached its limit")

// turn is one question being answered. Its Call is the agent's.
type turn struct {
	op.Call
	cancel  context.CancelCauseFunc
	service *Service
	in      AskInput
	choice  Choice
	client  llm.Client
	secrets secret.Values
	tools   toolbox
	window  window
	// edited says that the model has proposed a change to a cell.
	edited bool
	// started are the executions that outlasted their calls.
	started []string
	// stoppedBy is set before the turn is canceled with errStopped.
	stoppedBy op.Actor

	// The Service's mu guards the rest.
	reply       Message
	text        strings.Builder
	drafting    bool
	tool, retry string
	retryAt     time.Time
}

func (t *turn) run() {
	transport := web.Transport(t.Env)
	defer transport.CloseIdleConnections()
	t.client.Transport = transport
	var err error
	defer func() {
		// A bug here must not take the kernels down with the host.
		if fault := recover(); fault != nil {
			log.Printf("chat: %s\n%s", t.secrets.Hide(fmt.Sprint(fault)), debug.Stack())
			err = errors.New("this is a bug in omicos; host.log in the private folder has details")
		}
		t.finish(err)
	}()
	err = t.converse()
}

func (t *turn) converse() error {
	if err := t.prepare(); err != nil {
		return err
	}
	for round, fruitless := 0, 0; fruitless < mostFruitless; round++ {
		if round == mostRounds {
			return fmt.Errorf("the model used tools %d times over without an answer; ask it to go on, if it should", mostRounds)
		}
		reply, err := t.complete()
		if err != nil {
			return err
		}
		last, err := t.keep(reply)
		if err != nil {
			return err
		}
		if last.Calls == nil {
			return t.offerFix(last.Text)
		}
		fruitless++
		if worked, err := t.useTools(last); err != nil {
			return err
		} else if worked {
			fruitless = 0
		}
	}
	return fmt.Errorf("the model's tool calls were malformed, denied or unanswered %d times in a row", mostFruitless)
}

// complete gets one whole reply. A request has no effect, so it is made again, unless some of its reply has been shown.
func (t *turn) complete() (llm.Reply, error) {
	if tokens, most := t.window.fit(), t.client.Model.ContextTokens; most > 0 && tokens > most {
		return llm.Reply{}, t.overflowed(fmt.Errorf("it takes about %d tokens, and context_tokens is %d", tokens, most))
	}
	for try := 1; ; {
		reply, err := t.stream()
		problem, reported := errors.AsType[*llm.Error](err)
		switch {
		case err == nil && reply.Ending == llm.TooLong:
			return reply, errTooLong
		case err == nil && reply.Ending == llm.Refused:
			return reply, errors.New("the model declined to answer")
		case err == nil && reply.Text == "" && reply.Calls == nil:
			return reply, errors.New("the model's reply was empty")
		case !reported || reply.Text != "":
			return reply, err
		case problem.Kind == llm.Full && t.window.shrink():
		case problem.Kind == llm.Full:
			return reply, t.overflowed(problem)
		case problem.Wait > longestPause:
			return reply, fmt.Errorf("%w; try again in %s", err, human.Duration(problem.Wait))
		case problem.Kind == llm.Lasting || try == mostTries:
			return reply, err
		default:
			pause := problem.Wait
			if pause <= 0 {
				pause = time.Second << try / 2
			}
			t.pause(problem.Message, pause)
			try++
		}
	}
}

// stream makes one request. The reply's text is the one that is shown.
func (t *turn) stream() (llm.Reply, error) {
	ctx, cut := context.WithCancelCause(t.Context)
	defer cut(nil)
	t.update(t.text.Reset)
	length := 0
	reply, err := t.client.Stream(ctx, t.window.request(), func(piece string) {
		if length += utf8.RuneCountInString(piece); length > MaxShown {
			cut(errTooLong)
			return
		}
		t.update(func() {
			if t.text.WriteString(piece); !t.drafting {
				t.drafting = true
				time.AfterFunc(draftGap, t.keepDraft)
			}
		})
	})
	t.update(func() {
		if reply.Text = t.shown(t.secrets.Hide); reply.Usage != (llm.Usage{}) {
			tokens := &t.service.state.Tokens // stored with the next commit
			*tokens = Tokens{tokens.Turn.Plus(reply.Usage), tokens.Total.Plus(reply.Usage), reply.Usage.Input + reply.Usage.Output}
		}
	})
	return reply, err
}

// shown is the text so far, less the reasoning that some servers leave at its start. It only ever grows, and needs mu.
func (t *turn) shown(hide func(string) string) string {
	const opening, closing = "<think>", "</think>"
	text := t.text.String()
	if start := strings.TrimSpace(text); strings.HasPrefix(opening, start) || strings.HasPrefix(start, opening) {
		_, text, _ = strings.Cut(text, closing)
		text = strings.TrimLeft(text, " \t\r\n")
	}
	return hide(text)
}

func (t *turn) pause(reason string, length time.Duration) {
	t.update(func() { t.retry, t.retryAt = t.secrets.Hide(reason), time.Now().Add(length) })
	defer t.update(func() { t.retry, t.retryAt = "", time.Time{} })
	select {
	case <-time.After(length):
	case <-t.Done():
	}
}

// overflowed takes a question that cannot fit out of what is sent, so that it does not crowd out the conversation.
func (t *turn) overflowed(cause error) error {
	if current := t.window.current(); len(current) == 1 {
		current[0].Text = "[A question that was too long for you.]"
		if err := t.keepAgain(current[0]); err != nil {
			return err
		}
	}
	return fmt.Errorf("even by itself, this turn does not fit the model's context; ask less, give the server a larger context, or narrow the model's toolsets (%w)", cause)
}

// update changes what watchers see.
func (t *turn) update(change func()) {
	t.service.mu.Lock()
	defer t.service.mu.Unlock()
	change()
	t.service.version.Bump()
}
