package e2e

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"omicos/execution"
	"omicos/host"
	"omicos/internal/testenv"
	"omicos/store"
)

type receipt = execution.Receipt

func arguments(pairs ...any) string {
	all := object{}
	for i := 0; i < len(pairs); i += 2 {
		all[pairs[i].(string)] = pairs[i+1]
	}
	data, _ := json.Marshal(all)
	return string(data)
}

func call[Out any](p *project, tool string, pairs ...any) (out Out) {
	p.T.Helper()
	p.JSON(&out, "call", tool, arguments(pairs...))
	return out
}

func runPython(p *project, id, code string, more ...any) receipt {
	p.T.Helper()
	return call[receipt](p, "omicos_run_python", append([]any{"code", code, "operation_id", id}, more...)...)
}

func receiptOf(p *project, id string) receipt {
	return call[receipt](p, "omicos_execution_status", "id", id)
}

func awaitState(p *project, id string, state execution.State) (r receipt) {
	p.T.Helper()
	testenv.Eventually(p.T, "the state "+string(state), func() bool {
		r = receiptOf(p, id)
		return r.State == state
	})
	return r
}

// history gives all pages.
func history(p *project, flags ...string) (all []receipt) {
	for before := ""; ; {
		var page store.Page[receipt]
		p.JSON(&page, append([]string{"history", "--json", "--before", before}, flags...)...)
		if all, before = append(all, page.Items...), page.Next; before == "" {
			return all
		}
	}
}

func status(p *project) (s host.Status) {
	p.JSON(&s, "status", "--json")
	return s
}

func TestExecKeepsVariablesForEachLanguage(t *testing.T) {
	p := testenv.NewProject(t)
	p.Must("exec", "x = 20")
	p.Must("exec", "--language", "r", "x <- 5")
	result := script(p, `mkdir deep; cd deep; echo 'import os, sys; print("err", file=sys.stderr); x + 22, os.getcwd()' | omicos exec -`)
	equal(t, result, testenv.Result{Stdout: "(42, '" + p.Dir + "')\n", Stderr: "err\n"})
	equal(t, p.Must("exec", "-l", "R", "x"), "[1] 5\n")
	p.Fails(1, says("ZeroDivisionError"), "exec", "x / 0")
	p.Fails(1, says("no code"), "exec", " ")
	equal(t, p.Must("exec", "!cat"), "")
	testenv.Contains(t, p.Must("status"), "python (current)", "r (current)", "ready")
	equal(t, script(p, "git init -q . && git status --porcelain; stat -c %a .omicos-lab/u* .omicos-lab/u*/ledger.db").Stdout, "700\n600\n")
}

func TestAReceiptRecordsWhatRan(t *testing.T) {
	p := testenv.NewProject(t)
	r := runPython(p, "first", "import sys, matplotlib.pyplot as plt\nprint('out'); print('err', file=sys.stderr); plt.plot([1]); plt.show(); 7")
	equal(t, fmt.Sprint(r.State, r.SessionID, r.OperationID, r.Stdout, r.Stderr), fmt.Sprint(execution.Succeeded, "shared", "first", "out\n", "err\n"))
	equal(t, r.Output, "out\nerr\n<Figure size 640x480 with 1 Axes>\n7\n")
	equal(t, r.CreatedAt.Before(r.StartedAt) && r.StartedAt.Before(r.EndedAt) && r.KernelGeneration != "", true)
	sum := sha256.Sum256([]byte(p.Read(r.Artifacts[0].Path)))
	equal(t, r.Artifacts[0].SHA256, hex.EncodeToString(sum[:]))

	// Anyone can compute the fingerprint from the other fields.
	script(p, `omicos call omicos_environment | python3 -c '
import hashlib, json, sys
env = json.load(sys.stdin)["environment"]
fingerprint = env.pop("fingerprint")
assert env["packages"]["omicverse"] is None and env["packages"]["tqdm"]
assert fingerprint == hashlib.sha256(json.dumps(env, sort_keys=True, separators=(",", ":")).encode()).hexdigest() == sys.argv[1]' `+r.Environment.Fingerprint).Expect(t, 0)

	long := runPython(p, "long", "for i in range(50_000): print(f'{i:09}')")
	equal(t, len(long.Output) == 128_000 && long.Truncated, true)
	equal(t, len(p.Must("history", long.ID[:8], "--output")), 500_000)
	equal(t, len([]rune(runPython(p, "repr", "'é' * 100_000").Output)), 65_537)
	huge := runPython(p, "huge", "from IPython.display import Image; Image(b'\\x89PNG' * 9_000_000, format='png')")
	equal(t, huge.State == execution.Succeeded && len(huge.Artifacts) == 0 && len(huge.Notes) == 1, true)
}

