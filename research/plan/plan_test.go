package plan

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
	"omicos/research/review/reviewtest"
)

func definition(steps int) Definition {
	d := Definition{Title: "QC", Objective: "Clean counts"}
	for i := range steps {
		d.Steps = append(d.Steps, Step{ID: fmt.Sprint("s", i), Title: "Step", Risk: "low", Acceptance: "done"})
	}
	return d
}

func TestAPlanFollowsItsRules(t *testing.T) {
	t.Parallel()
	host, _ := reviewtest.Host(t)
	s, owner := New(host), reviewtest.Owner()
	rapid.Check(t, func(t *rapid.T) {
		p, err := s.save(owner, Draft{reviewtest.New(), definition(3)})
		if err != nil {
			t.Fatal(err)
		}
		state, steps := record.Draft, []string{Pending, Pending, Pending}
		done := func(step string) bool { return step == Completed || step == Skipped }
		try := func(allowed bool, next *Plan, err error) bool {
			if (err == nil) != allowed || allowed && next.Revision != p.Revision+1 {
				t.Fatalf("allowed is %v in %s %v, and the error %v", allowed, state, steps, err)
			}
			return allowed
		}
		assess := func(t *rapid.T) {
			at, action := rapid.IntRange(0, 2).Draw(t, "step"), rapid.SampledFrom([]Action{Complete, Skip, Block, Reopen}).Draw(t, "action")
			in := AssessInput{Edit: p.Edit(uuid.NewString()), Step: fmt.Sprint("s", at), Action: action, Note: "why"}
			outcome := rapid.SampledFrom([]string{"succeeded", "succeeded", "failed", ""}).Draw(t, "evidence")
			if action == Complete && outcome != "" {
				in.Evidence = []evidence.Source{{Kind: evidence.Execution, ID: outcome}}
			}
			inTurn := !done(steps[at]) && !slices.ContainsFunc(steps[:at], func(step string) bool { return !done(step) })
			allowed := map[Action]bool{Complete: inTurn && outcome == "succeeded", Skip: inTurn, Block: !done(steps[at]), Reopen: steps[at] != Pending}[action]
			if next, err := s.assess(owner, in); !try(allowed && state == Approved, next, err) {
				return
			} else if action == Reopen {
				copy(steps[at:], []string{Pending, Pending, Pending})
			} else {
				steps[at] = map[Action]string{Complete: Completed, Skip: Skipped, Block: Blocked}[action]
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"assess": assess, "assess again": assess, "assess once more": assess,
			"decide": func(t *rapid.T) {
				to := rapid.SampledFrom([]string{Approved, Approved, Rejected, review.Withdrawn, record.Draft}).Draw(t, "to")
				note := rapid.SampledFrom([]string{"why", "why", " "}).Draw(t, "note")
				allowed := note != " " && to != state && (to == review.Withdrawn || state == record.Draft)
				if next, err := s.Decide(owner, record.Decision{Edit: p.Edit(uuid.NewString()), State: to, Note: note}); try(allowed, next, err) {
					state = to
				}
			},
			"edit": func(t *rapid.T) {
				edit := p.Edit(uuid.NewString())
				edit.Revision -= rapid.IntRange(0, 1).Draw(t, "behind")
				if next, err := s.save(owner, Draft{edit, definition(3)}); try(edit.Revision == p.Revision, next, err) {
					state, steps = record.Draft, []string{Pending, Pending, Pending}
				}
			},
			"": func(t *rapid.T) {
				if p, err = s.One(p.ID, 0); err != nil || p.State != state || state == Approved && p.DefinitionSHA256 == "" || state == record.Draft && p.DefinitionSHA256 != "" {
					t.Fatalf("want %s, got %+v, %v", state, p, err)
				}
				for i, want := range steps {
					if got := p.Assessment(fmt.Sprint("s", i)).State; got != want {
						t.Fatalf("step %d is %s, not %s", i, got, want)
					}
				}
			},
		})
	})
}

func TestSixteenWritersLoseNoUpdate(t *testing.T) {
	t.Parallel()
	host, _ := reviewtest.Host(t)
	s := New(host)
	first, _ := s.save(reviewtest.Owner(), Draft{reviewtest.New(), definition(1)})
	var writers sync.WaitGroup
	for i := range 16 {
		writers.Go(func() {
			for err := op.Errorf(op.Conflict, "not tried"); op.CodeOf(err) == op.Conflict; {
				p, _ := s.One(first.ID, 0)
				p.Definition.Steps = append(p.Definition.Steps, Step{ID: fmt.Sprint("w", i), Title: "Step", Risk: "low", Acceptance: "done"})
				_, err = s.save(reviewtest.Agent(fmt.Sprint(i)), Draft{p.Edit(uuid.NewString()), p.Definition})
			}
		})
	}
	writers.Wait()
	p, _ := s.One(first.ID, 0)
	if queued := reviewtest.Queued(host); len(p.Definition.Steps) != 17 || p.Revision != 17 || len(queued) != 1 || !strings.Contains(queued[0].Headline, "revision 17") {
		t.Fatalf("%d steps at revision %d, and in the queue %+v", len(p.Definition.Steps), p.Revision, queued)
	}
}

func TestTheQueueHoldsTheLatestDraftsOfAgents(t *testing.T) {
	t.Parallel()
	host, _ := reviewtest.Host(t)
	s := New(host)
	var last *Plan
	for range 22 {
		_, _ = s.save(reviewtest.Owner(), Draft{reviewtest.New(), definition(1)})
		last, _ = s.save(reviewtest.Agent("a"), Draft{reviewtest.New(), definition(1)})
	}
	for _, want := range []int{20, 20, 20, 19} {
		if got := len(reviewtest.Queued(host)); got != want {
			t.Fatalf("%d wait, not %d", got, want)
		} else if _, err := s.Decide(reviewtest.Owner(), record.Decision{Edit: last.Edit(uuid.NewString()), State: Rejected, Note: "no"}); err != nil {
			t.Fatal(err)
		}
		page, _ := s.Find(review.Query{State: record.Draft}, func(p *Plan) bool { return p.Author.Kind == "agent" })
		last = page.Items[0]
	}
}
