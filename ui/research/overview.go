package research

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"omicos/internal/op"
	"omicos/research/overview"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// staleness is the last check of all cited evidence. It may hash large files, so no page waits for it.
type staleness struct {
	last atomic.Pointer[check]
	// resting is true during a check and the pause after it.
	resting bool
}

type check struct {
	flags []overview.Flag
	err   error
}

func (p *Pane) checkEvidence() {
	const gap, share = 3 * time.Second, 20
	s, began := &p.staleness, time.Now()
	if s.resting {
		return
	}
	s.resting = true
	pane.Call(p.env, overview.OpStale, op.None{}, func(flags []overview.Flag, err error) {
		if before := s.last.Swap(&check{flags, err}); before == nil || !slices.Equal(before.flags, flags) {
			p.view.Refresh()
		}
		p.env.After(max(gap, min(time.Minute, share*time.Since(began))), func() { s.resting = false })
	})
}

// flagged reports whether a record cites evidence that no longer holds.
func (s *staleness) flagged(id string) bool {
	last := s.last.Load()
	return last != nil && slices.ContainsFunc(last.flags, func(flag overview.Flag) bool { return flag.In.ID == id })
}

func (p *Pane) overviewPage(r shelf.Reader, page *shelf.Page) error {
	now, err := shelf.Get(r, overview.OpOverview, op.None{})
	if err != nil {
		return err
	}
	page.Title = r.T(overviewSection)
	p.questionParts(r, page)
	page.Heading(r.T("Next step"))
	for _, next := range now.Next {
		page.Link(shelf.Row{
			Key: next.Plan.ID, Mark: shelf.MarkOf(next.State), Title: fmt.Sprint(next.Number, ". ", next.Step.Title), Detail: next.Plan.Title, Page: p.plans.page(next.Plan.ID, 0),
		})
	}
	if len(now.Next) == 0 {
		page.Aside(r.T("No approved plan has a step left."))
	}
	page.Heading(r.T("Waiting for your review"))
	for _, s := range now.Waiting {
		page.Link(shelf.Row{Key: s.ID, Mark: shelf.Waiting, Title: s.Title, Detail: pane.Dotted(r.T(s.Kind), r.Phrase(s.Author.String())), Page: p.recordPage(s.Kind, s.ID)})
	}
	if more := now.WaitingCount - len(now.Waiting); more > 0 {
		page.Aside(r.T("%d more are in their sections.", more))
	} else if now.WaitingCount == 0 {
		page.Aside(r.T("Nothing waits."))
	}
	p.staleParts(r, page)
	return nil
}

func (p *Pane) staleParts(r shelf.Reader, page *shelf.Page) {
	const mostShown = 50
	page.Heading(r.T("Evidence that no longer holds"))
	switch last := p.staleness.last.Load(); {
	case last == nil:
		page.Aside(r.T("checking") + "…")
	case last.err != nil:
		page.Warning(last.err.Error())
	case len(last.flags) == 0:
		page.Aside(r.T("None. All that is cited is as it was."))
	default:
		for _, flag := range last.flags[:min(len(last.flags), mostShown)] {
			in := p.recordPage(flag.In.Kind, flag.In.ID)
			if in == nil {
				in = p.experimentPage(flag.In.ID)
			}
			page.Link(shelf.Row{Key: flag.In.ID + flag.Step + flag.Source.String(), Mark: shelf.MarkOf(string(flag.State)), Title: flag.In.Title, Detail: pane.Dotted(r.T(flag.In.Kind), flag.Step), Page: in})
			page.Aside("  " + flag.Title + ": " + cmp.Or(r.Phrase(flag.Reason), r.T(string(flag.State))))
		}
		if more := len(last.flags) - mostShown; more > 0 {
			page.Aside(r.T("%d more are in their sections.", more))
		}
	}
}