func TestAnOperationRunsOnce(t *testing.T) {
	p := quickProject(t)
	const code = "print('x', file=open('ran', 'a'))"
	first := runPython(p, "once", code)
	p.Must("stop")
	equal(t, runPython(p, "once", code).ID, first.ID)
	equal(t, p.Read("ran"), "x\n")
	equal(t, len(status(p).Kernels), 0)
	for _, other := range []string{arguments("code", "2", "operation_id", "once"), arguments("code", code, "operation_id", "once", "expected_generation", "g")} {
		p.Fails(1, says("already used"), "call", "omicos_run_python", other)
	}
	p.Fails(1, says("needs the argument operation_id"), "call", "omicos_run_python", arguments("code", "1"))
	p.Fails(1, says(`no argument "cod"`), "call", "omicos_run_python", arguments("code", "1", "operation_id", "a", "cod", 1))
	p.Fails(2, says("no tool"), "call", "host.stop")
}

func TestCodeForAnEarlierGenerationIsNotSent(t *testing.T) {
	p := quickProject(t)
	generation := runPython(p, "1", "x = 1").KernelGeneration
	equal(t, runPython(p, "2", "x", "expected_generation", generation).Output, "1\n")
	p.Must("stop", "--kernel", "python")
	equal(t, runPython(p, "3", "open('ran', 'w')", "expected_generation", generation).State, execution.Interrupted)
	equal(t, p.Exists("ran") || len(status(p).Kernels) > 0, false)
	restarted := runPython(p, "4", "x")
	equal(t, restarted.State == execution.Failed && restarted.KernelGeneration != generation, true)
}

func TestCancel(t *testing.T) {
	p := quickProject(t)
	running := runPython(p, "1", "x = 1; print('so far')\n"+waitsFor("never"), "background", true)
	queued := runPython(p, "2", "open('ran', 'w')", "background", true)
	last := runPython(p, "3", "x", "background", true)
	testenv.Eventually(t, "output while running", func() bool { return receiptOf(p, running.ID).Output == "so far\n" })
	p.Fails(1, says("3 executions", "--force"), "stop")

	equal(t, call[receipt](p, "omicos_cancel_execution", "id", queued.ID).State, execution.Canceled)
	call[receipt](p, "omicos_cancel_execution", "id", running.ID)
	testenv.Contains(t, awaitState(p, running.ID, execution.Canceled).Error, "partly changed")
	equal(t, awaitState(p, last.ID, execution.Succeeded).Output, "1\n")
	equal(t, call[receipt](p, "omicos_cancel_execution", "id", last.ID).State, execution.Succeeded)
	equal(t, p.Exists("ran"), false)

	// Code that will not stop keeps its kernel until the owner says otherwise.
	deaf := runPython(p, "4", "import signal; signal.signal(2, signal.SIG_IGN)\n"+leavesAProcess+waitsFor("never"), "background", true)
	pids := pidsIn(p, "pids")
	stopping := call[receipt](p, "omicos_cancel_execution", "id", deaf.ID)
	equal(t, stopping.State == execution.Running && stopping.Stopping, true)
	p.Must("stop", "--force")
	awaitGone(t, pids...)
	equal(t, receiptOf(p, deaf.ID).State, execution.Interrupted)
}

