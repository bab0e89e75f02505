package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"omicos/internal/testenv"
)

func TestRunWritesBesideTheInputAndLeavesNothingElse(t *testing.T) {
	p := testenv.NewProject(t)
	p.WriteNotebook("analysis/qc.ipynb", "python3", "#markdown\n# QC", "import os; print(os.path.basename(os.getcwd()))", "  ", "#tags: skip-execution\n1/0")
	input := p.Read("analysis/qc.ipynb")
	p.Fails(0, says("[1/1] completed", "Wrote analysis/qc.out.ipynb"), "run", "analysis/qc.ipynb")
	output := p.Notebook("analysis/qc.out.ipynb")
	equal(t, output.Cells[1].Text(), "analysis\n")
	equal(t, output.Statuses(), "completed completed completed skipped")
	equal(t, p.Read("analysis/qc.ipynb"), input)
	equal(t, script(p, `find . "$HOME" -type f | sort`).Stdout, "./analysis/qc.ipynb\n./analysis/qc.out.ipynb\n")
	p.Validate("analysis/qc.out.ipynb")
}

func TestRunThroughPipes(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "import sys; print(repr(sys.stdin.read()))")
	for _, line := range []string{"omicos run - <in.ipynb >out.ipynb", "omicos run in.ipynb - >out.ipynb", "echo unread | omicos run <(cat in.ipynb) /dev/stdout | cat >out.ipynb"} {
		script(p, line).Expect(t, 0)
		equal(t, p.Notebook("out.ipynb").Cells[0].Text(), "''\n")
	}
}

func TestAFailedCellStopsTheRun(t *testing.T) {
	for kernelspec, failing := range map[string]string{"python3": "%no_such_magic", "ir": "stop('no such thing')"} {
		p := testenv.NewProject(t)
		p.WriteNotebook("in.ipynb", kernelspec, failing, "print('after')")
		p.Fails(1, says("cell 1 failed", "such", "Wrote in.out.ipynb"), "run", "in.ipynb")
		output := p.Notebook("in.out.ipynb")
		equal(t, output.Statuses(), "failed pending")
		equal(t, output.Cells[0].Outputs[len(output.Cells[0].Outputs)-1].Type, "error")
		equal(t, len(output.Cells[1].Outputs)+output.Cells[1].Count, 0)
		p.Validate("in.out.ipynb")
	}
}

func TestAKilledKernelEndsTheRun(t *testing.T) {
	p := testenv.NewProject(t)
	p.WriteNotebook("in.ipynb", "python3", "print(1)", leavesAProcess+"print('last words'); os.kill(os.getpid(), 9)", "print(3)")
	p.Fails(138, says("cell 2 failed", "SIGKILL"), "run", "in.ipynb", "--allow-errors")
	output := p.Notebook("in.out.ipynb")
	equal(t, output.Statuses(), "completed failed pending")
	testenv.Contains(t, output.Cells[1].Text(), "last words", "SIGKILL")
	awaitGone(t, pidsIn(p, "pids")...)
}

func TestRunningOutOfMemoryIsNamed(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "held = b'x' * 2_000_000_000")
	result := script(p, `parent=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
group=/sys/fs/cgroup/memory$parent/omicos-test-$$ limit=memory.limit_in_bytes
[ -n "$parent" ] || group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)/omicos-test-$$ limit=memory.max
mkdir "$group" || exit 77
trap 'rmdir "$group"' EXIT
echo 300000000 >"$group/$limit" || exit 77
(echo $BASHPID >"$group/cgroup.procs"; exec omicos run in.ipynb)`)
	if result.Code == 77 {
		testenv.Missing(t, "the right to make a memory control group")
	}
	result.Expect(t, 138, "ran out of memory", "the limit is 300 MB")
}

