package e2e

import (
	"fmt"
	"syscall"
	"testing"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/internal/testenv"
	"omicos/notebook/document"
)

func TestKeepLeavesAFailedRunsKernelInTheProject(t *testing.T) {
	for _, c := range []struct{ kernelspec, language, sets, fails, reads, want, engine string }{
		{"python3", "python", "x = 41", "1 / 0", "x + 1", "42\n", "nbclient"},
		{"python3", "python", "x = 41", "1 / 0", "x + 1", "42\n", "jupyter"},
		{"ir", "r", "x <- 41", "stop('no')", "x + 1", "[1] 42\n", "nbclient"},
	} {
		p := testenv.NewProject(t)
		p.WriteNotebook("in.ipynb", c.kernelspec, c.sets, c.fails, c.reads)
		p.Fails(1, says("cell 2 failed", "omicos tui in.out.ipynb"), "run", "in.ipynb", "--keep", "--engine", c.engine)
		equal(t, p.Must("exec", "-l", c.language, c.reads), c.want)

		cells := stateOf(p, "in.out.ipynb").Cells
		equal(t, fmt.Sprint(cells[0].Result.State, " ", cells[1].Result.State, " ", cells[2].Result), "succeeded failed <nil>")
		next := runCell(p, "in.out.ipynb", "c3")
		equal(t, fmt.Sprint(next.Output, next.Count, next.KernelGeneration == cells[1].Result.KernelGeneration), c.want+"4 true")

		// The kernel now ends with its new owner.
		now := status(p)
		_ = syscall.Kill(now.Process.PID, syscall.SIGKILL)
		awaitGone(t, now.Kernels[0].PID)
	}
}

func TestKeepLeavesNothingAfterASuccess(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", leavesAProcess+"import sys; sys.stdin.read()")
	p.Fails(1, says("--keep", "is outside"), "run", "in.ipynb", "../out.ipynb", "--keep")
	equal(t, p.Exists("pids"), false)
	p.Must("run", "in.ipynb", "new/out.ipynb", "--keep")
	awaitGone(t, pidsIn(p, "pids")...)
	equal(t, p.Exists(".omicos-lab"), false)
}

func TestVariablesAreSavedAndRestoredAcrossHosts(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("n.ipynb", "python3", "class Gene: pass\ngene = Gene(); gene.name = 'LYZ'; handle = open('n.ipynb')")
	runCell(p, "n.ipynb", "c1")
	// The second round saves a kernel whose class came from the first.
	for range 2 {
		saved := must(execution.OpSaveVariables.Call(ctx, connect(p, op.Owner), execution.KernelRef{Kernel: "n.ipynb"}))
		equal(t, saved.Count, 2)
		p.Must("stop")
		restored := must(document.OpRestoreVariables.Call(ctx, connect(p, op.Owner), execution.ID{ID: "n.ipynb"}))
		equal(t, restored, saved)
		equal(t, p.Must("exec", "handle = open('n.ipynb'); gene.name, type(gene) is Gene"), "('LYZ', True)\n")
		testenv.Contains(t, saved.Left, "handle (cannot pickle")
	}
}
