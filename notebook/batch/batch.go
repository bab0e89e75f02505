// Package batch runs a notebook, or a sweep of it, as a Slurm job. It needs no host: each
// batch is a folder in the user's state, which the job reads and any later process can follow.
package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/config"
	"omicos/notebook"
	"omicos/notebook/params"
	"omicos/notebook/run"
	"omicos/pipeline/slurm"
)

const (
	recordVersion = 1
	recordFile    = "batch.json"
)

// Batch is one submission.
type Batch struct {
	Record
	Job *slurm.Job
	dir string
}

// Record is what was submitted. Relative paths start from WorkDir.
type Record struct {
	Version   int       `json:"version"`
	Submitted time.Time `json:"submitted"`
	WorkDir   string    `json:"workDir"`
	Input     string    `json:"input"`
	// Copies hold the notebook, the sheet and the parameter files as they were, so that edits during the wait change nothing.
	Copies  map[string]string `json:"copies"`
	Sheet   string            `json:"sheet,omitempty"`
	Summary string            `json:"summary,omitempty"`
	Columns []string          `json:"columns,omitempty"`
	Rows    []Row             `json:"rows"`
	// Tasks are the positions of the rows that run, in the order of the job's tasks.
	Tasks []int `json:"tasks"`
	// AllowErrors means that a task may succeed although cells have failed.
	AllowErrors bool `json:"allowErrors,omitempty"`
}

// Row is one run of the notebook.
type Row struct {
	Output string   `json:"output"`
	Values []string `json:"values,omitempty"`
}

func home() string { return filepath.Join(config.UserState(), "jobs") }

func read(dir string) (record Record, err error) {
	data, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err == nil && (json.Unmarshal(data, &record) != nil || record.Version != recordVersion) {
		err = fmt.Errorf("%s is damaged, or from a newer omicos", filepath.Join(dir, recordFile))
	}
	return record, err
}

// List returns the user's batches, the newest first.
func List(cluster slurm.Cluster) (batches []*Batch) {
	entries, _ := os.ReadDir(home())
	for _, entry := range entries {
		b := &Batch{dir: filepath.Join(home(), entry.Name())}
		var err error
		if b.Record, err = read(b.dir); err != nil {
			continue
		}
		if b.Job, err = cluster.Open(b.dir); err == nil {
			batches = append(batches, b)
		}
	}
	slices.SortFunc(batches, func(a, b *Batch) int { return b.Submitted.Compare(a.Submitted) })
	return batches
}

// Find returns the newest batch with a job of this ID.
func Find(cluster slurm.Cluster, id string) (*Batch, error) {
	id, _, _ = strings.Cut(id, "_")
	for _, b := range List(cluster) {
		if b.Job.ID() == id || slices.Contains(strings.Split(b.Job.ID(), ","), id) {
			return b, nil
		}
	}
	return nil, fmt.Errorf("omicos run submitted no job %s; omicos jobs lists those that it did", id)
}

// Path makes one of the record's paths absolute.
func (r Record) Path(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.WorkDir, path)
}

// Samples are the rows of a sweep, as its tasks have left them.
func (b *Batch) Samples(tasks []slurm.Status) (samples []*run.Sample) {
	for _, row := range b.Rows {
		sample := &run.Sample{Status: run.Skipped, Plan: &run.Plan{Options: run.Options{Output: row.Output}}}
		for i, value := range row.Values {
			sample.Parameters = append(sample.Parameters, params.Entry{Name: b.Columns[i], Value: value})
		}
		samples = append(samples, sample)
	}
	for _, task := range tasks {
		sample := samples[b.Tasks[task.Task]]
		sample.End(b.Problem(task), b.allowedIn(sample.Plan.Output))
		if !task.Started.IsZero() {
			sample.Took = max(task.Ended.Sub(task.Started), 0)
		}
	}
	return samples
}

// allowedIn is the failure that a run went past, which only its output records.
func (b *Batch) allowedIn(output string) error {
	if !b.AllowErrors {
		return nil
	}
	if content, err := notebook.Read(b.Path(output)); err == nil && run.RecordOf(content).Reason != "" {
		return errors.New(run.RecordOf(content).Reason)
	}
	return nil
}

// Problem says why a task that has ended did not succeed, in the notebook's words if the fault was its own.
func (b *Batch) Problem(task slurm.Status) error {
	if task.State == slurm.Completed {
		return nil
	}
	if task.State == slurm.Failed {
		log, _ := os.ReadFile(b.Job.Log(task.Task))
		if at := bytes.LastIndex(append([]byte("\n"), log...), []byte("\nomicos: ")); at >= 0 && task.ExitCode != 0 {
			return errors.New(strings.TrimSpace(strings.TrimPrefix(string(log[at:]), "omicos: ")))
		}
	}
	return fmt.Errorf("job %s %s", task.JobID, task.Words())
}