func TestInterruptingExecStopsTheCodeButClosingItDoesNot(t *testing.T) {
	p := quickProject(t)
	for signal, want := range map[syscall.Signal]execution.State{syscall.SIGINT: execution.Canceled, syscall.SIGKILL: execution.Succeeded} {
		name := signal.String()
		command := startInBackground(p, "exec", "open('"+name+"', 'w').write('1')\n"+waitsFor(name+".go"))
		awaitFile(p, name)
		_ = command.Process.Signal(signal)
		command.finish()
		p.Write(name+".go", "")
		awaitState(p, history(p)[0].ID, want)
	}
}

func TestADeadKernelInterruptsItsQueue(t *testing.T) {
	p := quickProject(t)
	dying := runPython(p, "1", waitsFor("go")+"os.kill(os.getpid(), 11)", "background", true)
	behind := runPython(p, "2", "open('ran', 'w')", "background", true)
	p.Write("go", "")
	testenv.Contains(t, awaitState(p, dying.ID, execution.Interrupted).Error, "SIGSEGV")
	awaitState(p, behind.ID, execution.Interrupted)
	equal(t, p.Exists("ran"), false)

	// One that dies unseen is not replaced in silence.
	p.Must("exec", "x = 1")
	_ = syscall.Kill(status(p).Kernels[0].PID, syscall.SIGKILL)
	testenv.Eventually(t, "a cold kernel", func() bool { return status(p).Kernels[0].State == execution.Cold })
	p.Fails(0, says("a new kernel", "SIGKILL"), "exec", "1")
}

func TestHistoryIsPagedSearchedAndExported(t *testing.T) {
	p := testenv.NewProject(t)
	testenv.Contains(t, p.Must("history")+p.Must("status")+p.Must("check"), "No executions", "not running", "all intact")
	equal(t, p.Exists(".omicos-lab"), false)

	script(p, `for i in $(seq 110); do omicos exec "print('line', $i)"; done; omicos exec 'import matplotlib.pyplot as plt; plt.plot([1]); 1/0'; omicos exec -l r 1`).Expect(t, 0)
	p.Must("stop")
	page := call[store.Page[receipt]](p, "omicos_execution_history")
	equal(t, len(page.Items), 50)
	all := history(p, "--language", "python")
	equal(t, fmt.Sprint(len(all), all[110].Code), "111print('line', 1)")
	equal(t, len(history(p, "--query", "LINE 10")), 11)
	equal(t, len(history(p, "--state", "failed")), 1)
	equal(t, len(call[store.Page[receipt]](p, "omicos_execution_status").Items), 20)
	equal(t, receiptOf(p, all[110].ID).Output, "line 1\n")
	p.Fails(1, says("at most 200"), "history", "--query", strings.Repeat("x", 201))

	p.Must("history", "--export", "all.ipynb")
	cells := p.Notebook("all.ipynb").Cells
	equal(t, fmt.Sprint(len(cells), cells[0].Text(), cells[110].Figures(), cells[110].Count, cells[110].Metadata.Omicos["state"]), "111line 1\n1 111failed")
	p.Validate("all.ipynb")
	p.Fails(1, says("exists already"), "history", "--export", "all.ipynb")
	equal(t, len(status(p).Kernels), 0)
}

