package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"omicos/internal/atomicfile"
	"omicos/notebook/params"
	"omicos/notebook/run"
	"omicos/pipeline/slurm"
)

// keptFor is how long after its last change the folder of an ended batch is removed.
const keptFor = 14 * 24 * time.Hour

// Request describes a batch.
type Request struct {
	// Samples are prepared. A single run is one sample without parameters, and any that is Skipped gets no task.
	Samples        []*run.Sample
	Sheet, Summary string
	ParameterFiles []string
	// Command gives the arguments with which omicos runs a Task of the batch in dir.
	Command    func(dir string) []string
	MaxRunning int
	Resources  slurm.Resources
	Waiting    func(error)
}

// Submit checks the outputs and submits one job. If it fails, or ctx ends, no job is left.
func Submit(ctx context.Context, cluster slurm.Cluster, request Request) (*Batch, error) {
	b := &Batch{Record: Record{Version: recordVersion, Submitted: time.Now(), Sheet: request.Sheet, Summary: request.Summary}}
	self, err := os.Executable()
	if err == nil {
		b.WorkDir, err = os.Getwd()
	}
	if err == nil {
		err = b.describe(request.Samples)
	}
	if err == nil {
		err = b.makeWay(ctx, cluster)
	}
	if err != nil {
		return nil, err
	}
	copied := slices.Concat([]string{request.Sheet}, request.ParameterFiles)
	if !request.Samples[0].Plan.InPlace { // or the result would replace edits made during the wait
		copied = append(copied, b.Input)
	}
	if err = b.write(copied); err == nil {
		b.Job, err = cluster.Submit(ctx, slurm.Request{
			Dir: b.dir, Name: filepath.Base(b.Input), WorkDir: b.WorkDir, Command: append([]string{self}, request.Command(b.dir)...),
			Tasks: len(b.Tasks), MaxRunning: request.MaxRunning, Resources: request.Resources, Waiting: request.Waiting,
		})
	}
	if err != nil {
		if job, _ := cluster.Open(b.dir); job != nil && ctx.Err() != nil {
			briefly, cancel := context.WithTimeout(context.Background(), 5*time.Second)
			defer cancel()
			_ = job.Cancel(briefly)
		}
		_ = os.RemoveAll(b.dir) // a job that got through all the same cannot start without it
		return nil, err
	}
	return b, nil
}

func (b *Batch) describe(samples []*run.Sample) error {
	b.Input, b.AllowErrors = samples[0].Plan.Input, samples[0].Plan.AllowErrors
	for _, entry := range samples[0].Parameters {
		b.Columns = append(b.Columns, entry.Name)
	}
	for i, sample := range samples {
		row := Row{Output: sample.Plan.Output}
		for _, entry := range sample.Parameters {
			row.Values = append(row.Values, params.Text(entry.Value))
		}
		if b.Rows = append(b.Rows, row); sample.Status == run.Skipped {
			continue
		}
		b.Tasks = append(b.Tasks, i)
		if err := sample.Plan.MakeWay(); err != nil {
			return err
		}
	}
	return nil
}

// makeWay refuses an output that an earlier job is still to write, and removes old batches.
func (b *Batch) makeWay(ctx context.Context, cluster slurm.Cluster) error {
	outputs := map[string]bool{}
	for _, at := range b.Tasks {
		outputs[b.Path(b.Rows[at].Output)] = true
	}
	old := func(other *Batch) bool { return time.Since(other.Job.Touched()) > keptFor }
	others := slices.DeleteFunc(List(cluster), func(other *Batch) bool {
		return !old(other) && !slices.ContainsFunc(other.Rows, func(row Row) bool { return outputs[other.Path(row.Output)] })
	})
	standings, err := Glance(ctx, cluster, others)
	if err != nil {
		return err
	}
	for i, other := range others {
		going := slices.DeleteFunc(standings[i], func(task slurm.Status) bool { return task.State.Ended() })
		for _, task := range going {
			if output, id := other.Rows[other.Tasks[task.Task]].Output, other.Job.ID(); outputs[other.Path(output)] {
				return fmt.Errorf("job %s is still to write %s; follow it with omicos jobs %s, or end it with scancel %s", task.JobID, output, id, id)
			}
		}
		if len(going) == 0 && old(other) {
			_ = os.RemoveAll(other.dir)
		}
	}
	return nil
}

// Glance tells how the tasks of each batch stand now.
func Glance(ctx context.Context, cluster slurm.Cluster, batches []*Batch) ([][]slurm.Status, error) {
	var jobs []*slurm.Job
	for _, b := range batches {
		jobs = append(jobs, b.Job)
	}
	if jobs == nil {
		return nil, nil
	}
	return cluster.Glance(ctx, jobs...)
}

func (b *Batch) write(copied []string) (err error) {
	if err := os.MkdirAll(home(), 0o700); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp(home(), b.Submitted.Format("2006-01-02-")); err != nil {
		return err
	}
	b.Copies = map[string]string{}
	for i, path := range copied {
		if path == "" {
			continue
		}
		if atomicfile.IsStream(path) {
			return fmt.Errorf("%s is a pipe, which a job cannot read; save it as a file", path)
		}
		b.Copies[path] = filepath.Join(b.dir, fmt.Sprint("copy-", i, filepath.Ext(path)))
		data, err := os.ReadFile(path)
		if err = errors.Join(err, os.WriteFile(b.Copies[path], data, 0o600)); err != nil {
			return err
		}
	}
	data, _ := json.Marshal(b.Record)
	return atomicfile.WriteBytes(filepath.Join(b.dir, recordFile), data, 0o600)
}
