package remote

import (
	"syscall"
	"testing"
	"time"

	"omicos/execution"
	"omicos/internal/testenv"
)

const slurmProfiles = `start_timeout = 30
[profiles.big]
slurm = { cpus = 3, memory = "1G", time = "2h", options = ["--nodelist=n2"] }
[profiles.held]
slurm = { options = ["--hold"] }
[profiles.huge]
slurm = { partition = "huge" }
[profiles.vague]
slurm = { memory = "16" }
`

func withSlurm(t *testing.T) (*testenv.Project, *testenv.Slurm) {
	p := newProject(t)
	p.Configure(slurmProfiles)
	return p, p.Slurm()
}

func awaitEmptyQueue(t *testing.T, cluster *testenv.Slurm) {
	t.Helper()
	testenv.Eventually(t, "the job to leave the queue", func() bool { return len(cluster.Jobs("pending,running,completing")) == 0 })
}

func TestAKernelInAnAllocationHasItsNodesThreadsAndMemory(t *testing.T) {
	p, cluster := withSlurm(t)
	p.Env = append(p.Env, "SLURM_JOB_ID=77", "SLURM_LABELIO=1", "PRIVATE_NOTE=x")
	p.Must("exec", "--profile", "big", "import os; held = bytearray(b'x') * 200_000_000")
	equal(t, p.Must("exec", "print(*map(os.getenv, ['SLURM_JOB_NODELIST', 'OPENBLAS_NUM_THREADS', 'PRIVATE_NOTE']), end='')"), "n2 3 None")
	k := awaitKernel(p, "the time left", func(k execution.KernelStatus) bool { return !k.Place.EndsAt.IsZero() })
	if k.MemoryBytes < 200e6 || k.LimitBytes != 1<<30 || time.Until(k.Place.EndsAt).Round(time.Hour) != 2*time.Hour {
		t.Errorf("the status is %+v", k)
	}
	testenv.Contains(t, p.Must("status"), "big on n2, job 1, 1:5")
	equal(t, len(p.Must("exec", "print('\\0é' * 1_000_000, end='')")), 3_000_000)
	p.Fails(1, says("runs in the profile big, not local"), "exec", "--profile", "local", "1")

	p.Must("stop", "--kernel", "python")
	awaitEmptyQueue(t, cluster)
	equal(t, len(cluster.Jobs("completed")), 1)
}

func TestRunAnswersFromAComputeNodeAndKeepsItsKernel(t *testing.T) {
	p, cluster := withSlurm(t)
	p.WriteNotebook("a.ipynb", "python3", "import os\nprint('on', os.environ['SLURM_JOB_NODELIST'])", "kept = 41\n1 / 0")
	p.Fails(1, says("ZeroDivisionError", "its kernel is kept"), "run", "--profile", "big", "--keep", "a.ipynb", "b.ipynb")
	testenv.Contains(t, p.Read("b.ipynb"), `"on n2\n"`, testenv.Python(t, testenv.Bare))
	equal(t, p.Must("exec", "kept + 1"), "42\n")
	equal(t, status(p).Kernels[0].Place.Node, "n2")
	p.Must("stop")
	awaitEmptyQueue(t, cluster)
}

func TestTheQueueWaitIsExplainedAndOutlastsTheStartTimeout(t *testing.T) {
	p, cluster := withSlurm(t)
	p.Write("omicos.toml", p.Read("omicos.toml")+"\nstart_timeout = 5")
	answer := inBackground(p, "exec", "--profile", "held", "6 * 7")
	awaitKernel(p, "a long wait", func(k execution.KernelStatus) bool {
		return k.Place.Why != "" && time.Since(k.Place.QueuedAt) > 6*time.Second
	})
	testenv.Contains(t, p.Must("status"), "waiting", "Slurm job 1 for the profile held: held")
	cluster.Must("scontrol", "release", "1")
	result := answer()
	result.Expect(t, 0, "Slurm job 1", "scontrol release")
	equal(t, result.Stdout, "42\n")
}

func TestNoJobIsLeftInTheQueue(t *testing.T) {
	p, cluster := withSlurm(t)
	for _, way := range []struct {
		says string
		end  func(job string)
	}{
		{"canceled before it began", func(string) {
			var history struct{ Items []execution.Receipt }
			p.JSON(&history, "history", "--json")
			p.Must("call", "omicos_cancel_execution", `{"id": "`+history.Items[0].ID+`"}`)
		}},
		{"was cancelled with scancel", func(job string) { cluster.Must("scancel", job) }},
		{"host went away", func(string) { _ = syscall.Kill(status(p).Process.PID, syscall.SIGKILL) }},
	} {
		answer := inBackground(p, "exec", "--profile", "held", "1")
		way.end(awaitKernel(p, "a queued job", func(k execution.KernelStatus) bool { return k.Place.Job != "" }).Place.Job)
		answer().Expect(t, 1, way.says)
		awaitEmptyQueue(t, cluster)
	}
}

func TestAJobsEndIsSaidPlainly(t *testing.T) {
	p, cluster := withSlurm(t)
	awaitGone := startChild(p, "big")
	answer := inBackground(p, "exec", "open('began', 'w'); import time; time.sleep(600)")
	testenv.Eventually(t, "the code to begin", func() bool { return p.Exists("began") })
	cluster.Must("scancel", "1")
	answer().Expect(t, 1, "its Slurm job 1 was cancelled with scancel")
	awaitGone()

	awaitGone = startChild(p, "big")
	cluster.Must("scontrol", "update", "JobId=2", "EndTime=now+1")
	ended := awaitKernel(p, "the time to run out", func(k execution.KernelStatus) bool { return k.State == execution.Cold })
	testenv.Contains(t, ended.LastEnd, "its Slurm job 2 ran out of time")
	awaitGone()

	p.Fails(1, says("killed by SIGSEGV"), "exec", "--profile", "big", "import os; os.kill(os.getpid(), 11)")
}

func TestAnAllocationEndsWithItsHost(t *testing.T) {
	p, cluster := withSlurm(t)
	awaitGone := startChild(p, "big")
	_ = syscall.Kill(status(p).Process.PID, syscall.SIGKILL)
	awaitGone()
	awaitEmptyQueue(t, cluster)
}

func TestARefusedAllocationIsExplained(t *testing.T) {
	p, _ := withSlurm(t)
	p.Fails(1, says("refused by Slurm", "sinfo lists the partitions"), "exec", "--profile", "huge", "1")
	p.Fails(1, says(`the profile "vague"`, "memory needs a size with its unit"), "exec", "--profile", "vague", "1")
	p.Fails(1, says(`no profile "bgi"`, "big, held"), "exec", "--profile", "bgi", "1")
	testenv.Contains(t, p.Must("profiles"), "Slurm: 3 CPUs, 1G, 2h")
	testenv.Contains(t, p.Run("doctor").Stdout, "! profile vague", "✓ profile big", "this is a login node")
}

func TestThreadsAreCappedOnALoginNodeUnlessSet(t *testing.T) {
	p := newProject(t)
	testenv.Program(t, "sbatch")
	const pools = "import os; print(int(os.environ['MKL_NUM_THREADS']) <= 4, os.environ['NUMBA_NUM_THREADS'] == '40')"
	equal(t, p.Must("exec", pools), "True False\n")
	p.Must("stop")
	p.Env = append(p.Env, "OMP_NUM_THREADS=40")
	equal(t, p.Must("exec", pools), "False True\n")
}