func TestATimeoutInterruptsAndThenKills(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("polite.ipynb", "python3", "import time; time.sleep(600)", "2")
	p.WriteNotebook("deaf.ipynb", "python3", "import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(600)", "2")
	p.WriteNotebook("swallows.ipynb", "python3", "import time\ntry: time.sleep(600)\nexcept KeyboardInterrupt: pass", "2")
	p.WriteNotebook("r.ipynb", "ir", "Sys.sleep(600)", "2")
	for _, name := range []string{"polite", "deaf", "swallows", "r"} {
		result := p.Fails(1, says("timed out after 2.0 s"), "run", name+".ipynb", "--timeout", "2", "--allow-errors")
		equal(t, strings.Contains(result.Stderr, "killed"), name == "deaf")
		equal(t, p.Notebook(name+".out.ipynb").Statuses(), "failed pending")
	}
}

func TestTheNotebookIsSavedHoweverTheRunEnds(t *testing.T) {
	for signal, want := range map[syscall.Signal]string{syscall.SIGINT: "failed", syscall.SIGTERM: "failed", syscall.SIGHUP: "failed", syscall.SIGKILL: "running"} {
		p := quickProject(t)
		p.WriteNotebook("in.ipynb", "python3", "print('one')", leavesAProcess+"print('two')\n"+waitsFor("never"), "3")
		run := startInBackground(p, "run", "in.ipynb")
		testenv.Eventually(t, "a save during the cell", func() bool {
			return p.Exists("in.out.ipynb") && p.Notebook("in.out.ipynb").Cells[1].Text() == "two\n"
		})
		_ = run.Process.Signal(signal)
		if result := run.finish(); signal != syscall.SIGKILL {
			result.Expect(t, 128+int(signal), "stopped by SIG")
		}
		output := p.Notebook("in.out.ipynb")
		equal(t, output.Statuses(), "completed "+want+" pending")
		testenv.Contains(t, output.Cells[0].Text()+output.Cells[1].Text(), "one\ntwo\n")
		awaitGone(t, pidsIn(p, "pids")...)
	}
}

func TestFloodsAreKeptOrTheCutIsStated(t *testing.T) {
	p := testenv.NewProject(t)
	p.WriteNotebook("in.ipynb", "python3",
		"for i in range(200_000): print(i, flush=True)\nprint('marker')",
		"for i in range(70_000): print(f'{i:0999}')\nprint('marker')")
	p.Must("run", "in.ipynb")
	output := p.Notebook("in.out.ipynb")
	equal(t, strings.Count(output.Cells[0].Text(), "\n"), 200_001)
	equal(t, strings.HasSuffix(output.Cells[0].Text(), "199999\nmarker\n"), true)

	cut := output.Cells[1]
	equal(t, len(cut.Outputs[0].Text), 64_000_000)
	testenv.Contains(t, string(cut.Outputs[1].Text), "6.0 MB more is in in.out.cell2.txt")
	equal(t, strings.HasSuffix(cut.Text(), "69999\nmarker\n"), true)
	equal(t, len(p.Read("in.out.cell2.txt")), 6_000_007)
}

func TestManyRunsShareAFolder(t *testing.T) {
	p := quickProject(t)
	p.Write("omicos.toml", "")
	p.WriteNotebook("in.ipynb", "python3", "#tags: parameters\nsample = 0", "print(sample * 2)")
	var runs sync.WaitGroup
	for i := range 32 {
		runs.Go(func() {
			if result := p.Run("run", "in.ipynb", "out-{sample}.ipynb", "-p", "sample", fmt.Sprint(i)); result.Code != 0 {
				t.Error(result)
			}
		})
	}
	runs.Wait()
	for i := range 32 {
		equal(t, p.Notebook(fmt.Sprintf("out-%d.ipynb", i)).Cells[2].Text(), fmt.Sprintln(2*i))
	}
	// Each left a journal, and none started a host.
	testenv.Contains(t, p.Must("status"), "not running")
	equal(t, len(history(p, "--query", "sample * 2")), 32)
}

