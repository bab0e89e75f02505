package pipeline

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"omicos/execution"
	"omicos/internal/filehash"
	"omicos/internal/human"
	"omicos/internal/safepath"
	"omicos/pipeline/segment"
	"omicos/pipeline/slurm"
)

// takeIn records what a task has written to its events since the last time. said is the file with what its job printed.
func (t *task) takeIn(cluster slurm.Cluster, path, said string) error {
	for more := t.held == nil; more; {
		events, next, err := segment.ReadLines[segment.Event](path, t.offset)
		if err != nil {
			return err
		}
		t.offset, more = next, len(events) > 0
		for _, event := range events {
			if attempt := t.attempts[event.ExecutionID]; attempt == nil || attempt.State.Active() {
				if t.awaitFiles(cluster, &event); t.closing.Err() != nil {
					return errHostStopped
				}
			}
			if event.State != execution.Running && event.State != execution.Succeeded {
				t.held = &event
			} else if err := t.Report(event); err != nil {
				return err
			}
		}
	}
	if !t.status.State.Ended() {
		return nil
	}
	if t.since.IsZero() {
		t.since = time.Now()
	}
	switch state := t.status.State; {
	case t.unfinished() < 0:
		t.over = true
		return nil
	case t.held == nil && (state == slurm.Completed || t.status.ExitCode == FailedStepExit) && time.Since(t.since) < cluster.FileWait():
		return nil // its last events have yet to show here
	case t.held != nil && (state == slurm.Completed || state == slurm.Failed):
		return t.abandon(t.held.State, t.held.Error)
	}
	state, reason := execution.Interrupted, "its job "+t.status.JobID+" "+t.status.Words()
	switch t.status.State {
	case slurm.Cancelled:
		if t.ctx.Err() != nil {
			state, reason = execution.Canceled, context.Cause(t.ctx).Error()
		}
	case slurm.TimedOut, slurm.OutOfMemory, slurm.Failed:
		state = execution.Failed
	}
	if text, _ := os.ReadFile(said); t.held == nil && t.status.State == slurm.Failed && len(text) > 0 {
		reason = human.Last(strings.TrimSpace(string(text)), maxTail) + "; " + reason
	}
	return t.abandon(state, reason)
}

// FailedStepExit is the exit code of a job whose events say why it failed.
const FailedStepExit = 3

// unfinished is the place of the first task that has not succeeded, or -1.
func (t *task) unfinished() int {
	return slices.IndexFunc(t.Tasks, func(task segment.Task) bool {
		attempt := t.attempts[task.ExecutionID]
		return attempt == nil || attempt.State != Succeeded
	})
}

// abandon ends the task that was under way.
func (t *task) abandon(state execution.State, reason string) error {
	t.over = true
	at := t.unfinished()
	if at < 0 {
		return nil
	}
	event := *cmp.Or(t.held, &segment.Event{ExecutionID: t.Tasks[at].ExecutionID, At: time.Now().UTC()})
	event.State, event.Error, event.Trail = state, reason, nil
	return t.Report(event)
}

// awaitFiles waits for a task's log and, after a unit's last, until all that it wrote is here as the job saw it.
// Otherwise it turns the event into a failure.
func (t *task) awaitFiles(cluster slurm.Cluster, event *segment.Event) {
	var paths []string
	if event.Logged {
		paths = append(paths, segment.LogPath(t.folder, event.ExecutionID))
	}
	if event.Trail != nil {
		for _, file := range event.Trail.Files {
			if _, inside := safepath.Within(t.host.Project.Root, string(file.Path)); inside && file.Wrote && file.Want.Inode != 0 {
				paths = append(paths, string(file.Path))
			}
		}
	}
	deadline := time.Now().Add(cluster.FileWait())
	cluster.AwaitFiles(t.closing, paths...)
	for _, pin := range slices.Concat(event.Inputs, event.Left) {
		if stamp, _ := filehash.StampOf(t.path(pin.Path)); stamp == pin.Stamp {
			t.hashes.Add(t.path(pin.Path), pin.Entry) // which spares the login node from reading it
		}
	}
	for event.Trail != nil && t.closing.Err() == nil {
		late := t.changed(t.closing, plainPins(event.Left)...)
		if late == "" {
			return
		} else if time.Now().After(deadline) {
			event.State, event.Trail = execution.Failed, nil
			event.Error = "its job succeeded, but here " + late + "; check that the nodes share this folder, or raise file_wait_seconds under [slurm]"
			return
		}
		time.Sleep(readEvery)
	}
}
