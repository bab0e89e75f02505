package agents

import (
	"fmt"
	"strings"
	"testing"

	"omicos/e2e/agents/client"
	"omicos/internal/testenv"
)

func TestTheOwnerAnswersFromTheCommandLine(t *testing.T) {
	p := project(t, "")
	equal(t, p.Must("approvals"), "Nothing waits for you.\n")
	equal(t, p.Exists(".omicos-lab"), false)
	agent, call := client.Connect(p), run("n = 1  # \u202e\nn", "one")
	wait := agent.Begin("omicos_run_python", call, 0)
	id := waiting(p, 1)[0].ID
	testenv.Contains(t, p.Must("approvals"), id, "python-sdk", "Run Python: n = 1")
	testenv.Contains(t, p.Must("approvals", id), "Kernel    python", "1 │ n = 1  # ‹U+202E›\n2 │ n")
	p.Fails(1, []string{"needs a terminal"}, "approve", id, "--yes")
	p.Fails(1, []string{"needs a terminal"}, "deny", id, "--yes")
	p.AtTerminal("\n", "approve", id).Expect(t, 1, "2 │ n", "Approve this?", "still waits")
	p.AtTerminal("y\n", "approve", id).Expect(t, 0)
	first := client.Decode[receipt](t, wait())
	equal(t, fmt.Sprint(first.Output, first.Kernel, first.By.Kind, first.By.Approval), fmt.Sprintf("1\npythonagent{%s  ada}", id))
	testenv.Contains(t, p.Must("history", first.ID), "agent python-sdk, approved by ada")
	p.AtTerminal("", "deny", id, "--yes").Expect(t, 1, "no longer waits: it is approved")

	equal(t, client.Decode[receipt](t, agent.Call("omicos_run_python", call)).ID, first.ID)
	refused(t, agent.Call("omicos_run_python", run("n = 2", "one")), "conflict", "choose a new one")

	wait = agent.Begin("omicos_run_python", run("del n", "two"), 0)
	answer(p, "deny", "--reason", "keep n")
	refused(t, wait(), "denied", "Their reason: keep n")
	refused(t, agent.Call("omicos_run_python", run("del n", "two")), "keep n")

	granted := approved(p, agent, "omicos_run_python", run("n += 1", "three"), "--for", "10m")
	grant := overview(p).Grants[0].ID
	equal(t, granted.By.Approval.Grant, "")
	equal(t, client.Decode[receipt](t, agent.Call("omicos_run_python", run("n", "four"))).By.Approval.Grant, grant)
	testenv.Contains(t, p.Must("approvals"), grant, "omicos_run_python")
	p.Must("approvals", "revoke", grant)
	equal(t, approved(p, agent, "omicos_run_python", run("n", "five"), "--for", "10m").Output, "2\n")
	agent.Leave()
	testenv.Eventually(t, "the grant to end with its agent", func() bool { return len(overview(p).Grants) == 0 })

	var outcomes []string
	for _, row := range strings.Split(strings.TrimSpace(p.Must("approvals", "--log")), "\n")[1:] {
		outcomes = append(outcomes, strings.Fields(row)[4])
	}
	equal(t, strings.Join(outcomes, " "), "withdrawn approved granted withdrawn approved denied approved")
}

// speakToHost answers a request over the socket, claiming to be the owner, so that only the host's own check applies.
const speakToHost = `
import json, socket, sys
s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); f = s.makefile("rw")
for line in {"caller": {"role": "owner"}}, {"id": 1, "op": "approval.decide", "input": {"id": sys.argv[2], "approve": True}}:
    print(json.dumps(line), file=f, flush=True); answer = f.readline()
print(answer)
`

