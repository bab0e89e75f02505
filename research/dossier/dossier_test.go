package dossier

import (
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
	"omicos/research/review/reviewtest"
)

func TestAReviewNeedsSourcesAsTheyWereCaptured(t *testing.T) {
	t.Parallel()
	host, executions := reviewtest.Host(t)
	s, owner := New(host), reviewtest.Owner()
	rapid.Check(t, func(t *rapid.T) {
		executions["e"] = 0
		first := Draft{reviewtest.New(), Content{Title: "NK", Finding: "more"}, []evidence.Source{{Kind: evidence.Execution, ID: "e"}}}
		e, err := s.save(owner, first)
		if err != nil {
			t.Fatal(err)
		}
		state, source, revision := record.Draft, evidence.Intact, 1
		t.Repeat(map[string]func(*rapid.T){
			"change": func(*rapid.T) { executions["e"], source = int(uuid.New().ID())+1, evidence.Changed },
			"remove": func(*rapid.T) { delete(executions, "e"); source = evidence.Missing },
			"recapture": func(t *rapid.T) {
				if _, err := s.save(owner, e.Draft(uuid.NewString())); (err == nil) != (source != evidence.Missing) {
					t.Fatalf("with a %s source: %v", source, err)
				} else if err == nil {
					state, source, revision = record.Draft, evidence.Intact, revision+1
				}
			},
			"retry": func(t *rapid.T) {
				if again, err := s.save(owner, first); err != nil || again.ID != e.ID || again.Revision != 1 {
					t.Fatalf("got %+v, %v", again, err)
				}
			},
			"decide": func(t *rapid.T) {
				to := rapid.SampledFrom([]string{Reviewed, review.Withdrawn}).Draw(t, "to")
				_, err := s.Decide(owner, record.Decision{Edit: e.Edit(uuid.NewString()), State: to, Note: "why"})
				if (err == nil) != (to != state && (to == review.Withdrawn || source == evidence.Intact)) {
					t.Fatalf("from %s to %s with a %s source: %v", state, to, source, err)
				} else if err == nil {
					state, revision = to, revision+1
				}
			},
			"": func(t *rapid.T) {
				checked, err := s.state(owner, StateInput{record.Query{ID: e.ID}, true})
				if got := checked.(Integrity); err != nil || got.State != state || got.Revision != revision || got.Sources[0].State != source {
					t.Fatalf("want %s at %d with a %s source, got %+v, %v", state, revision, source, got, err)
				}
				e, _ = s.One(e.ID, 0)
			},
		})
	})
}