func TestReadingToolsStartNoKernel(t *testing.T) {
	p := quickProject(t)
	p.Write("omicos.toml", "python = './evil'\nsetup = 'touch ran'")
	p.Write("evil", "#!/bin/sh\ntouch ran")
	_ = os.Chmod(p.Path("evil"), 0o755)
	for _, tool := range []string{"omicos_science_context", "omicos_environment", "omicos_notebook_state"} {
		p.Must("call", tool)
	}
	testenv.Contains(t, p.Must("doctor"), "--trust-project")
	described := call[host.Capabilities](p, "omicos_runtime_capabilities")
	equal(t, described.Schema+" "+described.Features[0].ID+" "+described.Features[0].State, "omicos.capabilities/1 science.python configured")
	equal(t, p.Exists("ran"), false)

	p.Write("omicos.toml", "")
	p.Must("exec", "genes = [1, 2]")
	context := call[execution.ScienceContext](p, "omicos_science_context")
	equal(t, fmt.Sprint(context.Variables[0].Name, len(context.Executions), context.Kernel.State), "genes1ready")
}

func TestAKernelTakesItsEnvironmentFromItsOwnClient(t *testing.T) {
	p := quickProject(t)
	result := script(p, `MODEL_API_KEY=planted-secret TZ=Asia/Tokyo omicos exec -l r 1
MODEL_API_KEY=planted-secret TZ=Europe/Oslo MINE=passed omicos exec --pass-env MINE 'import os; [os.getenv(n) for n in ("MODEL_API_KEY", "TZ", "MINE", "MPLBACKEND")]'
grep -rl planted-secret . "$HOME" /proc/$(omicos status --json | grep -m1 '"pid"' | tr -dc 0-9)/environ`)
	equal(t, result.Stdout, "[1] 1\n[None, 'Europe/Oslo', 'passed', 'Agg']\n")
	if result := p.Fails(1, says("without values"), "exec", "--pass-env", "KEY=hush", "1"); strings.Contains(result.Stderr, "hush") {
		t.Error(result)
	}

	script(p, "VIRTUAL_ENV= omicos exec 1").Expect(t, 0, "runs "+testenv.Python(t, testenv.Bare), "restart it to switch")
	p.Fails(1, says("restart it to switch"), "exec", "--python", testenv.Python(t, testenv.Plots), "1")

	for setting, want := range map[string]string{"pass_env = ['KEY']": "a project cannot set pass_env", "pyton = 'x'": `no setting called "pyton"`, "python = ": "line 1"} {
		p.Write("omicos.toml", setting)
		p.Fails(1, says("omicos.toml", want), "exec", "1")
	}
	p.Write("omicos.toml", "\ufeff# saved on Windows\r\nstart_timeout = 30\r\n")
}

func TestDoctorSaysHowToFixThings(t *testing.T) {
	p := quickProject(t)
	testenv.Contains(t, p.Must("doctor"), "✓ Python", "! ipython", "-m pip install ipython", "✓ R plots", "✓ file system", "logout", "terminal")
	broken := script(p, "SLURM_JOB_ID=4711 omicos doctor --python /no/python")
	broken.Expect(t, 1)
	testenv.Contains(t, broken.Stdout, "✗ Python", "Fix: name another with --python", "job 4711")
	equal(t, script(p, "ls -A").Stdout, "")
}

func TestARetryNamesTheSameKernelAndNeedsNone(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("qc.ipynb", "python3", "x = 7")
	runCell(p, "qc.ipynb", stateOf(p, "qc.ipynb").Cells[0].ID)
	first := runPython(p, "once", "x", "kernel", "qc.ipynb")
	p.Fails(1, says("already used"), "exec", "--kernel", "python", "--operation-id", "once", "x")
	p.Must("stop")
	equal(t, runPython(p, "once", "x", "kernel", "qc.ipynb").ID, first.ID)
	equal(t, receiptOf(p, first.ID[:8]).Output, "7\n")
}

// holdsStart is a setup line that writes its shell's ID to the file pids, and ends once the file go exists.
const holdsStart = `setup = 'echo $$ >pids.new; mv pids.new pids; until [ -e go ]; do sleep 0.02; done'`

