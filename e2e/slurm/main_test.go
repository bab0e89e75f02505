// Package slurm runs pipelines and notebooks on a real Slurm cluster.
package slurm

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"omicos/internal/testenv"
	"omicos/pipeline"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// study is a project on a cluster of its own.
type study struct {
	*testenv.Project
	cluster *testenv.Slurm
}

func newStudy(t *testing.T, conf ...string) study {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("../home/.config/omicos/config.toml", "[slurm]\ntime = \"30m\"\npoll_seconds = 0.6\nfile_wait_seconds = 2\n")
	p.Write("omicos.toml", fmt.Sprintf("python = %q", testenv.Python(t, testenv.Bare)))
	return study{p, p.Slurm(conf...)}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (s study) submissions(want int) {
	s.T.Helper()
	equal(s.T, "submissions", s.cluster.Submissions(), want)
}

func (s study) until(what string, done func(pipeline.Run) bool) (run pipeline.Run) {
	s.T.Helper()
	testenv.Eventually(s.T, what, func() bool {
		run = pipeline.Run{}
		s.JSON(&run, "pipeline", "show", "--json")
		if !done(run) && !run.State.Active() {
			s.T.Fatalf("while waiting for %s, the run became %s: %s", what, run.State, run.Reason)
		}
		time.Sleep(100 * time.Millisecond)
		return done(run)
	})
	return run
}

func (s study) await(state pipeline.State) pipeline.Run {
	s.T.Helper()
	return s.until("the state "+string(state), func(run pipeline.Run) bool { return run.State == state })
}

// started waits until that many tasks have each added a line to the file ran.
func (s study) started(tasks int) {
	s.T.Helper()
	testenv.Eventually(s.T, "the tasks to start", func() bool { return s.Exists("ran") && strings.Count(s.Read("ran"), "\n") >= tasks })
}

func (s study) drained() {
	s.T.Helper()
	testenv.Eventually(s.T, "the queue to empty", func() bool { return len(s.cluster.Jobs("pending,running,completing")) == 0 })
}
