package approval

import (
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/op"
)

// ask is what the model knows of a call.
type ask struct {
	session, tool string
	in            writeInput
	// place is where the owner was told that it would happen.
	place   string
	flights []*flight
}

func (a *ask) key() [3]string { return [3]string{a.session, a.tool, a.in.OperationID} }

// model is the rules of approval, written the plain way.
type model struct {
	*desk
	waiting map[string]*ask
	// order is the waiting requests, oldest first.
	order        []string
	ran, refused map[[3]string]writeInput
	granted      map[string][2]string
	effects      []effect
	outcomes     map[string]State
}

func (m *model) covers(a *ask) bool {
	return slices.Contains(slices.Collect(maps.Values(m.granted)), [2]string{a.session, a.tool})
}

func (m *model) happens(a *ask) {
	if a.in.Text != "fail" {
		m.ran[a.key()] = a.in
		delete(m.refused, a.key())
		done := effect{writeInput: a.in, Tool: a.tool, By: op.Actor{Session: a.session}}
		done.Place = a.place
		m.effects = append(m.effects, done)
	}
}

func (m *model) call(t *rapid.T) {
	a := &ask{
		session: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "agent"), tool: rapid.SampledFrom([]string{"write", "erase"}).Draw(t, "tool"),
		in: writeInput{
			Text:        rapid.SampledFrom([]string{"x", "x", "y", "fail"}).Draw(t, "text"),
			OperationID: rapid.SampledFrom([]string{"", "1", "1", "2", "3"}).Draw(t, "operation"),
		},
		place: m.place,
	}
	f := m.desk.call(agent(a.session), a.tool, a.in)
	ends := func(code op.Code) {
		if f.request != "" || op.CodeOf(f.err) != code {
			t.Fatalf("want the call to end at once with %q; it has request %q and %v", code, f.request, f.err)
		}
	}
	retried := a.in.OperationID != ""
	for id, other := range m.waiting {
		switch {
		case !retried || other.key() != a.key():
			continue
		case other.in != a.in:
			ends(op.Conflict)
		case f.request != id:
			t.Fatalf("a retry of %s did not join it: %+v", id, f)
		default:
			other.flights = append(other.flights, f)
		}
		return
	}
	switch earlier, ran := m.ran[a.key()]; {
	case retried && ran && earlier == a.in:
		ends("")
	case retried && ran:
		ends(op.Conflict)
	case retried && m.refused[a.key()] == a.in:
		ends(op.Denied)
	case m.covers(a):
		ends(a.code())
		m.happens(a)
	case f.request == "":
		t.Fatalf("the owner was not asked: %v", f.err)
	default:
		a.flights, m.waiting[f.request], m.order = []*flight{f}, a, append(m.order, f.request)
	}
}

func (a *ask) code() op.Code {
	if a.in.Text == "fail" {
		return op.Failed
	}
	return ""
}

func (m *model) pick(t *rapid.T) string {
	if len(m.order) == 0 {
		t.Skip()
	}
	return m.order[rapid.IntRange(0, len(m.order)-1).Draw(t, "request")]
}

func (m *model) end(t *rapid.T, id string, state State) {
	a, code := m.waiting[id], op.Denied
	if state == Approved || state == Granted {
		code = a.code()
		m.happens(a)
	}
	for _, f := range a.flights {
		if err := f.wait(); op.CodeOf(err) != code {
			t.Fatalf("a call that is %s ended with %v", state, err)
		}
	}
	delete(m.waiting, id)
	m.order, m.outcomes[id] = slices.DeleteFunc(m.order, func(other string) bool { return other == id }), state
}

func (m *model) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"call": m.call, "call too": m.call, "call as well": m.call,
		"move": func(*rapid.T) { m.place += "!" },
		"approve": func(t *rapid.T) {
			id := m.pick(t)
			m.answer(approve(id))
			m.end(t, id, Approved)
			if _, err := as(m.desk, owner, OpDecide, approve(id)); op.CodeOf(err) != op.Conflict {
				t.Fatalf("a second answer gave %v", err)
			}
		},
		"deny": func(t *rapid.T) {
			id := m.pick(t)
			m.answer(DecideInput{ID: id})
			m.refused[m.waiting[id].key()] = m.waiting[id].in
			m.end(t, id, Denied)
		},
		"grant": func(t *rapid.T) {
			in := approve(m.pick(t))
			in.Seconds = 600
			m.granted[m.answer(in).Grant] = [2]string{m.waiting[in.ID].session, m.waiting[in.ID].tool}
			m.end(t, in.ID, Approved)
			for _, id := range slices.Clone(m.order) {
				if m.covers(m.waiting[id]) {
					m.end(t, id, Granted)
				}
			}
		},
		"revoke": func(t *rapid.T) {
			for id := range m.granted {
				if _, err := as(m.desk, owner, OpRevoke, ID{id}); err != nil {
					t.Fatal(err)
				}
			}
			clear(m.granted)
		},
		"give up": func(t *rapid.T) {
			id := m.pick(t)
			a := m.waiting[id]
			a.flights[0].giveUp()
			_ = a.flights[0].wait()
			if a.flights = a.flights[1:]; len(a.flights) == 0 {
				m.end(t, id, Withdrawn)
			}
		},
		"restart": func(t *rapid.T) {
			m.restart()
			for _, id := range slices.Clone(m.order) {
				m.end(t, id, Withdrawn)
			}
		},
		"": m.check,
	}
}

func (m *model) check(t *rapid.T) {
	overview := m.overview()
	if !slices.EqualFunc(overview.Waiting, m.order, func(r Request, id string) bool { return r.ID == id && r.Kernel == m.waiting[id].place }) {
		t.Fatalf("want %v to wait, not %+v", m.order, overview.Waiting)
	}
	if len(overview.Grants) != len(m.granted) {
		t.Fatalf("want the grants %v, not %+v", m.granted, overview.Grants)
	}
	surplus := map[effect]int{}
	for _, done := range m.done() {
		if consent := done.By.Consent; consent == nil || consent.By != "ada" {
			t.Fatalf("%+v does not say who approved it", done)
		}
		done.By = op.Actor{Session: done.By.Session}
		surplus[done]++
	}
	for _, allowed := range m.effects {
		surplus[allowed]--
	}
	for done, count := range surplus {
		if count != 0 {
			t.Fatalf("%+v happened %+d times more than it was allowed", done, count)
		}
	}
	for id, state := range m.outcomes {
		if logged, err := as(m.desk, owner, OpGet, ID{id}); logged.State != state {
			t.Fatalf("the log has %s as %q, not %q: %v", id, logged.State, state, err)
		}
	}
}

func TestExactlyWhatWasAllowedHappensOnce(t *testing.T) {
	t.Parallel()
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		folder, _ := os.MkdirTemp(base, "")
		m := &model{
			desk: newDesk(t, folder), waiting: map[string]*ask{}, ran: map[[3]string]writeInput{}, refused: map[[3]string]writeInput{},
			granted: map[string][2]string{}, outcomes: map[string]State{},
		}
		defer m.finish()
		t.Repeat(m.actions())
	})
}
