package slurm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"omicos/internal/config"
	"omicos/internal/testenv"
)

func TestArgumentsAndPathsStayText(t *testing.T) {
	r := newRig(t)
	r.Cluster.Env = append(r.Cluster.Env, "SQUEUE_PARTITION=other", "SLURM_ARRAY_TASK_ID=7", "SAMPLE=a,b c")
	work := filepath.Join(t.TempDir(), `it's 100%j "$HOME" 细胞`)
	odd := []string{"$(touch made)", "a b\n#SBATCH --mem=1T", "", "--wrap", `'\`}
	job := r.submit(Request{
		Dir: filepath.Join(work, "job"), WorkDir: work, Name: "a|b, c", Resources: Resources{CPUs: 2, Memory: "1.5 GB", Time: "1h30m"},
		Command: append([]string{"sh", "-c", `printf '<%s>' "$PWD" "$SAMPLE" $OMICOS_TASK $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE "$@"`, "sh"}, odd...),
	})
	r.ends(job, Completed)
	if got, want := read(job.Log(0)), "<"+work+"><a,b c><0><2><1536><"+strings.Join(odd, "><")+">"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	testenv.Contains(t, r.Must("scontrol", "show", "job", job.ID()), "TimeLimit=01:30:00", "Requeue=0")
}

func TestAJobKeepsExportedFunctions(t *testing.T) {
	r := newRig(t)
	r.Cluster.Env = append(r.Cluster.Env, "BASH_FUNC_module%%=() { true; }")
	request := r.request(1, "")
	request.Command = []string{"bash", "-c", "module load R"}
	r.ends(r.submit(request), Completed)
}

func TestANodeThatHangsInItsEpilogHoldsNothingUp(t *testing.T) {
	epilog := filepath.Join(t.TempDir(), "epilog")
	if err := os.WriteFile(epilog, []byte("#!/bin/sh\nwhile [ -e $0 ]; do /bin/sleep 0.1; done"), 0o755); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, "Epilog="+epilog)
	defer func() { _ = os.Remove(epilog) }()
	r.ends(r.submit(r.request(1, "true")), Completed)
	if len(r.Jobs("completing")) != 1 {
		t.Error("the epilog did not hang")
	}
}

func TestArrayLargerThanTheClusterAllows(t *testing.T) {
	r := newRig(t, "MaxArraySize=3")
	job := r.submit(r.request(5, `echo task $OMICOS_TASK; [ $OMICOS_TASK != 3 ] || exit 9`))
	tasks := r.ends(job, Completed, Completed, Completed, Failed, Completed)
	if r.Submissions() != 2 || read(job.Log(4)) != "task 4\n" || tasks[3].Words() != "failed with exit code 9" {
		t.Errorf("%d submissions, log %q, %+v", r.Submissions(), read(job.Log(4)), tasks[3])
	}
}

func TestRefusalsNameTheNextStepAndLeaveNoJob(t *testing.T) {
	r := newRig(t)
	for says, resources := range map[string]Resources{"sinfo lists": {Partition: "nowhere"}, "no node is that large": {Memory: "9T"}, "GPUs are": {GPUs: 1}} {
		request := r.request(1, "true")
		request.Resources = resources
		_, err := r.Submit(t.Context(), request)
		testenv.Contains(t, fmt.Sprint(err), says)
	}
	if _, err := (Cluster{Env: []string{"PATH=/nowhere"}}).Submit(t.Context(), r.request(2, "true")); !errors.Is(err, ErrMissing) || len(r.Jobs("pending,running")) > 0 {
		t.Errorf("%v, with jobs %v", err, r.Jobs("all"))
	}
}

func TestASubmitterThatDiedNeverSubmitsTwice(t *testing.T) {
	r := newRig(t)
	request := r.request(1, "echo ran >>count; until [ -e go ]; do sleep 0.1; done")
	job := r.submit(request)
	id := job.ID()
	again := func(when string) {
		if err := os.Truncate(job.idFile(0), 0); err != nil {
			t.Fatal(err)
		}
		if r.submit(request).ID() != id || r.Submissions() != 1 {
			t.Fatalf("%s: job %s became %s, in %d submissions", when, id, job.ID(), r.Submissions())
		}
	}
	again("in the queue")
	r.Must("touch", filepath.Join(request.WorkDir, "go"))
	r.ends(job, Completed)
	r.forget()
	again("once Slurm has forgotten it")
	r.ends(job, Completed)

	// A copy that reaches the queue all the same runs nothing.
	r.Must("sbatch", "--wait", "--wrap", "bash "+filepath.Join(testenv.Root(), "pipeline/slurm/job.sh")+" "+request.Dir+" "+request.WorkDir+" 0 sh -c 'echo ran >>count' || true")
	if count := read(filepath.Join(request.WorkDir, "count")); count != "ran\n" {
		t.Errorf("the command wrote %q", count)
	}
}

func TestAnAnswerLostAfterTheJobWasTaken(t *testing.T) {
	r := newRig(t)
	r.shadow("sbatch", `/usr/bin/sbatch "$@" >/dev/null; echo "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation" >&2; exit 1`)
	r.ends(r.submit(r.request(2, "true")), Completed, Completed)
	if r.Submissions() != 1 {
		t.Errorf("%d submissions", r.Submissions())
	}
}

func TestEndsFromOutside(t *testing.T) {
	r := newRig(t)
	request := r.request(3, "echo up; sleep 300")
	request.Resources = Resources{CPUs: 2, Time: "5m"}
	job := r.submit(request)
	r.started(job)
	// Two tasks share a node. The third's is lost.
	nodes := strings.Fields(r.Must("squeue", "--noheader", "--array", "--sort=i", "--format=%N"))
	if nodes[0] != nodes[1] {
		t.Fatalf("the tasks are on %v", nodes)
	}
	r.Must("scancel", job.ID()+"_0")
	r.Must("scontrol", "update", "NodeName="+nodes[2], "State=DOWN", "Reason=test")
	r.Must("scontrol", "update", "JobId="+job.ID()+"_1", "EndTime=now+1")
	r.ends(job, Cancelled, TimedOut, NodeLost)
	r.forget()
	r.ends(job, Cancelled, TimedOut, NodeLost)
}

func TestPreemption(t *testing.T) {
	r := newRig(t, "PreemptType=preempt/partition_prio", "PreemptMode=CANCEL", "PartitionName=urgent Nodes=ALL PriorityTier=9 PreemptMode=OFF")
	job := r.submit(r.request(1, "echo up; sleep 300"))
	r.started(job)
	r.Must("sbatch", "--partition=urgent", "--nodes=2", "--exclusive", "--wrap", "true")
	r.ends(job, Preempted)
}

func TestPendingReasonsAndCancel(t *testing.T) {
	r := newRig(t, "PartitionName=short Nodes=ALL MaxTime=5")
	request := r.request(1000, "true")
	request.Resources = Resources{Partition: "short", Time: "1d"}
	job := r.submit(request)
	tasks, err := job.Follow(t.Context(), func(changed []Status) {
		if strings.Contains(changed[0].Words(), "more time than is allowed") {
			if err := job.Cancel(t.Context()); err != nil {
				t.Error(err)
			}
		}
	})
	if Summary(tasks) != "1000 cancelled" || err != nil || r.Submissions() != 1 {
		t.Errorf("%s, %v, in %d submissions", Summary(tasks), err, r.Submissions())
	}
	r.forget()
	if all, _ := r.Glance(t.Context(), job); Summary(all[0]) != "1000 vanished" {
		t.Error(Summary(all[0]))
	}
}

func TestAControllerThatFallsSilent(t *testing.T) {
	r := newRig(t, "MessageTimeout=3")
	job := r.submit(r.request(1, "echo up; sleep 1"))
	r.started(job)
	controller := r.PID("slurmctld")
	_ = syscall.Kill(controller, syscall.SIGSTOP)
	defer func() { _ = syscall.Kill(controller, syscall.SIGCONT) }()
	silent := false
	tasks, err := job.Follow(t.Context(), func(changed []Status) {
		if changed[0].Reason == NoAnswer {
			silent = true
			_ = syscall.Kill(controller, syscall.SIGCONT)
		}
	})
	if !silent || err != nil || tasks[0].State != Completed {
		t.Errorf("%v, %v, %+v", silent, err, tasks)
	}
}

// The rig has no accounting database and enforces no memory limit, so sacct is a script here.
func TestAccountingExplainsAForgottenJob(t *testing.T) {
	r := newRig(t, "PartitionName=closed Nodes=ALL State=DOWN")
	request := r.request(3, "true")
	request.Resources.Partition = "closed"
	job := r.submit(request)
	r.forget()
	r.shadow("sacct", fmt.Sprintf("echo '1_0|OUT_OF_MEMORY|n1|None|%[1]s\n1_[1-2%%4]|CANCELLED by 0|None assigned|None|%[1]s'", job.Name))
	r.ends(job, OutOfMemory, Cancelled, Cancelled)
}

func TestFollowersShareOnePoll(t *testing.T) {
	r := newRig(t)
	calls := filepath.Join(t.TempDir(), "calls")
	r.shadow("squeue", "echo >>"+calls+`; exec /usr/bin/squeue "$@"`)
	began := time.Now()
	var asking sync.WaitGroup
	for range 20 {
		asking.Go(func() { _, _ = r.queue(t.Context(), began) })
	}
	if asking.Wait(); read(calls) != "\n" {
		t.Errorf("squeue ran %d times", len(read(calls)))
	}
}

func TestLateFiles(t *testing.T) {
	t.Parallel()
	late, never := filepath.Join(t.TempDir(), "new", "late"), filepath.Join(t.TempDir(), "never")
	time.AfterFunc(100*time.Millisecond, func() { _ = os.MkdirAll(late, 0o700) })
	if missing := (Cluster{}).AwaitFiles(t.Context(), late); len(missing) > 0 {
		t.Errorf("%v is missing", missing)
	}
	if missing := (Cluster{Settings: config.Slurm{FileWaitSeconds: 0.1}}).AwaitFiles(t.Context(), late, never); !slices.Equal(missing, []string{never}) {
		t.Errorf("%v is missing", missing)
	}
}

func TestAGlanceWithoutTheControllerGoesByTheRecords(t *testing.T) {
	r := &rig{t: t, scripts: t.TempDir()}
	r.Cluster.Env = []string{"PATH=" + r.scripts}
	r.shadow("squeue", "echo 'squeue: error: Unable to contact slurm controller' >&2; exit 1")
	job := &Job{r.Cluster, t.TempDir(), manifest{manifestVersion, "test", 2, 10}}
	for name, line := range map[string]string{"0.started": "7_0 1 n1\n", "0.ended": "0 2\n", "1.started": "7_1 1 n1\n"} {
		_ = os.WriteFile(job.path(name), []byte(line), 0o600)
	}
	if all, err := r.Glance(t.Context(), job); err != nil || Summary(all[0]) != "1 completed, 1 running" || all[0][1].Reason != NoAnswer {
		t.Errorf("got %+v, %v", all, err)
	}
}
