package memory

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"omicos/internal/op"
	"omicos/research/review"
	"omicos/research/review/reviewtest"
	"omicos/store"
)

type desk struct {
	*Service
	t reviewtest.T
}

func newDesk(t reviewtest.T) desk {
	host, _ := reviewtest.Host(t)
	return desk{New(host), t}
}

func content(kind, text, parent string, sources ...*Entry) Content {
	c := Content{Title: "Note", Text: text, Kind: kind, ParentID: parent, Sources: []Source{{Kind: "user", Ref: "ada"}}}
	for _, source := range sources {
		c.Sources = append(c.Sources, Source{Kind: "memory", Ref: source.ID})
	}
	return c
}

func (d desk) must(e *Entry, err error) *Entry {
	if err != nil {
		d.t.Fatalf("%v", err)
	}
	return e
}

func (d desk) act(e *Entry, in TransitionInput) (*Entry, error) {
	in.ID, in.Revision, in.OperationID = e.ID, d.must(d.One(e.ID, 0)).Revision, uuid.NewString()
	return d.transition(reviewtest.Owner(), in)
}

func (d desk) confirmed(call op.Call, c Content) *Entry {
	return d.must(d.act(d.must(d.save(call, Draft{reviewtest.New(), c})), TransitionInput{Action: Confirm}))
}

func (d desk) told(session string, want ...string) {
	context, err := Effective(d.Host.Ledger, session)
	var got []string
	for _, note := range context.Entries {
		got = append(got, note.Text)
	}
	if err != nil || !slices.Equal(got, want) {
		d.t.Fatalf("%s is told %q, not %q (%v)", session, got, want, err)
	}
}

func TestASummaryRetiresItsSourcesOrNothing(t *testing.T) {
	t.Parallel()
	d, owner := newDesk(t), reviewtest.Owner()
	a := d.confirmed(owner, content(Fact, "a", ""))
	b := d.confirmed(owner, content(Fact, "b", "", a))
	// Retiring a would put b out of date, and so the summary too.
	both := d.must(d.save(owner, Draft{reviewtest.New(), content(Summary, "both", "", a, b)}))
	if _, err := d.act(both, TransitionInput{Action: Confirm, SupersedeSources: true}); op.CodeOf(err) != op.Conflict {
		t.Fatal(err)
	}
	d.told("x", "b", "a")
	one := d.must(d.save(owner, Draft{reviewtest.New(), content(Summary, "one", "", b)}))
	d.must(d.act(one, TransitionInput{Action: Confirm, SupersedeSources: true}))
	d.told("x", "one", "a")
	if old := d.must(d.One(b.ID, b.Revision)); old.State != Confirmed || d.must(d.One(b.ID, 0)).State != Superseded {
		t.Fatalf("its history has %+v", old)
	}
	d.must(d.act(a, TransitionInput{Action: Withdraw}))
	d.told("x")
}

func TestSessionNotesComeFirstAndAreSharedOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	d, agent, private := newDesk(t), reviewtest.Agent("a"), content(Fact, "mine {{x}}", "")
	private.Scope = Session
	note := d.confirmed(agent, private)
	d.confirmed(agent, content(Fact, "ours", ""))
	summary := d.must(d.save(agent, Draft{reviewtest.New(), content(Summary, "shared", "", note)}))
	if _, err := d.act(summary, TransitionInput{Action: Confirm}); op.CodeOf(err) != op.Denied {
		t.Fatal(err)
	}
	d.told("a", "mine {{x}}", "ours")
	d.told("b", "ours")
	d.must(d.act(summary, TransitionInput{Action: Confirm, AllowScopePromotion: true}))
	d.told("b", "shared", "ours")
}

func TestTheContextAndTheTreeAreBounded(t *testing.T) {
	t.Parallel()
	d, owner := newDesk(t), reviewtest.Owner()
	for range 3 {
		d.confirmed(owner, content(Fact, strings.Repeat("字", 7000), ""))
	}
	if context, _ := Effective(d.Host.Ledger, ""); len(context.Entries) != 2 || context.Omitted != 1 {
		t.Fatalf("%d entries, %d omitted", len(context.Entries), context.Omitted)
	}
	top := d.must(d.save(owner, Draft{reviewtest.New(), content(Topic, "", "")}))
	for parent := top.ID; ; {
		e, err := d.save(owner, Draft{reviewtest.New(), content(Topic, "", parent)})
		if err != nil {
			break
		}
		parent = e.ID
	}
	other := d.must(d.save(owner, Draft{reviewtest.New(), content(Topic, "", "")}))
	_, err := d.act(top, TransitionInput{Action: Move, ParentID: other.ID})
	if all := d.all(); len(all) != 3+maxDepth+1 || !strings.Contains(fmt.Sprint(err), "24 levels") {
		t.Fatalf("%d entries, %v", len(all), err)
	}
}

