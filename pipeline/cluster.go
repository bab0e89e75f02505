package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"omicos/execution"
	"omicos/internal/proc"
	"omicos/internal/project"
	"omicos/kernel"
	"omicos/pipeline/segment"
	"omicos/pipeline/slurm"
)

// JobCommand is the hidden subcommand of `omicos pipeline` that a job runs, with the job's folder.
const JobCommand = "job"

// readEvery is how often the files of running jobs are read.
const readEvery = 500 * time.Millisecond

// submission is what a host needs to take in a job that another has submitted.
type submission struct {
	// Folder is in the project, wherever the ledger is: the nodes must reach it.
	Folder string `json:"folder"`
	// Step is the first of its part, and Units has the place in that part of each task.
	Step  int   `json:"step"`
	Units []int `json:"units"`
	// FirstAttempt is the position from which the run's attempts are the job's.
	FirstAttempt int   `json:"firstAttempt"`
	Basis        basis `json:"basis"`
	// Reach has the only variables that are kept: those by which Slurm's commands are found.
	Reach []string `json:"reach"`
}

func (j *submission) slurmFolder() string { return filepath.Join(j.Folder, "slurm") }

// submit sends the units of a part as one job or array, once all of that is durable.
func (l *live) submit(p *part, spec kernel.Spec, courses []*course) error {
	self, err := os.Executable()
	shared := project.Project{Root: l.host.Project.Root}
	if _, refusal := l.reviewMethods(l.References); cmp.Or(err, refusal) != nil {
		return cmp.Or(err, refusal)
	} else if _, missing := kernel.LookPath(spec.Env, "sbatch"); missing != nil {
		return fmt.Errorf("step %s is to run on Slurm, but %w; --local runs it here", l.Steps[p.first].ID, slurm.ErrMissing)
	}
	job := &submission{Folder: shared.Private("pipeline-jobs", uuid.NewString()), Step: p.first, Basis: courses[0].basis}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS"} {
		if value := proc.Getenv(spec.Env, name); value != "" {
			job.Reach = append(job.Reach, name+"="+value)
		}
	}
	var units []segment.Unit
	for _, c := range courses {
		c.folder, job.Units, units = job.Folder, append(job.Units, c.index), append(units, c.Unit)
	}
	if err := shared.MakePrivate(); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(job.Folder, 0o700), segment.WriteJob(job.Folder, spec, units)); err != nil {
		return err
	}
	if err := l.change(func() {
		job.FirstAttempt, l.run.Job = l.run.Counts.Attempts+1, job
		for _, c := range courses {
			c.reserve(c.Tasks[0], Queued)
		}
	}); err != nil {
		return err
	}
	cluster, step := slurm.Cluster{Env: spec.Env, Settings: l.run.Slurm}, l.Steps[p.first]
	submitted, err := cluster.Submit(l.ctx, slurm.Request{
		Dir: job.slurmFolder(), Name: step.ID, Command: []string{self, "pipeline", JobCommand, job.Folder}, WorkDir: spec.Dir,
		Tasks: len(units), MaxRunning: l.run.Jobs, Resources: l.resourcesOf(step),
		Waiting: func(error) { l.tell("Slurm is not answering; omicos keeps trying to submit the job") },
	})
	if err != nil && l.ctx.Err() != nil {
		submitted, err = cluster.Open(job.slurmFolder()) // sbatch may have got through
	}
	return l.await(cluster, submitted, err, courses)
}

// task is one task of a job, as far as it has been taken in.
type task struct {
	*course
	status slurm.Status
	offset int64
	// held is a failure that waits for Slurm to say why.
	held *segment.Event
	// since is when Slurm was first heard to say that it has ended.
	since time.Time
	over  bool
}

// await takes in a job's results until all its tasks have ended or the host stops. refusal says why there is no job.
func (l *live) await(cluster slurm.Cluster, job *slurm.Job, refusal error, courses []*course) (err error) {
	tasks := make([]task, len(courses))
	for i, c := range courses {
		tasks[i].course = c
	}
	if refusal == nil {
		err = l.follow(cluster, job, tasks)
	}
	if l.closing.Err() != nil {
		return errHostStopped
	}
	for i := range tasks {
		if t := &tasks[i]; !t.over {
			_ = t.abandon(execution.Failed, cmp.Or(refusal, err).Error())
		}
	}
	folder := l.run.Job.Folder
	l.note(func() {
		l.run.Job, l.committed = nil, append(l.committed, func() { _ = os.RemoveAll(folder) })
	})
	if l.failure != nil {
		err = segment.ErrStopped
	}
	return l.endFanOut(courses[0].part, err)
}

func (l *live) follow(cluster slurm.Cluster, job *slurm.Job, tasks []task) error {
	following, stopFollowing := context.WithCancel(l.closing)
	defer stopFollowing()
	defer context.AfterFunc(l.ctx, func() {
		if l.closing.Err() == nil {
			_ = job.Cancel(following) // it fails only once there is nobody to tell
		}
	})()
	var mu sync.Mutex
	statuses, news, failed := make([]slurm.Status, len(tasks)), make(chan struct{}, 1), make(chan error, 1)
	go func() {
		if _, err := job.Follow(following, func(changed []slurm.Status) {
			mu.Lock()
			defer mu.Unlock()
			for _, status := range changed {
				statuses[status.Task] = status
			}
			select {
			case news <- struct{}{}:
			default:
			}
		}); err != nil {
			failed <- err
		}
	}()
	l.note(func() {
		for i := tasks[0].part.first; i < tasks[0].part.end; i++ {
			l.run.Steps[i].Job = job.ID()
		}
		l.event("job/followed", fields{"job": job.ID(), "tasks": len(tasks)})
	})
	for ticks := time.Tick(readEvery); slices.ContainsFunc(tasks, func(t task) bool { return !t.over }); {
		select {
		case err := <-failed:
			return err
		case <-l.closing.Done():
			return errHostStopped
		case <-news:
		case <-ticks:
		}
		mu.Lock()
		for i := range tasks {
			tasks[i].status, tasks[i].job = statuses[i], statuses[i].JobID
		}
		mu.Unlock()
		for i := range tasks {
			if t := &tasks[i]; !t.over && t.status.State != "" && t.status.State != slurm.Pending {
				if err := t.takeIn(cluster, segment.EventsPath(t.folder, i), job.Log(i)); err != nil {
					return errors.Join(err, job.Cancel(following))
				}
			}
		}
		l.tell(whereabouts(tasks))
	}
	return nil
}

// whereabouts says where a job stands or, of an array, why the rest of it waits.
func whereabouts(tasks []task) string {
	for _, t := range tasks {
		if t.status.State == slurm.Pending || t.status.State == slurm.Running && (len(tasks) == 1 || t.status.Reason != "") {
			return t.status.Words()
		}
	}
	return ""
}

// tell puts a note on the step that is under way.
func (l *live) tell(note string) {
	if step := l.run.NextStep; step < len(l.Steps) && l.run.Steps[step].State.Active() && l.run.Steps[step].Note != note {
		l.note(func() { l.run.Steps[step].Note = note })
	}
}
