// Package history searches all that a project has run, and shows receipts.
package history

import (
	"cmp"
	"strings"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/kernel"
	"omicos/store"
	"omicos/ui/dialog"
	"omicos/ui/output"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

type search struct {
	env    *pane.Env
	picker *dialog.Picker
	in     execution.HistoryInput
	items  []dialog.Item
	asking bool
}

// Open lists the executions in one language, the newest first.
func Open(env *pane.Env, language kernel.Language) {
	s := &search{env: env, picker: dialog.Pick(env, env.T("History of %s code", language.Title()), nil)}
	s.in.Language, s.picker.Stay = string(language), true
	s.picker.Search = func(query string) {
		s.in.Query, s.in.Before, s.picker.More = query, "", nil
		s.load()
	}
	s.load()
}

// load keeps one search in flight, and follows it with another if the query has moved on.
func (s *search) load() {
	if s.asking {
		return
	}
	asked := s.in
	s.asking = true
	pane.Call(s.env, execution.OpPage, asked, func(page store.Page[execution.Receipt], err error) {
		switch s.asking = false; {
		case asked != s.in:
			s.load()
		case err != nil:
			s.env.Fail(err)
		default:
			s.show(page)
		}
	})
}

func (s *search) show(page store.Page[execution.Receipt]) {
	if s.in.Before == "" {
		s.items = nil
	}
	for _, receipt := range page.Items {
		symbol, _ := output.Mark(s.env, receipt.State)
		lines, id := describe(s.env, receipt), receipt.ID
		s.items = append(s.items, dialog.Item{
			Mark: symbol + " ", Label: human.CodeHeadline(receipt.Code, 200), Detail: pane.When(receipt.CreatedAt),
			Note: receipt.Kernel + "  " + human.LastLine(cmp.Or(s.env.Phrase(receipt.Error), receipt.Output)),
			Pick: func() { output.PageExecution(s.env, s.env.T("Receipt"), id, lines) },
		})
	}
	if s.picker.SetItems(s.items); page.Next != "" {
		s.picker.More = func() { s.in.Before = page.Next; s.load() }
	}
}

// describe is a receipt, up to its output.
func describe(env *pane.Env, r execution.Receipt) (lines []string) {
	field := func(name, value string) { lines = append(lines, env.Fact(name, value)...) }
	_, state := output.Mark(env, r.State)
	field(env.T("Execution"), r.ID)
	field(env.T("State"), state)
	field(env.T("Asked by"), cmp.Or(env.Phrase(r.By.String()), r.SessionID))
	field(env.T("Stopped by"), env.Phrase(r.CanceledBy.String()))
	field(env.T("Kernel"), strings.TrimSpace(r.Kernel+"  "+r.KernelGeneration))
	if r.StartedAt.IsZero() {
		field(env.T("Reason"), env.Phrase(r.Error))
	} else {
		field(env.T("Started"), pane.When(r.StartedAt)+"  ("+human.Duration(r.Duration())+")")
	}
	if r.PeakBytes > 0 {
		field(env.T("Peak memory"), human.Bytes(r.PeakBytes))
	}
	if e := r.Environment; e != nil {
		field(env.T("Interpreter"), e.Executable+"  "+e.Version)
		field(env.T("Environment"), e.Fingerprint)
	}
	field(env.T("Reads"), strings.Join(r.Reads, ", "))
	field(env.T("Writes"), strings.Join(r.Writes, ", "))
	for _, artifact := range r.Artifacts {
		field(env.T("Figure"), artifact.Path)
	}
	for _, note := range r.Notes {
		field(env.T("Note"), env.Phrase(note))
	}
	lines = append(lines, env.Paint(theme.Aside, env.T("A receipt records what ran. It does not vouch for the science.")), "", env.Paint(theme.Heading, env.T("Code")))
	return append(append(lines, dialog.Lines(human.Text(r.Code))...), "", env.Paint(theme.Heading, env.T("Output")))
}