func (d desk) all() map[string]*Entry {
	all := map[string]*Entry{}
	_ = d.Host.Ledger.View(func(tx store.Tx) error {
		page, err := Kind.Page(tx, store.Query[*Entry]{Limit: -1})
		for _, e := range page.Items {
			all[e.ID] = e
		}
		return err
	})
	return all
}

func TestNoSequenceBreaksTheTreeOrLeaksANote(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		d, all := newDesk(t), map[string]*Entry{}
		var order []string
		pick := func(label string) *Entry {
			if at := rapid.IntRange(-1, len(order)-1).Draw(t, label); at >= 0 {
				return all[order[len(order)-1-at]]
			}
			return &Entry{}
		}
		caller := func() op.Call {
			return rapid.SampledFrom([]op.Call{reviewtest.Owner(), reviewtest.Agent("a"), reviewtest.Agent("b")}).Draw(t, "caller")
		}
		after := func(e *Entry, err error) {
			now := d.all()
			if err != nil && !maps.EqualFunc(all, now, func(a, b *Entry) bool { return a.Digest == b.Digest }) {
				t.Fatalf("a refused call (%v) changed something", err)
			} else if err == nil && all[e.ID] == nil {
				order = append(order, e.ID)
			}
			all = now
		}
		t.Repeat(map[string]func(*rapid.T){
			"save": func(t *rapid.T) {
				c := content(rapid.SampledFrom([]string{Topic, Fact, Summary}).Draw(t, "kind"), "text", pick("parent").ID)
				if source := pick("source"); source.ID != "" {
					c.Sources = append(c.Sources, Source{Kind: "memory", Ref: source.ID})
				}
				c.Scope = rapid.SampledFrom([]string{Project, Session}).Draw(t, "scope")
				e, err := d.save(caller(), Draft{pick("edited").Edit(uuid.NewString()), c})
				if after(e, err); err == nil && e.State != Proposed {
					t.Fatalf("saved as %s", e.State)
				}
			},
			"transition": func(t *rapid.T) {
				old := pick("entry")
				in := TransitionInput{
					ID: old.ID, Revision: old.Revision, OperationID: uuid.NewString(), ParentID: pick("parent").ID,
					Action:              rapid.SampledFrom([]string{Confirm, Confirm, Move, Withdraw}).Draw(t, "action"),
					AllowScopePromotion: rapid.Bool().Draw(t, "share"), SupersedeSources: old.Kind == Summary && rapid.Bool().Draw(t, "supersede"),
				}
				e, err := d.transition(caller(), in)
				if after(e, err); err == nil && in.Action == Confirm && (old.State != Proposed || old.SharesSession && !in.AllowScopePromotion) {
					t.Fatalf("confirmed %+v", old)
				}
			},
			"": func(t *rapid.T) { d.checkInvariants(all) },
		})
	})
}

func (d desk) checkInvariants(all map[string]*Entry) {
	for _, e := range all {
		for above, depth := all[e.ParentID], 1; above != nil; above, depth = all[above.ParentID], depth+1 {
			if depth > maxDepth || above.Kind != Topic || above.Scope == Session && e.SessionID != above.SessionID {
				d.t.Fatalf("%+v is under %+v", e, above)
			}
		}
	}
	seen, _ := d.nodes(reviewtest.Agent("b"), TreeInput{})
	for _, e := range seen.Items {
		if e.Scope == Session && e.SessionID != "b" || e.Scope != Session && e.State == Proposed && e.Author.Session == "a" {
			d.t.Fatalf("b sees %+v", e.Entry)
		}
	}
	context, _ := Effective(d.Host.Ledger, "b")
	for _, note := range context.Entries {
		e := all[note.ID]
		sound := e.State == Confirmed && e.Kind != Topic && (e.SessionID == "" || e.SessionID == "b")
		for above := all[e.ParentID]; above != nil; above = all[above.ParentID] {
			sound = sound && above.State == Confirmed
		}
		for _, pin := range e.Sources[1:] {
			source := all[pin.Ref]
			pinned, _ := d.One(pin.Ref, pin.Revision)
			decided := source.State == Confirmed || source.SupersededBy == e.ID
			same := pinned.Text == source.Text && pinned.Kind == source.Kind && pinned.Scope == source.Scope && slices.Equal(pinned.Sources, source.Sources)
			sound = sound && source.State != review.Withdrawn && (source.Digest == pin.Digest || decided && same)
		}
		if !sound {
			d.t.Fatalf("b is told of %+v", e)
		}
	}
}
