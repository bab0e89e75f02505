package pipeline_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"omicos/internal/testenv"
	"omicos/pipeline"
)

const saves = `checkpoint = { files = ["x.txt"], restoreCode = "x = int(open('x.txt').read()); open('ran', 'a').write('restore ')" }`

func gated(s study) {
	s.Write("in", "1")
	s.Write("p.toml", "inputs = ['in']\n"+python("a", "import os; x = 7; open('x.txt', 'w').write('7'); open('pid', 'w').write(str(os.getpid()))", saves)+
		python("b", "open('out', 'w').write(str(x))", "gate = true", "outputs = ['out']"))
}

func (s study) control(run pipeline.RunView, action string, more ...string) testenv.Result {
	return s.Run("call", "omicos_pipeline_control", fmt.Sprintf(`{"run_id": %q, "revision": %d, "action": %q%s}`, run.ID, run.Revision, action, strings.Join(more, "")))
}

func TestAGateIsReleasedOnlyWhileItsFilesAreUnchanged(t *testing.T) {
	s := newStudy(t)
	gated(s)
	s.Must("pipeline", "run", "p.toml", "--detach")
	run := s.await(pipeline.Waiting)
	testenv.Contains(t, s.Must("approvals", run.Approval), "Go on with step b", "write(str(x))")
	for name, content := range map[string]string{"in": "1", "x.txt": "7"} {
		s.Write(name, "2")
		s.AtTerminal("", "approve", run.Approval, "--yes").Expect(t, 1, name+" has changed")
		s.Write(name, content)
	}
	stale := run
	stale.Revision--
	s.control(stale, "continue").Expect(t, 1, "is at revision")
	equal(t, s.ran(), "a")
	s.AtTerminal("", "approve", run.Approval, "--yes").Expect(t, 0)
	s.await(pipeline.Succeeded)
	equal(t, s.ran()+s.Read("out"), "b7")
}

func TestAFollowingTerminalIsAsked(t *testing.T) {
	s := newStudy(t)
	gated(s)
	s.AtTerminal("n\n", "pipeline", "run", "p.toml").Expect(t, 1, "It runs b;", "Go on?", "the gate of step b was rejected")
	s.AtTerminal("what\ny\n", "pipeline", "run", "p.toml").Expect(t, 0)
	equal(t, s.ran(), "a restore b")
	testenv.Contains(t, s.Must("approvals"), "Nothing waits")
}

func TestRecoveryChecksFilesAndThenTheEnvironment(t *testing.T) {
	s := newStudy(t)
	gated(s)
	s.Write("site/pkg-1.0.dist-info/METADATA", "")
	s.Env = append(s.Env, "PYTHONPATH="+s.Path("site"))
	s.Must("pipeline", "run", "p.toml", "--detach")
	run := s.await(pipeline.Waiting)
	_ = syscall.Kill(s.pid(), syscall.SIGKILL)
	testenv.Eventually(t, "the kernel's end to be known", func() bool {
		_ = os.WriteFile(s.Path("in"), nil, 0o600) // so that it cannot go on meanwhile
		return strings.Contains(s.control(run, "continue").Stderr, "kernel is gone")
	})
	s.control(run, "restart").Expect(t, 1, "side_effects_reviewed")
	s.control(run, "checkpoint", `, "side_effects_reviewed": true, "checkpoint_attempt_id": "other"`).Expect(t, 1, "checkpoint_attempt_id must be")
	s.Fails(1, []string{"the input in has changed"}, "pipeline", "recover", "--yes")
	s.Write("in", "1")
	s.Write("x.txt", "8")
	s.Fails(1, []string{"the checkpoint file x.txt has changed"}, "pipeline", "recover", "--yes")
	s.Write("x.txt", "7")
	_ = os.Rename(s.Path("site/pkg-1.0.dist-info"), s.Path("site/pkg-2.0.dist-info"))
	s.Fails(1, []string{"pkg 1.0 → 2.0", "no code was run"}, "pipeline", "recover", "--yes")
	equal(t, s.ran(), "a")

	s.AtTerminal("y\n", "pipeline", "recover", "--yes", "--accept-environment-change").Expect(t, 0, "Go on?")
	equal(t, s.ran()+s.Read("out"), "restore b7")
	run = s.show()
	last := run.Recoveries[3]
	equal(t, fmt.Sprint(run.Epoch, run.Approved, last.Differences, last.ExpectedFingerprint != last.ObservedFingerprint), "4 [4:b] [pkg 1.0 → 2.0] true")
	s.control(run, "restart", `, "side_effects_reviewed": true`).Expect(t, 1, "in the state succeeded")
}

