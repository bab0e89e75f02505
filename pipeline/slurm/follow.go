package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// Follow waits until every task has ended, and returns their statuses in order. It calls changed,
// if that is set, with the tasks whose status is new, which at first are all. It outlasts a
// controller that does not answer. If ctx ends first, the job goes on.
func (j *Job) Follow(ctx context.Context, changed func([]Status)) ([]Status, error) {
	f, began := j.follower(j.cluster.FileWait()), time.Now()
	for since := began; ; {
		touched := j.Touched()
		rows, err := j.cluster.queue(ctx, since)
		if since = time.Now(); ctx.Err() != nil || errors.Is(err, ErrMissing) {
			return f.tasks, cmp.Or(context.Cause(ctx), err)
		}
		news := f.update(ctx, rows, err == nil)
		if len(news) > 0 && changed != nil {
			changed(news)
		}
		if f.ended == j.Tasks {
			return f.tasks, nil
		}
		// Polls thin out as the job ages. A task that starts or ends changes the folder, which brings the next one forward.
		pause := min(max(time.Since(began)/2, 3*time.Second), j.cluster.pollLimit())
		for range 3 {
			if stopped := sleep(ctx, pause/3); stopped != nil {
				return f.tasks, stopped
			}
			if err == nil && !j.Touched().Equal(touched) {
				break
			}
		}
	}
}

// Touched is when a task last started or ended, or else when the job was submitted.
func (j *Job) Touched() (when time.Time) {
	if info, err := os.Stat(j.dir); err == nil {
		when = info.ModTime()
	}
	return when
}

// Glance tells how the tasks of some jobs stand now, with one question to the controller. It waits for no late file.
// If the controller is silent, it goes by what the tasks have recorded.
func (c Cluster) Glance(ctx context.Context, jobs ...*Job) (all [][]Status, err error) {
	rows, err := c.queue(ctx, time.Now())
	if err != nil && !unanswered(err) {
		return nil, err
	}
	for _, job := range jobs {
		f := job.follower(0)
		f.update(ctx, rows, err == nil)
		all = append(all, f.tasks)
	}
	return all, nil
}

func (j *Job) follower(patience time.Duration) *follower {
	return &follower{Job: j, tasks: make([]Status, j.Tasks), unlisted: make([]time.Time, j.Tasks), patience: patience}
}

type follower struct {
	*Job
	tasks []Status
	ended int
	// unlisted is when each task was first found to be neither queued nor running.
	unlisted []time.Time
	// patience is how long the record of such a task is waited for.
	patience time.Duration
}

// update brings the unfinished tasks up to date, and returns those that changed.
func (f *follower) update(ctx context.Context, queue listing, answered bool) (news []Status) {
	files, listed := f.files(), f.lookIn(queue)
	var accounted lookup
	for task, before := range f.tasks {
		if before.State.Ended() {
			continue
		}
		now := f.recorded(task, files)
		row := listed(now)
		if row.State == "" && answered && now.State != Completed {
			if accounted == nil {
				accounted = f.lookIn(f.cluster.accounts(ctx, f.ID()))
			}
			if row = accounted(now); !row.State.Ended() { // the controller knows best what is still going
				row = Status{}
			}
		}
		now.JobID, now.Node = cmp.Or(now.JobID, row.JobID, before.JobID), cmp.Or(now.Node, row.Node)
		if now.JobID == "" {
			now.JobID = f.taskID(task)
		}
		switch {
		case !answered && (f.patience > 0 || !now.State.Ended()):
			now.State, now.Reason, now.Ended = unfinished(now), NoAnswer, time.Time{}
		case row.Reason == completing && now.State.Ended() && f.overdue(task): // a node can hang there for days
			now = f.verdict(now, "")
		case row.Reason == completing:
			now.State, now.Ended = unfinished(now), time.Time{}
		case row.State != "" && !row.State.Ended():
			now.State, now.Reason, now.Ended = row.State, row.Reason, time.Time{}
			f.unlisted[task] = time.Time{}
		default:
			now = f.verdict(now, row.State)
		}
		if now != before {
			f.tasks[task], news = now, append(news, now)
		}
		if now.State.Ended() {
			f.ended++
		}
	}
	return news
}

// overdue reports whether all that is still missing about a task that has left has been waited for long enough.
func (f *follower) overdue(task int) bool {
	if f.unlisted[task].IsZero() {
		f.unlisted[task] = time.Now()
	}
	return time.Since(f.unlisted[task]) >= f.patience
}

func unfinished(recorded Status) State {
	if recorded.Started.IsZero() {
		return Pending
	}
	return Running
}

// verdict joins what a task that has left the queue recorded with what Slurm says of it, if anything.
func (f *follower) verdict(task Status, said State) Status {
	if said == "" || said == Failed || said == Cancelled { // the log may know a more exact cause
		log, _ := os.ReadFile(f.path("slurm-" + task.JobID + ".log"))
		if logged := stateInLog(string(log)); logged != "" && (said == "" || logged != Cancelled) {
			said = logged
		}
	}
	switch {
	case said != "" && said != Completed && said != Failed:
		task.State = said
	case task.State.Ended():
	case !f.overdue(task.Task):
		task.State = unfinished(task)
	default:
		task.State = cmp.Or(said, Vanished)
	}
	if task.State.Ended() && task.Ended.IsZero() {
		task.Ended = time.Now()
	}
	return task
}

// lookup finds Slurm's row for a task, given what the task has recorded. The row's State is empty if there is none.
type lookup func(recorded Status) Status

func (j *Job) lookIn(rows listing) lookup {
	tasks, rests := map[int]Status{}, map[int]Status{}
	for part := range j.parts() {
		for _, row := range rows[j.partName(part)] {
			task := row.Task + part*j.PartSize
			if j.PartSize > 1 && !strings.Contains(row.JobID, "_") { // all that were cancelled before they started, in one row
				rests[part] = Status{State: row.State}
			} else if other, twice := tasks[task]; !twice || other.State.Ended() { // of two copies, the one still going counts
				tasks[task] = row
			}
		}
	}
	return func(recorded Status) Status {
		if row, listed := tasks[recorded.Task]; listed || !recorded.Started.IsZero() {
			return row
		}
		return rests[recorded.Task/j.PartSize]
	}
}

func (j *Job) taskID(task int) string {
	id := j.id(task / j.PartSize)
	if j.PartSize > 1 && id != "" {
		id += "_" + strconv.Itoa(task%j.PartSize)
	}
	return id
}

// files lists the job's folder. One listing is cheaper than a look for each task, and NFS answers it afresh.
func (j *Job) files() map[string]bool {
	entries, _ := os.ReadDir(j.dir)
	names := make(map[string]bool, len(entries))
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	return names
}

// recorded is what job.sh has written of a task. Its State is empty until the command has exited.
func (j *Job) recorded(task int, files map[string]bool) Status {
	status := Status{Task: task}
	var seconds int64
	scan := func(suffix, format string, into ...any) bool {
		name := strconv.Itoa(task) + suffix
		if !files[name] {
			return false
		}
		line, _ := os.ReadFile(j.path(name))
		_, err := fmt.Sscanf(string(line), format, into...)
		return err == nil
	}
	if scan(".started", "%s %d %s\n", &status.JobID, &seconds, &status.Node) {
		status.Started = time.Unix(seconds, 0)
	}
	if scan(".ended", "%d %d\n", &status.ExitCode, &seconds) {
		if status.State, status.Ended = Failed, time.Unix(seconds, 0); status.ExitCode == 0 {
			status.State = Completed
		}
	}
	return status
}
