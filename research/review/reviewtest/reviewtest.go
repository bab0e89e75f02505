// Package reviewtest gives tests of a kind of record a real ledger, registry and approval queue.
package reviewtest

import (
	"context"
	"os"

	"github.com/google/uuid"

	"omicos/approval"
	"omicos/feature"
	"omicos/internal/op"
	"omicos/internal/project"
	_ "omicos/internal/testenv/seeded" // so that each package's properties draw the same cases
	"omicos/record"
	"omicos/research/evidence"
	"omicos/store"
)

// T is a *testing.T or a *rapid.T.
type T interface {
	Fatalf(string, ...any)
	Cleanup(func())
}

// Host returns a host whose ledger must check clean at the end. Its executions stand in for real
// ones: each has the outcome that its ID names, and the content that the map holds for it.
func Host(t T) (host feature.Host, executions map[string]int) {
	folder, err := os.MkdirTemp("", "omicos-records-")
	if err == nil {
		host.Ledger, err = store.Open(folder)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	host.Project, host.Registry = project.Project{Root: folder}, op.Registry{}
	host.Approvals = approval.New(host.Project, host.Ledger)
	host.Approvals.Register(host.Registry)
	t.Cleanup(func() {
		host.Approvals.Close()
		report := host.Ledger.Check()
		_, _ = host.Ledger.Close(), os.RemoveAll(folder)
		if len(report.Problems) > 0 {
			t.Fatalf("%v", report.Problems)
		}
	})
	executions = map[string]int{"succeeded": 0, "failed": 0}
	evidence.OpChangedInputs.Handle(host.Registry, func(op.Call, []string) ([]string, error) { return nil, nil })
	evidence.Provide(host.Registry, evidence.Execution, func(_ op.Call, source evidence.Source) (evidence.Found, error) {
		content, there := executions[source.ID]
		if !there {
			return evidence.Found{}, op.Errorf(op.NotFound, "there is no execution %q", source.ID)
		}
		return evidence.Found{Source: source, Outcome: source.ID, Data: content}, nil
	})
	return host, executions
}

// Owner is a call by the owner, at a terminal.
func Owner() op.Call {
	return op.Call{Context: context.Background(), Caller: &op.Caller{Role: op.Owner, Session: "shared"}}
}

// Agent is a call by an agent.
func Agent(session string) op.Call {
	return op.Call{Context: context.Background(), Caller: &op.Caller{Role: op.Agent, Session: session}}
}

// New is the edit that makes a record.
func New() record.Edit { return record.Edit{OperationID: uuid.NewString()} }

// Queued is what waits in the approval queue.
func Queued(host feature.Host) []approval.Request {
	overview, _ := evidence.Ask(Owner(), host.Registry, approval.OpWatch, approval.WatchInput{})
	return overview.Waiting
}
