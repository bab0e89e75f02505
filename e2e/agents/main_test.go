// Package agents drives omicos mcp with the official Python MCP SDK, and answers as the owner.
package agents

import (
	"testing"

	"omicos/approval"
	"omicos/e2e/agents/client"
	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type object = client.Object

// receipt is what the tests read of one.
type receipt struct {
	ID, OperationID, State, Output, Kernel, Next string
	By                                           struct {
		Kind, Name, Session string
		Approval            struct{ Request, Grant, By string }
	}
}

// project has these lines under [agents].
func project(t *testing.T, settings string) *testenv.Project {
	t.Helper()
	t.Parallel()
	p := testenv.NewProject(t)
	p.Env = append(p.Env, "USER=ada")
	p.Write("../home/.config/omicos/config.toml", "[agents]\n"+settings)
	return p
}

func overview(p *testenv.Project) (overview approval.Overview) {
	p.T.Helper()
	p.JSON(&overview, "approvals", "--json")
	return overview
}

// waiting returns the requests once there are that many.
func waiting(p *testenv.Project, count int) (requests []approval.Request) {
	p.T.Helper()
	testenv.Eventually(p.T, "the requests", func() bool {
		requests = overview(p).Waiting
		return len(requests) == count
	})
	return requests
}

// answer approves or denies the one request, at a terminal, and returns its ID.
func answer(p *testenv.Project, verb string, flags ...string) string {
	p.T.Helper()
	id := waiting(p, 1)[0].ID
	p.AtTerminal("", append([]string{verb, id, "--yes"}, flags...)...).Expect(p.T, 0)
	return id
}

func run(code, operationID string) object { return object{"code": code, "operation_id": operationID} }

func approved(p *testenv.Project, agent *client.Agent, tool string, arguments object, flags ...string) receipt {
	p.T.Helper()
	wait := agent.Begin(tool, arguments, 0)
	answer(p, "approve", flags...)
	return client.Decode[receipt](p.T, wait())
}

func refused(t *testing.T, result client.Result, says ...string) {
	t.Helper()
	if !result.IsError {
		t.Fatalf("want an error, got %s", result.Text())
	}
	testenv.Contains(t, result.Text(), says...)
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
