package approval

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/project"
	_ "omicos/internal/testenv/seeded"
	"omicos/store"
)

func TestMain(m *testing.M) {
	state, err := os.MkdirTemp("", "omicos-state-")
	if err != nil || os.Setenv("XDG_STATE_HOME", state) != nil {
		panic(err)
	}
	code := m.Run()
	_ = os.RemoveAll(state)
	os.Exit(code)
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

type writeInput struct {
	Text        string `json:"text"`
	OperationID string `json:"operation_id,omitempty"`
	Place       string `json:"place,omitempty"`
	Undo        bool   `json:"undo,omitzero"`
}

func (in writeInput) Class() op.Class {
	if in.Undo {
		return op.Stop
	}
	return op.Approval
}

// effect is a call that reached its handler.
type effect struct {
	writeInput
	Tool string
	By   op.Actor
}

// desk is a queue before two tools. Like real ones, they do nothing twice under one operation ID.
type desk struct {
	*Queue
	t        failer
	project  project.Project
	ledger   *store.Store
	registry op.Registry

	mu      sync.Mutex
	effects []effect
	// place is what a preview pins.
	place string
}

var owner = &op.Caller{Role: op.Owner, Session: "shared", Env: []string{"USER=ada"}}

func newDesk(t failer, folder string) *desk {
	ledger, err := store.Open(folder)
	if err != nil {
		t.Fatalf("%v", err)
	}
	d := &desk{t: t, project: project.Project{Root: folder}, ledger: ledger, place: "here"}
	d.start()
	return d
}

func (d *desk) start() {
	d.Queue, d.registry = New(d.project, d.ledger), op.Registry{}
	d.Register(d.registry)
	for _, name := range []string{"write", "erase"} {
		tool := op.Def[writeInput, effect]{Name: name, Class: op.Approval, Tool: true}
		tool.Handle(d.registry, func(call op.Call, in writeInput) (effect, error) {
			d.mu.Lock()
			defer d.mu.Unlock()
			for _, earlier := range d.effects {
				if in.OperationID != "" && earlier.OperationID == in.OperationID && earlier.By.Session == call.Session && earlier.Tool == name {
					if earlier.writeInput != in {
						return effect{}, op.Errorf(op.Conflict, "another request")
					}
					return earlier, nil
				}
			}
			if in.Text == "fail" {
				return effect{}, errors.New("it failed")
			}
			d.effects = append(d.effects, effect{in, name, call.Actor()})
			return d.effects[len(d.effects)-1], nil
		})
		tool.Explain(d.registry, func(_ op.Call, in *writeInput) (op.Preview, error) {
			d.mu.Lock()
			defer d.mu.Unlock()
			in.Place = d.place
			return op.Preview{Title: name, Kernel: in.Place, Parts: []op.Part{{Text: in.Text}}}, nil
		})
	}
	_ = d.Start()
}

func (d *desk) restart() {
	d.Close()
	d.start()
}

func (d *desk) finish() {
	d.Close()
	if report := d.ledger.Check(); len(report.Problems) > 0 {
		d.t.Fatalf("the ledger is damaged: %v", report.Problems)
	}
	_ = d.ledger.Close()
}

func (d *desk) done() []effect {
	d.mu.Lock()
	defer d.mu.Unlock()
	return append([]effect(nil), d.effects...)
}

func as[In, Out any](d *desk, caller *op.Caller, def op.Def[In, Out], in In) (out Out, err error) {
	result, err := d.registry.Invoke(op.Call{Context: context.Background(), Connection: context.Background(), Caller: caller}, def.Name, jsonx.Raw(in))
	if err == nil {
		out = result.(Out)
	}
	return out, err
}

func (d *desk) overview() Overview {
	overview, _ := as(d, &op.Caller{Role: op.Owner, Origin: op.FromScript}, OpWatch, WatchInput{})
	return overview
}

func (d *desk) answer(in DecideInput) Request {
	d.t.Helper()
	decided, err := as(d, owner, OpDecide, in)
	if err != nil {
		d.t.Fatalf("deciding %+v: %v", in, err)
	}
	return decided
}

func approve(id string) DecideInput { return DecideInput{ID: id, Verdict: Verdict{Approve: true}} }

func agent(session string) op.Call {
	return op.Call{Context: context.Background(), Connection: context.Background(), Caller: &op.Caller{Role: op.Agent, Session: session}}
}

// flight is a call that has been made.
type flight struct {
	// request is empty if the call ended without waiting.
	request string
	giveUp  context.CancelFunc
	ended   chan struct{}
	effect  effect
	err     error
}

// call returns once the call has ended, or waits for the owner.
func (d *desk) call(call op.Call, tool string, in writeInput) *flight {
	waiters := func() map[string]int {
		d.Queue.mu.Lock()
		defer d.Queue.mu.Unlock()
		counts := map[string]int{}
		for _, e := range d.waiting {
			counts[e.ID] = e.waiters
		}
		return counts
	}
	f, before, registry := &flight{ended: make(chan struct{})}, waiters(), d.registry
	call.Context, f.giveUp = context.WithCancel(call.Context)
	go func() {
		defer close(f.ended)
		result, err := registry.Invoke(call, tool, jsonx.Raw(in))
		f.effect, _ = result.(effect)
		f.err = err
	}()
	for {
		select {
		case <-f.ended:
			return f
		case <-time.After(50 * time.Microsecond):
		}
		for id, count := range waiters() {
			if count > before[id] {
				f.request = id
				return f
			}
		}
	}
}

func (f *flight) wait() error {
	<-f.ended
	return f.err
}
