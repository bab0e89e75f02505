package agents

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"omicos/agent/result"
	"omicos/e2e/agents/client"
	"omicos/host"
	"omicos/internal/op"
	"omicos/internal/testenv"
)

type toolList struct {
	Tools []struct {
		Name        string
		Annotations struct{ ReadOnlyHint, DestructiveHint bool }
	}
}

func TestTheServerOffersTheRegistryAndTheSkills(t *testing.T) {
	p := project(t, `deny = ["*_run_r"]`)
	registry := host.Operations()
	var few, all toolList
	agent := client.Start(p, "legacy", testenv.Binary, "mcp")
	agent.Ask(&few, "list_tools", object{})
	client.Connect(p, "--toolsets", "all").Ask(&all, "list_tools", object{})
	equal(t, len(all.Tools), len(registry.Tools())-2) // research_atlas_write is off by default
	for _, tool := range all.Tools {
		class := registry[tool.Name].Class
		equal(t, tool.Annotations.ReadOnlyHint, class == op.Read)
		equal(t, tool.Annotations.DestructiveHint, class == op.Approval)
	}
	if len(few.Tools) < 8 || len(few.Tools) > 20 {
		t.Errorf("the default toolset has %d tools", len(few.Tools))
	}
	var prompt struct {
		Messages []struct{ Content struct{ Text string } }
	}
	var resource struct{ Contents []struct{ Text string } }
	agent.Ask(&prompt, "get_prompt", object{"name": "single-cell-qc"})
	agent.Ask(&resource, "read_resource", object{"uri": "omicos://skills/single-cell-qc"})
	equal(t, prompt.Messages[0].Content.Text, resource.Contents[0].Text)
	testenv.Contains(t, resource.Contents[0].Text, "mitochondrial")
	equal(t, p.Exists(".omicos-lab"), false)

	refused(t, agent.Call("omicos_run_python", object{"code": "1"}), "needs the argument operation_id")
	refused(t, agent.Call("omicos_run_python", object{"code": "1", "operation_id": "1", "approved": true}), `no argument "approved"`)
	for _, name := range []string{"approval.decide", "host.stop", "omicos_run_r"} {
		testenv.Contains(t, agent.Call(name, nil).Text(), "unknown tool")
	}
	p.Fails(2, []string{`no toolset "everything"`, "all"}, "mcp", "--toolsets", "everything")
}

func TestALongCellOutlivesItsClientsPatienceAndRunsOnce(t *testing.T) {
	p := project(t, "")
	agent := client.Connect(p)
	call := run("import os, time\nopen('starts', 'a').write('x')\nwhile not os.path.exists('go'): time.sleep(0.02)\nprint('y' * 100_000, 'end')", "long")
	wait := agent.Begin("omicos_run_python", call, 0)
	waiting(p, 1)
	time.Sleep(time.Second) // for a report of progress
	id := answer(p, "approve")
	testenv.Eventually(t, "the cell to start", func() bool { return p.Exists("starts") })
	testenv.Contains(t, agent.Begin("omicos_run_python", call, 200*time.Millisecond)().Failure, "timed out")
	running := client.Decode[struct{ Items []receipt }](t, agent.Call("omicos_execution_status", nil)).Items[0]
	equal(t, running.State, "running")
	testenv.Contains(t, running.Next, "omicos_execution_status")
	collected := agent.Begin("omicos_execution_status", object{"id": running.ID, "wait": true}, 0)
	p.Write("go", "")
	ended := collected()
	testenv.Contains(t, client.Decode[receipt](t, ended).Output, "characters left out", "y end\n")
	equal(t, len(ended.Text()) <= result.MaxText, true)
	testenv.Contains(t, strings.Join(wait().Progress, "\n"), "omicos approve "+id)
	equal(t, p.Read("starts"), "x")

	testenv.Contains(t, agent.Begin("omicos_run_python", run("1", "hasty"), 500*time.Millisecond)().Failure, "timed out")
	waiting(p, 0)
}

func TestTheServerAndItsGrantOutliveTheHost(t *testing.T) {
	p := project(t, "")
	agent := client.Connect(p)
	first := approved(p, agent, "omicos_run_python", run("1", "1"), "--for", "10m")
	wait := agent.Begin("omicos_run_r", run("1", "r"), 0)
	waiting(p, 1)
	var status host.Status
	p.JSON(&status, "status", "--json")
	if err := syscall.Kill(status.Process.PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	refused(t, wait(), "outcome of this call is unknown")
	equal(t, client.Decode[receipt](t, agent.Call("omicos_run_python", run("1", "1"))).ID, first.ID)
	p.Must("stop", "--force")
	equal(t, client.Decode[receipt](t, agent.Call("omicos_run_python", run("2", "2"))).Output, "2\n")
}

func TestEightAgentsAtOnceLoseAndDuplicateNothing(t *testing.T) {
	const count, calls = 8, 25
	p := project(t, "wait = 600")
	p.Must("exec", "seen = []")
	var working sync.WaitGroup
	results := [count][calls][2]client.Result{}
	for number := range count {
		agent := client.Connect(p)
		working.Go(func() {
			for i := range calls {
				call := run(fmt.Sprintf("seen.append((%d, %d)); print(%[1]d, %[2]d)", number, i), fmt.Sprint(number, "-", i))
				once, again := agent.Begin("omicos_run_python", call, 0), agent.Begin("omicos_run_python", call, 0)
				results[number][i] = [2]client.Result{once(), again()}
			}
		})
	}
	for _, request := range waiting(p, count) {
		p.AtTerminal("", "approve", request.ID, "--yes", "--for", "10m").Expect(t, 0)
	}
	working.Wait()
	sessions := map[string]bool{}
	for number, own := range results {
		for i, pair := range own {
			once, again := client.Decode[receipt](t, pair[0]), client.Decode[receipt](t, pair[1])
			equal(t, once, again)
			equal(t, once.Output, fmt.Sprintln(number, i))
			sessions[once.By.Session] = true
		}
	}
	equal(t, len(sessions), count)
	equal(t, p.Must("exec", fmt.Sprintf("sorted(seen, key=lambda s: s[0]) == [(n, i) for n in range(%d) for i in range(%d)]", count, calls)), "True\n")
	logged := 0
	for before := ""; logged == 0 || before != ""; {
		var page struct {
			Items []json.RawMessage
			Next  string
		}
		p.JSON(&page, "approvals", "--log", "--json", "--before", before)
		logged, before = logged+len(page.Items), page.Next
	}
	equal(t, logged, count*calls+count /* the grants */)
}
