package remote

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	"omicos/pipeline"
)

// twoNodes has a host on this machine, whose kernel has x. Commands come from login2.
func twoNodes(t *testing.T) (*testenv.Project, *testenv.SSH) {
	p := newProject(t)
	ssh := p.SSH()
	p.Configure(ssh.Settings)
	stopOnLogin2(p)
	p.Must("exec", "x = 7")
	return p, ssh
}

func stopOnLogin2(p *testenv.Project) { p.T.Cleanup(func() { login2(p, "stop", "--force") }) }

func login2(p *testenv.Project, arguments ...string) testenv.Result {
	return testenv.Finish(p.OnNode("login2", arguments...))
}

func prints(t *testing.T, result testenv.Result, texts ...string) {
	t.Helper()
	result.Expect(t, 0)
	testenv.Contains(t, result.Stdout, texts...)
}

func TestCommandsReachTheHostOnAnotherNode(t *testing.T) {
	p, ssh := twoNodes(t)
	node, _ := os.Hostname()
	equal(t, login2(p, "exec", `print(x, "it's $(a) \\ !b")`).Stdout, "7 it's $(a) \\ !b\n")
	prints(t, login2(p, "status"), "on "+node+" (not this node)")
	prints(t, login2(p, "history"), "x = 7")
	testenv.Contains(t, login2(p, "doctor").Stdout, "reached from here")
	login2(p, "takeover", "--yes").Expect(t, 1, "the host is alive on "+node)

	agent := p.OnNode("login2", "mcp")
	requests, _ := agent.StdinPipe()
	var replies lockedText
	agent.Stdout = &replies
	_ = agent.Start()
	_, _ = fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"omicos_execution_history","arguments":{}}}`)
	testenv.Eventually(t, "the agent's answer", func() bool { return replies.has(`"id":2`) })
	equal(t, replies.has("x = 7"), true)
	_, _ = requests.Close(), agent.Wait()

	prints(t, login2(p, "stop"), "Stopped")
	equal(t, ssh.Connections(), 1)
	prints(t, login2(p, "exec", "import os; os.uname().nodename"), "login2")
}

type lockedText struct {
	sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(text []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(text)
}

func (l *lockedText) has(part string) bool {
	l.Lock()
	defer l.Unlock()
	return strings.Contains(l.text.String(), part)
}

func TestAHostThatDiedOnAnotherNodeNeedsNoTakeover(t *testing.T) {
	p, _ := twoNodes(t)
	pid := status(p).Process.PID
	_ = syscall.Kill(pid, syscall.SIGKILL)
	testenv.Eventually(t, "the host's end", func() bool { return !testenv.Alive(pid) })
	prints(t, login2(p, "exec", "import os; os.uname().nodename"), "login2")
	prints(t, login2(p, "history"), "x = 7")
	copies, _ := filepath.Glob(p.Path(".omicos-lab/*/ledger-before-*"))
	equal(t, len(copies), 0)
}

func TestAStrangersLeaseSendsNothingAnywhere(t *testing.T) {
	p, ssh := twoNodes(t)
	if err := os.RemoveAll(filepath.Join(p.Home, ".local/state/omicos/hosts")); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"status", "exec x", "history", "stop"} {
		login2(p, strings.Fields(command)...).Expect(t, 1, "no record that you started it", "trusted_nodes", "omicos takeover")
	}
	testenv.Contains(t, login2(p, "doctor").Stdout, "out of reach")
	equal(t, ssh.Connections(), 0)

	node, _ := os.Hostname()
	p.Configure(ssh.Settings + fmt.Sprintf("trusted_nodes = [%q]", node))
	prints(t, login2(p, "exec", "x"), "7")
}

func TestAfterATakeoverTheOldHostWritesElsewhere(t *testing.T) {
	p, ssh := twoNodes(t)
	pid := status(p).Process.PID
	late := inBackground(p, "exec", "import os, time\nopen('began', 'w')\nwhile not os.path.exists('go'): time.sleep(0.02)\nprint('finished')")
	testenv.Eventually(t, "the code to begin", func() bool { return p.Exists("began") })
	ssh.Down()
	login2(p, "exec", "1").Expect(t, 1, "ssh did not get there", "omicos takeover")
	prints(t, login2(p, "takeover", "--yes"), "ledger-before-")
	prints(t, login2(p, "exec", "y = 8"))
	p.Write("go", "")
	late()
	testenv.Eventually(t, "the old host to give up", func() bool { return !testenv.Alive(pid) })
	prints(t, login2(p, "history"), "x = 7", "interrupted", "y = 8")
	prints(t, login2(p, "check"), "all intact")
}

func TestTheHostLivesInAnAllocation(t *testing.T) {
	p := newProject(t)
	cluster := p.Slurm()
	p.Configure("[ssh]\ncommand = 'false'")
	stopOnLogin2(p)
	prints(t, login2(p, "serve", "--slurm", "--cpus", "3", "--time", "3h"), "in job 1")
	prints(t, login2(p, "exec", "import os; print(os.environ['SLURM_JOB_ID'], os.environ['MKL_NUM_THREADS'], os.environ['SLURM_CPUS_PER_TASK'])"), "1 3 3")
	prints(t, login2(p, "status"), "job 1, 2:5")
	login2(p, "serve", "--slurm").Expect(t, 1, "has a host already")

	// As at a time limit whose grace runs out: the lease stays behind.
	_ = syscall.Kill(status(p).Process.PID, syscall.SIGKILL)
	awaitEmptyQueue(t, cluster)
	prints(t, login2(p, "status"), "not running")
	prints(t, login2(p, "history"), "import os")

	prints(t, login2(p, "serve", "--slurm"), "in job 2")
	prints(t, login2(p, "stop"), "Stopped")
	awaitEmptyQueue(t, cluster)
}

func TestOnlyAPersonDecidesThroughTheBridge(t *testing.T) {
	p, _ := twoNodes(t)
	approve := []string{"approve", "--yes", "none"}
	login2(p, approve...).Expect(t, 1, "needs a terminal")
	byPerson := testenv.Finish(p.GiveTerminal(p.OnNode("login2", approve...), ""))
	byPerson.Expect(t, 1, "none")

	// A kernel's code that comes back by way of another node is still a kernel's.
	fromCell, _ := json.Marshal(p.OnNode("login2", "stop", "--force").Args)
	testenv.Contains(t, p.Must("exec", "import subprocess; print(subprocess.run("+string(fromCell)+", capture_output=True, text=True).stderr)"), "kernel")
	equal(t, p.Must("exec", "x"), "7\n")
}

func TestAGateIsApprovedFromAnotherNode(t *testing.T) {
	p, _ := twoNodes(t)
	p.Write("p.toml", "[[steps]]\nid = 'a'\ngate = true\nshell = 'uname -n > where'")
	prints(t, login2(p, "pipeline", "run", "p.toml", "--detach"))
	var run pipeline.Run
	await := func(state pipeline.State) {
		testenv.Eventually(t, "the run to be "+string(state), func() bool {
			return jsonx.Unmarshal([]byte(login2(p, "pipeline", "show", "--json").Stdout), &run) == nil && run.State == state
		})
	}
	await(pipeline.Waiting)
	prints(t, testenv.Finish(p.GiveTerminal(p.OnNode("login2", "approve", "--yes", run.Approval), "")))
	await(pipeline.Succeeded)
	node, _ := os.Hostname()
	equal(t, p.Read("where"), node+"\n")
}

func TestAKernelIsNotKeptForAHostElsewhere(t *testing.T) {
	p, _ := twoNodes(t)
	p.WriteNotebook("a.ipynb", "python3", "1 / 0")
	login2(p, "run", "--keep", "a.ipynb").Expect(t, 1, "could not be kept", "another node")
}
