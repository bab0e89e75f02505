package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"omicos/internal/testenv"
	"omicos/pipeline"
)

func TestTheExamplePassesPseudobulkCountsToDESeq2(t *testing.T) {
	testenv.Program(t, "Rscript")
	s := newStudy(t)
	s.Write("omicos.toml", "")
	if err := os.CopyFS(s.Dir, os.DirFS(filepath.Join(testenv.Root(), "examples", "pseudobulk"))); err != nil {
		t.Fatal(err)
	}
	s.Must("pipeline", "run", "pipeline.toml", "--slurm", "--detach")
	s.until("the second job", func(run pipeline.Run) bool { return run.NextStep >= 2 })
	run := s.await(pipeline.Waiting)
	equal(t, "jobs at the gate", len(s.cluster.Jobs("pending,running")), 0)
	before := s.cluster.Submissions()

	s.AtTerminal("", "call", "omicos_pipeline_control", fmt.Sprintf(`{"run_id": %q, "revision": %d, "action": "continue"}`, run.ID, run.Revision)).Expect(t, 0)
	for done := range 3 {
		s.until("a cell type", func(run pipeline.Run) bool { return run.Steps[3].Samples.Succeeded > done })
	}
	s.await(pipeline.Succeeded)
	s.submissions(before + 2) // the array, and the summary
	hits := strings.Split(strings.TrimSpace(s.Read("results/hits.csv")), "\n")[1:]
	equal(t, "hits", len(hits), 20)
	for gene := range 20 {
		testenv.Contains(t, s.Read("results/hits.csv"), fmt.Sprintf("\nmonocyte,g%d,", gene))
	}
	testenv.Contains(t, s.Must("pipeline", "run", "pipeline.toml", "--slurm"), "up to date")
	s.submissions(before + 2)
}

// waiting has a fan-out whose tasks end once the file go exists, and a step after it.
const waiting = `
observe = false # or the appearance of go would be a reason to run again
[[steps]]
id = "each"
each = "samples.csv"
shell = 'echo $sample >>ran; echo partial >$sample.txt; until [ -e go ]; do sleep 0.1; done; echo whole >$sample.txt'
outputs = ["{sample}.txt"]
resources = { cpus = 2, memory = "100M", time = "10m" }
[[steps]]
id = "join"
shell = 'echo join >>ran; cat a.txt b.txt >all.txt'
outputs = ["all.txt"]
`

func (s study) startWaiting() {
	s.Write("samples.csv", "sample\na\nb\n")
	s.Write("p.toml", waiting)
	s.Must("pipeline", "run", "p.toml", "--detach")
	s.started(2)
}

func (s study) ran() string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(s.Read("ran"))), " ")
}

func TestScancelFromOutsideCostsOnlyItsSample(t *testing.T) {
	s := newStudy(t)
	s.startWaiting()
	equal(t, "the request", s.cluster.Must("squeue", "--noheader", "--jobs=1_0", "--format=%C %m %l"), "2 100M 10:00")
	s.cluster.Must("scancel", "1_1")
	s.until("the sample to fail", func(run pipeline.Run) bool { return run.Steps[0].Samples.Failed == 1 })
	s.Write("go", "")
	run := s.until("the run to stop", func(run pipeline.Run) bool { return !run.State.Active() })
	testenv.Contains(t, run.Reason, "b", "cancelled with scancel")

	s.Must("pipeline", "run", "p.toml")
	equal(t, "what ran", s.ran(), "a b b join")
	equal(t, "the result", s.Read("all.txt"), "whole\nwhole\n")
}

func TestJobsOutliveAKilledHostAndAreAdopted(t *testing.T) {
	for _, endsAlone := range []bool{false, true} {
		t.Run(fmt.Sprint("the jobs end while there is no host: ", endsAlone), func(t *testing.T) {
			s := newStudy(t)
			s.startWaiting()
			var status struct{ Process struct{ PID int } }
			if s.JSON(&status, "status", "--json"); status.Process.PID <= 0 {
				t.Fatal("no host is running")
			}
			_ = syscall.Kill(status.Process.PID, syscall.SIGKILL)
			testenv.Eventually(t, "the host to end", func() bool { return !testenv.Alive(status.Process.PID) })
			s.PrependPath("another-login")
			if !endsAlone {
				s.await(pipeline.Running)
			}
			s.Write("go", "")
			s.drained()
			s.Must("exec", "1") // any command will do
			testenv.Eventually(t, "the last step", func() bool { return s.Exists("all.txt") })
			s.await(pipeline.Succeeded)
			equal(t, "what ran", s.ran(), "a b join")
			equal(t, "the result", s.Read("all.txt"), "whole\nwhole\n")
			s.submissions(1)
		})
	}
}

func TestALostNodeIsNamed(t *testing.T) {
	s := newStudy(t)
	s.startWaiting()
	s.cluster.Must("scontrol", "update", "NodeName=n[1-2]", "State=DOWN", "Reason=test")
	testenv.Contains(t, s.until("the run to stop", func(run pipeline.Run) bool { return !run.State.Active() }).Reason, "lost its node")
}

func TestAThousandSamplesAreOneSubmission(t *testing.T) {
	s := newStudy(t, "PartitionName=closed Nodes=ALL State=DOWN")
	sheet := "sample\n"
	for i := range 1000 {
		sheet += fmt.Sprintln("s" + fmt.Sprint(i))
	}
	s.Write("samples.csv", sheet)
	s.Write("p.toml", "[[steps]]\nid = 'each'\neach = 'samples.csv'\nshell = 'true'\nresources = { partition = 'closed' }")
	s.Must("pipeline", "run", "p.toml", "--detach")
	s.until("the reason", func(run pipeline.Run) bool { return run.Steps[0].Note == "queued until its partition opens again" })
	equal(t, "queued tasks", len(s.cluster.Jobs("pending")), 1000)
	equal(t, "the user's default time", s.cluster.Must("squeue", "--noheader", "--format=%l"), "30:00")
	s.submissions(1)
	s.Must("pipeline", "cancel")
	s.await(pipeline.Canceled)
	s.drained()
}
