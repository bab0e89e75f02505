package console

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook/document"
	"omicos/ui/editor"
	"omicos/ui/output"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// mostEntries bounds the transcript. The history keeps everything.
const mostEntries = 100

// entry is one piece of code and what came of it.
type entry struct {
	id              string
	code            *editor.Editor
	outputs         output.List
	asked, password bool
	ended           bool
	receipt         execution.Receipt
}

// unfinished is the oldest entry that is still queued or running, if any.
func (c *Console) unfinished() *entry {
	for _, e := range c.entries {
		if !e.ended {
			return e
		}
	}
	return nil
}

// answering reports whether lines go to running code, as they do from its first prompt to its end.
func (c *Console) answering() bool { return c.unfinished() != nil && c.unfinished().asked }

func (c *Console) submit() {
	code := strings.TrimRight(c.input.Text(), " \t\n")
	if c.answering() {
		c.answer(false)
		return
	}
	if code == "" {
		return
	}
	c.input.Reset("")
	e := &entry{code: editor.New(code, editor.Options{Language: c.language()})}
	if len(c.entries) == mostEntries {
		c.entries[0].outputs.Set(c.env, nil, false)
		c.entries = c.entries[1:]
	}
	c.entries, c.recalled, c.back = append(c.entries, e), 0, 0
	in := document.ConsoleInput{ID: c.notebook.Heading.ID, Code: code, OperationID: uuid.NewString()}
	pane.InTurn(c.env, &c.requests, document.OpConsole, in, func(receipt execution.Receipt, err error) {
		if err != nil {
			e.fail(err)
			return
		}
		e.id = receipt.ID
		f := &follower{env: c.env, entry: e, at: execution.FollowInput{ID: e.id}, feed: output.NewFeed(e.id)}
		f.next(0)
	})
}

func (e *entry) fail(err error) {
	e.ended, e.receipt = true, execution.Receipt{State: execution.Interrupted, Error: err.Error()}
}

func (c *Console) answer(end bool) {
	e, field := c.unfinished(), c.Editor()
	in := execution.AnswerInput{ID: e.id, Line: field.Text(), End: end}
	pane.InTurn(c.env, &c.requests, execution.OpAnswer, in, pane.Shown[op.None](c.env, nil))
	field.Reset("")
	e.password = false
}

func (c *Console) cancel() {
	pane.Ask(c.env, execution.ToolCancel, execution.CancelInput{ID: c.unfinished().id}, nil)
}

// follower reads an execution's outputs. Only one step at a time uses its feed, in the background.
type follower struct {
	env   *pane.Env
	entry *entry
	at    execution.FollowInput
	feed  *output.Feed
}

type step struct {
	execution.Progress
	items   []*output.Item
	omitted bool
	// behind says that much more may be waiting, so that a pause would only delay the end.
	behind bool
}

func (f *follower) next(pause time.Duration) {
	pane.Go(f.env, func() (s step, err error) {
		time.Sleep(pause)
		if s.Progress, err = execution.OpFollow.Call(f.env.Context, f.env.Client, f.at); err != nil {
			return s, err
		}
		s.behind = s.Offset-f.at.Offset > output.FeedText/2
		f.at.Offset, f.at.Paused = s.Offset, s.Paused
		s.items, s.omitted = f.feed.Add(s.Outputs)
		return s, nil
	}, func(s step, err error) {
		e := f.entry
		if err != nil {
			e.fail(err)
			return
		}
		if len(s.Outputs) > 0 {
			last := s.Outputs[len(s.Outputs)-1]
			e.asked, e.password = e.asked || last.Type == kernel.InputRequest, last.Password
			e.outputs.Set(f.env, s.items, s.omitted)
		}
		switch {
		case s.Receipt != nil:
			e.ended, e.receipt = true, *s.Receipt
		case s.behind:
			f.next(0)
		default:
			f.next(pane.PollGap)
		}
	})
}

func (e *entry) draw(env *pane.Env, look output.Look) []string {
	e.code.SetWidth(look.Width)
	rows := slices.Clone(e.outputs.Rows(env, look))
	if e.ended {
		began, reason := !e.receipt.StartedAt.IsZero(), ""
		if !began || e.receipt.State == execution.Canceled {
			reason = e.receipt.Error
		}
		rows = append(rows, e.outputs.Aftermath(env, e.receipt.State, began, reason, look.Width)...)
	}
	mark := env.Paint(theme.Aside, "›")
	if !e.ended {
		mark, _ = output.Mark(env, execution.Running)
	}
	return append(prompted(" "+mark+" ", e.code.Rows(0, e.code.Height(), env.Theme)), prompted("   ", rows)...)
}
