package slurm

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"omicos/internal/testenv"
)

const (
	parameters = "#tags: parameters\nsample = 'none'"
	waits      = "import os, time\nprint(sample, file=open('ran', 'a'), flush=True)\nwhile not os.path.exists('go'): time.sleep(0.05)\nprint('ended', sample)"
)

func TestARunExitsAsItsNotebookDoes(t *testing.T) {
	s := newStudy(t)
	s.WriteNotebook("a.ipynb", "python3", parameters, "import os\nprint(sample, os.environ.get('SLURM_CPUS_PER_TASK'))",
		"if sample == 'bad': 1 / 0\nif sample == 'dies': os.kill(os.getpid(), 9)")
	s.Run("run", "a.ipynb", "{sample}.ipynb", "-p", "sample", "007 $(x) '", "--slurm", "--cpus", "2", "--mem", "1G").Expect(t, 0, "omicos jobs 1", "2 CPUs, 1G, 30m", "Wrote 007")
	equal(t, "the output", s.Notebook("007 $(x) '.ipynb").Cells[2].Text(), "007 $(x) ' 2\n")
	s.Fails(1, []string{"ZeroDivisionError", "job 2 failed with exit code 1"}, "run", "a.ipynb", "-p", "sample", "bad", "--slurm")
	s.Fails(138, []string{"SIGKILL"}, "run", "--slurm", "-p", "sample", "dies", "--", "a.ipynb")

	s.Fails(2, []string{"go with --slurm"}, "run", "a.ipynb", "--time", "1h")
	s.Fails(2, []string{"--memory needs a size with its unit"}, "run", "a.ipynb", "--slurm", "--memory", "16")
	s.Fails(2, []string{"files for its input and output"}, "run", "a.ipynb", "-", "--slurm")
	s.Fails(1, []string{"sinfo lists the partitions"}, "run", "a.ipynb", "--slurm", "--partition", "nowhere")
	s.Fails(1, []string{"cannot write"}, "run", "a.ipynb", "a.ipynb/out.ipynb", "--slurm")
	s.submissions(3)
	equal(t, "lines in the list", strings.Count(s.Must("jobs"), "\n"), 4)
	folders, _ := filepath.Glob(filepath.Join(s.Home, ".local/state/omicos/jobs/*"))
	s.cluster.Must("touch", "--date=15 days ago", folders[0], folders[1])
	s.Must("run", "a.ipynb", "--slurm")
	equal(t, "lines once two jobs are old", strings.Count(s.Must("jobs"), "\n"), 3)
	equal(t, "a host", strings.Contains(s.Must("status", "--json"), `"running": true`), false)
}

func TestASweepIsOneArray(t *testing.T) {
	s := newStudy(t)
	s.WriteNotebook("a.ipynb", "python3", parameters, "import os\nassert sample != 'b' or os.path.exists('fixed'), 'no reads'\nprint(sample)")
	s.Write("samples.csv", "sample\n007\nb\nc\n")
	sweep := []string{"run", "a.ipynb", "out/{sample}.ipynb", "--each", "samples.csv", "--slurm", "--summary", "summary.csv", "--rerun-failed"}
	testenv.Contains(t, s.Fails(1, []string{"1 of 3 samples failed"}, sweep...).Stdout, "AssertionError: no reads")
	equal(t, "the output", s.Notebook("out/007.ipynb").Cells[2].Text(), "007\n")
	s.submissions(1)
	s.Write("fixed", "")
	s.Must(sweep...)
	testenv.Contains(t, s.Read("summary.csv"), "007,skipped", "b,completed")
	s.Must(sweep...)
	equal(t, "tasks", len(s.cluster.Jobs("all")), 4)

	s.WriteNotebook("a.ipynb", "python3", parameters, "assert sample != 'b'")
	s.Must(append(sweep, "--allow-errors")...)
	testenv.Contains(t, s.Read("summary.csv"), "007,completed", "b,errors")
}

func TestAJobRunsWhatWasSubmitted(t *testing.T) {
	s := newStudy(t, "PartitionName=closed Nodes=ALL State=DOWN")
	s.WriteNotebook("a.ipynb", "python3", parameters+"\ndepth = 0", "print(sample, depth)")
	s.Write("samples.csv", "sample\na\nb\n")
	s.Write("p.yaml", "depth: 1")
	s.Env = append(s.Env, "OMICOS_API_KEY=hidden", "GENOME=passed")
	id := strings.TrimSpace(s.Must("run", "a.ipynb", "--each", "samples.csv", "-f", "p.yaml", "--slurm", "--partition", "closed", "--detach"))
	testenv.Contains(t, s.Must("jobs"), "2 pending")
	stored, _ := filepath.Glob(filepath.Join(s.cluster.Dir, "state", "hash.*", "job.*", "environment"))
	if variables := s.cluster.Must("cat", append(stored, os.DevNull)...); !strings.Contains(variables, "GENOME=passed") || strings.Contains(variables, "hidden") {
		t.Errorf("Slurm has stored %q", variables)
	}
	s.WriteNotebook("a.ipynb", "python3", "1 / 0")
	s.Write("samples.csv", "sample\nz\n")
	s.Write("p.yaml", "depth: 2")
	s.cluster.Must("scontrol", "update", "PartitionName=closed", "State=UP")
	s.Must("jobs", id)
	equal(t, "the output", s.Notebook("a.2.out.ipynb").Cells[2].Text(), "b 1\n")
}

func TestALostTerminalLosesNothingAndCtrlCCancels(t *testing.T) {
	s := newStudy(t)
	s.WriteNotebook("a.ipynb", "python3", parameters, waits)
	stopWith := func(signal syscall.Signal, started int) string {
		var said strings.Builder
		command := s.Command(testenv.Binary, "run", "a.ipynb", "--slurm")
		command.Stderr = &said
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		s.started(started)
		_ = command.Process.Signal(signal)
		_ = command.Wait()
		equal(t, "the exit code", command.ProcessState.ExitCode(), 128+int(signal))
		return said.String()
	}
	testenv.Contains(t, stopWith(syscall.SIGINT, 1), "cancelling job 1")
	s.Fails(143, []string{"job 1 was cancelled"}, "jobs", "1")
	equal(t, "the saved cells", s.Notebook("a.out.ipynb").Statuses(), "completed failed")

	testenv.Contains(t, stopWith(syscall.SIGHUP, 2), "job 2 goes on")
	s.Fails(1, []string{"job 2 is still to write a.out.ipynb"}, "run", "a.ipynb", "--slurm")
	s.Write("go", "")
	s.Run("jobs", "2").Expect(t, 0, "Wrote a.out.ipynb")
	equal(t, "the output", s.Notebook("a.out.ipynb").Cells[1].Text(), "ended none\n")
	s.submissions(2)
}
