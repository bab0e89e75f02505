// Package jupyter runs Jupyter kernels and widgets through the real binary.
package jupyter

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// runCell runs one cell in the host, and returns the tool's result.
func runCell(p *testenv.Project, path, cell string) string {
	var notebook struct {
		ID       string
		Revision int
	}
	p.JSON(&notebook, "call", "omicos_notebook_state", fmt.Sprintf(`{"id": %q}`, path))
	return p.Must("call", "omicos_notebook_run",
		fmt.Sprintf(`{"id": %q, "revision": %d, "cell_id": %q, "operation_id": %q}`, notebook.ID, notebook.Revision, cell, cell))
}

func TestABashNotebookRunsInTheHost(t *testing.T) {
	p := testenv.NewProject(t)
	p.WriteNotebook("steps/align.ipynb", "bash", "reads=$((6 * 7))", "echo $reads in $(basename $PWD)", "(exit 3)")
	runCell(p, "steps/align.ipynb", "c1")
	testenv.Contains(t, runCell(p, "steps/align.ipynb", "c2"), "succeeded", "42 in steps")
	testenv.Contains(t, runCell(p, "steps/align.ipynb", "c3"), "failed", "Error: 3")
	testenv.Contains(t, p.Must("exec", "--language", "bash", "echo $reads"), "42")
	testenv.Contains(t, p.Must("status"), "steps/align.ipynb", "Bash")

	p.Must("stop", "--force")
	p.Validate("steps/align.ipynb")
	testenv.Contains(t, p.Notebook("steps/align.ipynb").Cells[1].Text(), "42 in steps")
}

func TestAMissingKernelNamesTheInstalledOnes(t *testing.T) {
	testenv.NewProject(t).Fails(1, []string{`"cobol"`, "is not installed", "bash, "}, "exec", "--language", "cobol", "DISPLAY 1")
}

func TestNothingOutlivesAKilledHost(t *testing.T) {
	p := testenv.NewProject(t)
	// The host, the supervisor, the kernel, its shell, and a process that has left them all.
	p.Must("exec", "--language", "bash", `parent() { ps -o ppid= -p $1; }
kernel=$PPID; supervisor=$(parent $kernel)
echo $(parent $supervisor) $supervisor $kernel $$ $(sh -c 'setsid sleep 600 >/dev/null 2>&1 & echo $!') >pids`)
	var pids []int
	for word := range strings.FieldsSeq(p.Read("pids")) {
		pid, _ := strconv.Atoi(word)
		pids = append(pids, pid)
	}
	if len(pids) != 5 || pids[0] <= 1 || pids[0] == os.Getpid() {
		t.Fatalf("got the processes %v", pids)
	}
	if err := syscall.Kill(pids[0], syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	for _, pid := range pids {
		testenv.Eventually(t, fmt.Sprint("the end of process ", pid), func() bool { return !testenv.Alive(pid) })
	}
}

func TestAProgressWidgetIsPrintedAndRecordedOnce(t *testing.T) {
	p := testenv.NewProject(t)
	const code = "import time, tqdm.auto\nfor _ in tqdm.auto.trange(4, desc='cells'): time.sleep(0.15)"
	for _, text := range []string{p.Must("exec", code), p.Must("exec", "--json", code)} {
		if strings.Count(text, "cells: ") != 1 || !strings.Contains(text, "cells: 100% ████") {
			t.Errorf("got %s", text)
		}
	}
}