func TestReservationsAndTheKernelLimit(t *testing.T) {
	s := newStudy(t)
	scratch := t.TempDir()
	s.Write("in", "")
	_, _ = os.Symlink(scratch, s.Path("results")), os.Symlink("results", s.Path("alias"))
	start := func(name, inputs, output string) testenv.Result {
		s.Write(name+".toml", "inputs = ["+inputs+"]\n"+python("a", "", "gate = true", "outputs = ['"+output+"']"))
		return s.Run("pipeline", "run", name+".toml", "--detach")
	}
	start("first", "'in'", "results/x").Expect(t, 0)
	holder := s.await(pipeline.Waiting).ID
	start("alias", "", "alias/X").Expect(t, 1, holder, "writes alias/X", "writes results/x")
	start("overwrites", "", "in").Expect(t, 1, holder, "reads in")
	s.Write("results/x", "")
	start("reads", "'alias/x'", "y").Expect(t, 1, holder)
	for _, name := range []string{"b", "c", "d"} {
		start(name, "'in'", name).Expect(t, 0)
	}
	start("e", "", "e").Expect(t, 1, "4 runs hold kernels")
	testenv.Contains(t, s.Must("pipeline", "cancel", "first.toml"), "canceled")
	start("alias", "", "alias/X").Expect(t, 0)
}

func TestCancelEndsCodeThatIgnoresItAndAllThatItStarted(t *testing.T) {
	s := newStudy(t)
	s.Write("p.toml", shell("a", "trap '' INT; setsid sleep 600 & echo so far; echo $! > pid.new; mv pid.new pid; sleep 600"))
	s.Must("pipeline", "run", "p.toml", "--detach")
	testenv.Eventually(t, "the live log", func() bool { return s.Exists("pid") && strings.Contains(s.Run("pipeline", "log").Stdout, "so far") })
	s.Must("pipeline", "cancel")
	run := s.show()
	equal(t, fmt.Sprintf("%s %s %q %t", run.State, run.Attempts[0].State, run.Attempts[0].OutputTail, testenv.Alive(s.pid())), `canceled canceled "so far\n" false`)
}

func TestTheToolsPageAndExportALongRun(t *testing.T) {
	s := newStudy(t)
	s.Must("exec", "secret = 1")
	steps := []map[string]string{{"id": "clean", "code": "assert 'secret' not in dir(); print('x' * 9000)"}}
	for i := range 44 {
		steps = append(steps, map[string]string{"id": fmt.Sprint("s", i), "code": "pass"})
	}
	text, _ := json.Marshal(map[string]any{"title": "Long", "language": "python", "steps": steps})
	tool := func(into any, name string, arguments map[string]any) {
		data, _ := json.Marshal(arguments)
		s.JSON(into, "call", "omicos_pipeline_"+name, string(data))
	}
	var defined, other struct{ ID string }
	var first, second pipeline.Run
	tool(&defined, "define", map[string]any{"definition_json": string(text)})
	tool(&other, "define", map[string]any{"definition_json": strings.Replace(string(text), "Long", "Other", 1)})
	tool(&first, "start", map[string]any{"definition_id": defined.ID, "operation_id": "once"})
	run := s.await(pipeline.Succeeded)
	s.Must("stop", "--force")
	tool(&second, "start", map[string]any{"definition_id": defined.ID, "operation_id": "once"})
	equal(t, second.ID, first.ID)
	s.Fails(1, []string{"already used"}, "call", "omicos_pipeline_start", `{"operation_id": "once", "definition_id": "`+other.ID+`"}`)

	state := func(arguments map[string]any) (out pipeline.StateOutput) {
		tool(&out, "state", arguments)
		return out
	}
	lists := state(map[string]any{"definition_query": "lon", "state": "succeeded", "run_query": "once"})
	equal(t, fmt.Sprint(lists.Definitions.Total, lists.Runs.Total, len(run.Attempts), run.Counts.Attempts, run.Attempts[0].Position), "1 1 20 45 26")
	older := state(map[string]any{"run_id": run.ID, "history_kind": "attempts", "history_before": 6, "history_revision": run.Revision}).History.Attempts
	whole := state(map[string]any{"run_id": run.ID, "history_kind": "attempts", "history_position": 1}).History.Attempts[0]
	receipt := state(map[string]any{"execution_id": whole.ExecutionID}).Execution
	equal(t, fmt.Sprint(len(older), len(older[0].OutputTail), len(whole.OutputTail), len(receipt.Output), receipt.SessionID == "pipeline:"+run.ID), "5 1000 8000 9001 true")
	s.Fails(1, []string{"start over"}, "call", "omicos_pipeline_state", `{"history_kind": "attempts", "history_before": 6, "history_revision": 1, "run_id": "`+run.ID+`"}`)
	equal(t, state(map[string]any{"run_id": run.ID, "events_after": run.Counts.Events - 1}).Events[0].Type, "run/succeeded")

	s.Fails(1, []string{"is at revision"}, "pipeline", "export", "--revision", "1", "-o", "stale.json")
	said := s.Run("pipeline", "export", "-o", "run.json")
	data := []byte(s.Read("run.json"))
	said.Expect(t, 0, fmt.Sprintf("%d bytes, SHA-256 %x", len(data), sha256.Sum256(data)))
	var exported struct {
		Schema     string
		Definition struct{ ID string }
		Run        pipeline.RunView
		Events     []pipeline.Event
	}
	equal(t, json.NewDecoder(bytes.NewReader(data)).Decode(&exported), nil)
	equal(t, fmt.Sprint(exported.Schema, len(exported.Run.Attempts), len(exported.Events), exported.Definition.ID == defined.ID, s.Exists("stale.json")),
		fmt.Sprint("omicos.pipeline-run/1", 45, run.Counts.Events, true, false))
}