func TestAProgressBarIsOneLineEverywhere(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "import sys\nfor i in range(1, 5001): print(f'\\r{i}/5000 \\x1b]0;title\\x07', end='', file=sys.stderr, flush=True)")
	result := p.Fails(0, says("\n5000/5000 \n"), "run", "in.ipynb", "--log-output")
	if len(result.Stderr) > 500 || strings.ContainsAny(result.Stderr, "\r\x1b") {
		t.Errorf("the log is not short and plain: %s", result)
	}
	equal(t, p.Notebook("in.out.ipynb").Cells[0].Text(), "5000/5000 \x1b]0;title\x07")
}

func TestATerminalGetsABar(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "1", "# papermill_description=Cluster\n"+waitsFor("seen"))
	command := p.Command(testenv.Binary, "run", "in.ipynb")
	terminal, err := pty.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	var screen []byte
	for buffer := make([]byte, 4096); err == nil; {
		var n int
		n, err = terminal.Read(buffer)
		if screen = append(screen, buffer[:n]...); strings.Contains(string(screen), "Cluster") {
			p.Write("seen", "")
		}
	}
	_, _ = io.Copy(io.Discard, terminal)
	equal(t, command.Wait(), nil)
	testenv.Contains(t, string(screen), "━", " 2/2 ", "\r\x1b[KWrote in.out.ipynb")
	equal(t, strings.Count(string(screen), "\n"), 2)
}

func TestAChangeByAnotherProgramIsNeverOverwritten(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "open('began', 'w').write('1')\n"+waitsFor("edited")+"print('result')")
	run := startInBackground(p, "run", "in.ipynb", "--inplace", "--no-request-save-on-cell-execute")
	awaitFile(p, "began")
	p.WriteNotebook("in.ipynb", "python3", "'edited by hand'")
	p.Write("edited", "")
	result := run.finish()
	result.Expect(t, 1, "another program changed")
	testenv.Contains(t, p.Read("in.ipynb"), "edited by hand")
	_, rescued, _ := strings.Cut(strings.TrimSpace(result.Stderr), "notebook is in ")
	testenv.Contains(t, p.Notebook(rescued).Cells[0].Text(), "result")
}

func TestAnInPlaceRunKeepsTheFileWhatItWas(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("real.ipynb", "python3", "print(1)")
	script(p, "chmod 640 real.ipynb; ln real.ipynb hard.ipynb; ln -s real.ipynb link.ipynb; omicos run link.ipynb --inplace").Expect(t, 0)
	equal(t, p.Notebook("hard.ipynb").Cells[0].Text(), "1\n")
	link, _ := os.Readlink(p.Path("link.ipynb"))
	info, _ := os.Stat(p.Path("real.ipynb"))
	equal(t, link+" "+info.Mode().String(), "real.ipynb -rw-r-----")
}

func TestThreadPoolsAreCappedUnderALowProcessLimit(t *testing.T) {
	p := testenv.NewProject(t)
	p.WriteNotebook("in.ipynb", "python3", "import numpy, os; print(os.environ['OPENBLAS_NUM_THREADS'], os.environ['MKL_NUM_THREADS'])")
	// In a user namespace the limit counts only this script's processes.
	inNamespaces(p, "ulimit -u 31; MKL_NUM_THREADS=3 omicos run in.ipynb").Expect(t, 0)
	equal(t, p.Notebook("in.out.ipynb").Cells[0].Text(), "1 3\n")
}

func TestARunInheritsTheEnvironmentUnlessCleaned(t *testing.T) {
	p := quickProject(t)
	p.Env = append(p.Env, "LAB_SETTING=on", "OMICOS_API_KEY=secret")
	p.WriteNotebook("in.ipynb", "python3", "import os; print(os.getenv('LAB_SETTING'), os.getenv('OMICOS_API_KEY'))")
	for flags, want := range map[string]string{"": "on None\n", "--clean-env": "None None\n", "--clean-env --pass-env LAB_SETTING": "on None\n"} {
		p.Must(append([]string{"run", "in.ipynb"}, strings.Fields(flags)...)...)
		equal(t, p.Notebook("in.out.ipynb").Cells[0].Text(), want)
	}
}
