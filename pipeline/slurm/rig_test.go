package slurm

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"omicos/internal/config"
	"omicos/internal/testenv"
)

type rig struct {
	*testenv.Slurm
	Cluster
	t *testing.T
	// scripts is the first folder on PATH.
	scripts string
}

func newRig(t *testing.T, conf ...string) *rig {
	t.Parallel()
	cluster := testenv.NewSlurm(t, conf...)
	scripts := t.TempDir()
	env := append(cluster.Env(), "PATH="+scripts+":"+os.Getenv("PATH"))
	return &rig{cluster, Cluster{env, config.Slurm{PollSeconds: 0.6, FileWaitSeconds: 1}}, t, scripts}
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

// forget has squeue list nothing, as when ended jobs have aged out of the controller.
func (r *rig) forget() { r.shadow("squeue", "exit 0") }

// shadow puts a script before one of Slurm's commands.
func (r *rig) shadow(program, script string) {
	if err := os.WriteFile(filepath.Join(r.scripts, program), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		r.t.Fatal(err)
	}
}

// started waits until every task has printed something.
func (r *rig) started(job *Job) {
	for task := range job.Tasks {
		testenv.Eventually(r.t, "the tasks to start", func() bool { return read(job.Log(task)) != "" })
	}
}
