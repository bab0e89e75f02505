package workcopy

import (
	"context"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"omicos/draft"
	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/testenv"
	_ "omicos/internal/testenv/seeded"
	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/store"
	"omicos/ui/pane"
)

// localHost is the real services without a socket.
type localHost struct{ op.Registry }

func (h localHost) Call(ctx context.Context, name string, in, out any) error {
	result, err := h.Invoke(op.Call{Context: ctx, Connection: ctx, Caller: &op.Caller{Role: op.Owner, Session: "test"}}, name, jsonx.Raw(in))
	if err != nil {
		return err
	}
	return jsonx.Unmarshal(jsonx.Raw(result), out)
}

func newHost(t *testing.T) localHost {
	p, err := project.At(t.TempDir())
	if err == nil {
		err = p.MakePrivate()
	}
	if err != nil {
		t.Fatal(err)
	}
	ledger, err := store.Open(p.Private())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = ledger.Close() })
	executions, err := execution.Open(p, ledger)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(executions.Close)
	h := localHost{op.Registry{}}
	document.New(p, ledger, executions).Register(h.Registry)
	draft.Register(h.Registry, ledger)
	return h
}

// terminal is an event loop whose replies the test hands over, late and out of order.
type terminal struct {
	*Copy
	arriving chan pane.Resume
	arrived  []pane.Resume
}

func (*terminal) CellsReplaced([]document.Cell)                               {}
func (*terminal) StateChanged(string, document.CellState, document.CellState) {}

func (t *terminal) start(command tea.Cmd) {
	if command == nil {
		return
	}
	go func() {
		switch msg := command().(type) {
		case tea.BatchMsg:
			for _, part := range msg {
				t.start(part)
			}
		case pane.Resume:
			t.arriving <- msg
		}
	}()
}

// step starts what is queued, and handles the reply that pick chooses among those that have come.
func (t *terminal) step(pick int) {
	t.start(t.env.Commands())
	select {
	case reply := <-t.arriving:
		t.arrived = append(t.arrived, reply)
	case <-time.After(2 * time.Millisecond):
	}
	if pick < len(t.arrived) {
		reply := t.arrived[pick]
		t.arrived = slices.Delete(t.arrived, pick, pick+1)
		reply()
	}
}

func TestWritersOfDifferentCellsConvergeWithoutConflicts(t *testing.T) {
	host := newHost(t)
	rapid.Check(t, func(rt *rapid.T) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		in := document.OpenInput{Path: notebook.NewID() + ".ipynb", Create: true}
		terminals, typed := make([]*terminal, 2), []string{"a", "b"}
		for i, id := range typed {
			view, err := document.OpOpen.Call(ctx, host, in)
			if err != nil {
				rt.Fatal(err)
			}
			terminals[i] = &terminal{arriving: make(chan pane.Resume, 64)}
			terminals[i].Copy = New(&pane.Env{Context: ctx, Client: host}, view, terminals[i])
			terminals[i].Replace(append(slices.Clone(view.Cells), document.Cell{ID: id, Kind: notebook.Code, Source: id}))
		}
		for range 60 {
			i := rapid.IntRange(0, 1).Draw(rt, "terminal")
			switch term, event := terminals[i], rapid.IntRange(0, 5).Draw(rt, "event"); event {
			case 4:
				at := term.Index(typed[i][:1])
				typed[i] += "+"
				term.SetSource(at, term.Cells[at].Source+"+")
			case 5:
				term.Save(func() {})
			default:
				term.step(event)
			}
		}
		for deadline := time.Now().Add(testenv.Patience); ; {
			settled := true
			for _, term := range terminals {
				if term.step(0); len(term.Conflicts) > 0 || time.Now().After(deadline) {
					rt.Fatalf("typed %q, but the cells are %v with the conflicts %v", typed, term.Cells, term.Conflicts)
				}
				if term.Changed() && len(term.requests) == 0 {
					term.Save(func() {})
				}
				sources := strings.Fields(term.Text())
				slices.Sort(sources)
				settled = settled && !term.Changed() && len(term.requests) == 0 && slices.Equal(sources, typed)
			}
			if settled {
				return
			}
		}
	})
}

// TestMain takes few cases because each writes real files.
func TestMain(m *testing.M) {
	if flag.Set("rapid.checks", "15") != nil {
		panic("rapid's flags have changed")
	}
	os.Exit(m.Run())
}
