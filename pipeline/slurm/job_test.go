package slurm

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omicos/internal/config"
	"omicos/internal/testenv"
)

type rig struct {
	*testenv.Slurm
	Cluster
	t *testing.T
}

func newRig(t *testing.T, conf ...string) *rig {
	t.Parallel()
	cluster := testenv.NewSlurm(t, conf...)
	return &rig{cluster, Cluster{cluster.Env(), config.Slurm{PollSeconds: 0.6, FileWaitSeconds: 1}}, t}
}

func (r *rig) request(tasks int, script string) Request {
	work := r.t.TempDir()
	return Request{Dir: filepath.Join(work, "job"), Name: "test", WorkDir: work, Tasks: tasks, Command: []string{"sh", "-c", script}}
}

func (r *rig) submit(request Request) *Job {
	r.t.Helper()
	job, err := r.Submit(r.t.Context(), request)
	if err != nil {
		r.t.Fatal(err)
	}
	return job
}

// ends follows a job, whose tasks must end in these states.
func (r *rig) ends(job *Job, states ...State) []Status {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), testenv.Patience)
	defer cancel()
	tasks, err := job.Follow(ctx, nil)
	if err != nil || !slices.EqualFunc(tasks, states, func(task Status, state State) bool { return task.State == state }) {
		r.t.Fatalf("want %v, got %+v, %v", states, tasks, err)
	}
	return tasks
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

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

func TestArrayLargerThanTheClusterAllows(t *testing.T) {
	r := newRig(t, "MaxArraySize=3")
	job := r.submit(r.request(5, `echo task $OMICOS_TASK; [ $OMICOS_TASK != 3 ] || exit 9`))
	tasks := r.ends(job, Completed, Completed, Completed, Failed, Completed)
	if r.Submissions() != 2 || read(job.Log(4)) != "task 4\n" || tasks[3].Words() != "failed with exit code 9" {
		t.Errorf("%d submissions, log %q, %+v", r.Submissions(), read(job.Log(4)), tasks[3])
	}
}