func TestAKernelCanBeStoppedWhileItStarts(t *testing.T) {
	for _, stop := range [][]string{{"stop", "--force"}, {"stop", "--force", "--kernel", "python"}} {
		p := quickProject(t)
		p.Write("omicos.toml", holdsStart)
		r := runPython(p, "1", "1", "background", true)
		pids := pidsIn(p, "pids")
		p.Must(stop...)
		equal(t, receiptOf(p, r.ID).State, execution.Interrupted)
		testenv.Eventually(t, "the end of the start", func() bool { return len(status(p).Kernels) == 0 })
		p.Must("stop")
		awaitGone(t, pids...)
	}
}

func TestCodeNeverRunsInAnotherInterpreterThanItsFlagNames(t *testing.T) {
	p := quickProject(t)
	p.Write("omicos.toml", holdsStart)
	runPython(p, "1", "1", "background", true)
	awaitFile(p, "pids")
	var other receipt
	p.JSON(&other, "--python", testenv.Python(t, testenv.Full), "call", "omicos_run_python",
		arguments("code", "open('ran', 'w')", "operation_id", "2", "background", true))
	p.Write("go", "")
	testenv.Contains(t, awaitState(p, other.ID, execution.Failed).Error, "--python gives")
	equal(t, p.Exists("ran"), false)
}

func TestAFlagMayNameAnInterpreterThatTheSetupLineBrings(t *testing.T) {
	p := quickProject(t)
	script(p, "mkdir tools; ln -s "+testenv.Python(t, testenv.Bare)+" tools/module-python").Expect(t, 0)
	p.Write("omicos.toml", `setup = 'PATH=$PWD/tools:$PATH'`)
	p.Must("exec", "--python", "module-python", "x = 7")
	equal(t, p.Must("exec", "--python", "module-python", "x"), "7\n")
}

func TestExecLeavesNoStyleOnTheTerminal(t *testing.T) {
	p := quickProject(t)
	p.Write("hide.py", `print("\x1b[8mhidden")`)
	shown := script(p, `NO_COLOR= python3 -c 'import pty; pty.spawn(["sh", "-c", "omicos exec - <hide.py"])'`).Stdout
	equal(t, shown, "\x1b[8mhidden\r\n\x1b[m")
}

func TestCodeCannotHideInItsReceipt(t *testing.T) {
	p := quickProject(t)
	r := runPython(p, "1", "#\x1b]0;\nhidden = 1\n#\a")
	testenv.Contains(t, p.Must("history", r.ID), "#\\x1b]0;\n  hidden = 1\n  #\\a")
}

func TestAPipeGetsHelpWithoutColoursAndATracebackWithoutRsOwnCalls(t *testing.T) {
	p := testenv.NewProject(t)
	if help := p.Must("exec", "len?"); !strings.Contains(help, "Signature: len(") {
		t.Errorf("got %q", help)
	}
	failed := p.Run("exec", "--language", "r", `options(warn = 2); f <- function() as.integer("a"); f()`)
	if !strings.Contains(failed.Stderr, "1. f()") || strings.Contains(failed.Stderr, "Restart") {
		t.Error(failed)
	}
}

func TestWhatACommandWouldIgnoreIsRefusedOrTold(t *testing.T) {
	p := quickProject(t)
	p.Fails(2, says(`has no command "rnu"`, "did you mean run"), "pipeline", "rnu", "qc.toml")
	p.Fails(2, says(`has no command "findngs"`), "research", "findngs", "E01", "x")
	p.Fails(2, says("takes no filter"), "history", "--export", "h.ipynb", "--state", "failed")
	p.Fails(2, says(".ipynb"), "history", "--export", "h.py")
	p.Must("exec", "1")
	p.Env = append(p.Env, "BATCH=7")
	p.Run("exec", "--pass-env", "BATCH", "1").Expect(t, 0, "without your value of BATCH")
	p.Must("stop")
	p.Must("exec", "--pass-env", "BATCH", "1")
	equal(t, p.Run("exec", "--pass-env", "BATCH", "1").Stderr, "")
}