func TestNeitherAScriptNorCodeInAKernelPassesForTheOwner(t *testing.T) {
	p := project(t, "")
	p.Write("speak.py", speakToHost)
	wait := client.Connect(p).Begin("omicos_run_python", run("1", "1"), 0)
	id, socket := waiting(p, 1)[0].ID, socketOf(p)
	testenv.Contains(t, testenv.Finish(p.Command("python", "speak.py", socket, id)).Stdout, "needs a terminal")

	// The kernel's own terminal makes no difference, nor does leaving its family.
	shell := func(line string) string {
		return p.Must("exec", fmt.Sprintf("import subprocess; print(subprocess.getoutput(%q))", line))
	}
	for _, line := range []string{"omicos approve " + id + " --yes", "omicos stop --force", "(sleep 0.2; setsid python speak.py " + socket + " " + id + ") & exit"} {
		testenv.Contains(t, shell(line), "not code that runs in a kernel")
	}
	testenv.Contains(t, testenv.Finish(p.GiveTerminal(p.Command("python", "speak.py", socket, id), "")).Stdout, `"state":"approved"`)
	equal(t, client.Decode[receipt](t, wait()).State, "succeeded")

	testenv.Contains(t, p.Must("exec", "--json", "1"), `"kind": "script"`)
	testenv.Contains(t, p.Must("call", "omicos_run_python", `{"code": "1", "operation_id": "s"}`), `"kind": "script"`)
	testenv.Contains(t, p.AtTerminal("", "exec", "--json", "1").Stdout, `"kind": "owner"`, `"name": "ada"`)
	testenv.Contains(t, shell(`omicos call omicos_run_python '{"code": "1", "operation_id": "k", "background": true}'`), `"kind": "kernel"`)
}

func TestAnAgentStaysOnItsKernelAndRunsWhereItWasShown(t *testing.T) {
	p := project(t, "")
	use := func(name string) {
		p.WriteNotebook(name, "python3", fmt.Sprintf("here = %q", name))
		p.Must("call", "omicos_notebook_run", fmt.Sprintf(`{"id": %q, "revision": 1, "cell_id": %q, "operation_id": %[1]q}`, name, p.Notebook(name).Cells[0].ID))
	}
	use("a.ipynb")
	agent := client.Connect(p)
	wait := agent.Begin("omicos_run_python", run("here", "1"), 0)
	equal(t, waiting(p, 1)[0].Kernel, "a.ipynb")
	use("b.ipynb")
	answer(p, "approve", "--for", "5m")
	equal(t, client.Decode[receipt](t, wait()).Output, "'a.ipynb'\n")
	equal(t, client.Decode[receipt](t, agent.Call("omicos_run_python", object{"code": "here", "operation_id": "2", "kernel": "b.ipynb"})).Output, "'b.ipynb'\n")
	equal(t, client.Decode[receipt](t, agent.Call("omicos_run_python", run("here", "3"))).Kernel, "a.ipynb")
}

func TestACellThatChangesAfterItWasShownDoesNotRun(t *testing.T) {
	p := project(t, "")
	p.WriteNotebook("a.ipynb", "python3", "shown = 1")
	wait := client.Connect(p).Begin("omicos_notebook_run", object{"id": "a.ipynb", "revision": 1, "cell_id": p.Notebook("a.ipynb").Cells[0].ID, "operation_id": "1"}, 0)
	equal(t, waiting(p, 1)[0].Headline, "shown = 1")
	p.Write("a.ipynb", strings.Replace(p.Read("a.ipynb"), "shown = 1", "never_shown = 1", 1))
	answer(p, "approve")
	refused(t, wait(), "conflict", "revision 2, not 1")
	equal(t, p.Must("history"), "No executions found.\n")
}

func TestTheOwnerLearnsWhichAgentStoppedTheirCode(t *testing.T) {
	p := project(t, "")
	agent, ended := client.Connect(p), make(chan testenv.Result)
	var ids []string
	for i, code := range []string{"import time\nopen('began', 'w').close()\ntime.sleep(600)", "1"} {
		go func() { ended <- p.Run("exec", code) }()
		testenv.Eventually(t, "the code to be taken", func() bool {
			listed := client.Decode[struct{ Items []receipt }](t, agent.Call("omicos_execution_status", nil)).Items
			if len(listed) <= i || !p.Exists("began") {
				return false
			}
			ids = append([]string{listed[0].ID}, ids...)
			return true
		})
	}
	for _, id := range ids { // the queued one, and then the running one
		agent.Call("omicos_cancel_execution", object{"id": id})
		(<-ended).Expect(t, 1, "it was stopped by agent python-sdk")
		testenv.Contains(t, p.Must("history", id), "Canceled by  agent python-sdk")
	}
}
