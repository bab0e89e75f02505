package console

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"omicos/execution"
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

// unfinished is the entry that is still queued or running, if any. Lines typed meanwhile are its input.
func (c *Console) unfinished() *entry {
	if len(c.entries) == 0 || c.entries[len(c.entries)-1].ended {
		return nil
	}
	return c.entries[len(c.entries)-1]
}

func (c *Console) submit() {
	code := strings.TrimRight(c.input.Text(), " \t\n")
	if c.unfinished() != nil {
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
	pane.Call(c.env, document.OpConsole, in, func(receipt execution.Receipt, err error) {
		if err != nil {
			e.fail(err)
			return
		}
		e.id = receipt.ID
		(&follower{env: c.env, entry: e, at: execution.FollowInput{ID: e.id}, collector: kernel.Collector{Limit: 1 << 20, Overflow: execution.OverflowNote(e.id)}}).next(0)
	})
}

func (e *entry) fail(err error) {
	e.ended, e.receipt = true, execution.Receipt{State: execution.Interrupted, Error: err.Error()}
}

func (c *Console) answer(end bool) {
	e, field := c.unfinished(), c.Editor()
	if c.env.Kernel(c.notebook.Heading.Kernel).Running != e.id && !e.asked {
		c.env.Say("The last code is still waiting for the kernel.")
		return
	}
	pane.InTurn(c.env, &c.answers, execution.OpAnswer, execution.AnswerInput{ID: e.id, Line: field.Text(), End: end})
	field.Reset("")
	e.password = false
}

func (c *Console) cancel() {
	pane.Ask(c.env, execution.ToolCancel, execution.CancelInput{ID: c.unfinished().id}, nil)
}

// follower reads an execution's outputs. Only one step at a time uses its collector, in the background.
type follower struct {
	env       *pane.Env
	entry     *entry
	at        execution.FollowInput
	collector kernel.Collector
}

type step struct {
	execution.Progress
	items   []*output.Item
	omitted bool
}

func (f *follower) next(pause time.Duration) {
	pane.Go(f.env, func() (s step, err error) {
		time.Sleep(pause)
		if s.Progress, err = execution.OpFollow.Call(f.env.Context, f.env.Client, f.at); err != nil {
			return s, err
		}
		f.at.Offset, f.at.Paused = s.Offset, s.Paused
		for _, emitted := range s.Outputs {
			f.collector.Add(emitted)
		}
		outputs, cut := f.collector.Glance(document.BriefBytes)
		skipped := max(0, len(outputs)-document.BriefOutputs)
		for i, shown := range outputs[skipped:] {
			s.items = append(s.items, output.Decode(shown, cut > 0 && skipped+i == len(outputs)-1))
		}
		s.omitted = skipped > 0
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
		if s.Receipt != nil {
			e.ended, e.receipt = true, *s.Receipt
			return
		}
		f.next(pane.PollGap)
	})
}

func (e *entry) draw(env *pane.Env, look output.Look) []string {
	e.code.SetWidth(look.Width)
	rows := slices.Clone(e.outputs.Rows(env, look))
	if e.ended {
		began, reason := !e.receipt.StartedAt.IsZero(), ""
		if !began {
			reason = e.receipt.Error
		}
		rows = append(rows, output.Aftermath(env, e.receipt.State, began, reason, look.Width)...)
	}
	return append(prompted(env.Paint(theme.Aside, " › "), e.code.Rows(0, e.code.Height(), env.Theme)), prompted("   ", rows)...)
}
