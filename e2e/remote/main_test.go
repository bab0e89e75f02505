// Package remote tests kernels and hosts on other nodes, against a real Slurm and a real sshd.
package remote

import (
	"strconv"
	"strings"
	"testing"

	"omicos/execution"
	"omicos/host"
	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// newProject uses the Python that starts fastest.
func newProject(t *testing.T) *testenv.Project {
	t.Helper()
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("omicos.toml", "python = '"+testenv.Python(t, testenv.Bare)+"'")
	return p
}

func status(p *testenv.Project) (s host.Status) {
	p.T.Helper()
	p.JSON(&s, "status", "--json")
	return s
}

// awaitKernel waits until the project's only kernel is as wanted.
func awaitKernel(p *testenv.Project, what string, wanted func(execution.KernelStatus) bool) (found execution.KernelStatus) {
	p.T.Helper()
	testenv.Eventually(p.T, what, func() bool {
		kernels := status(p).Kernels
		if len(kernels) == 1 {
			found = kernels[0]
		}
		return len(kernels) == 1 && wanted(found)
	})
	return found
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func says(texts ...string) []string { return texts }

// inBackground starts omicos, and returns a way to wait for its end.
func inBackground(p *testenv.Project, arguments ...string) func() testenv.Result {
	ended := make(chan testenv.Result, 1)
	go func() { ended <- p.Run(arguments...) }()
	return func() testenv.Result { return <-ended }
}

// startChild starts a kernel with a child that has left its group, and returns a way to wait until both are gone.
func startChild(p *testenv.Project, profile string) (awaitGone func()) {
	pids := p.Must("exec", "--profile", profile, "import os, subprocess\nprint(os.getpid(), subprocess.Popen(['sleep', '600'], start_new_session=True).pid)")
	return func() {
		for word := range strings.FieldsSeq(pids) {
			pid, _ := strconv.Atoi(word)
			testenv.Eventually(p.T, "the kernel's processes to end", func() bool { return !testenv.Alive(pid) })
		}
	}
}
