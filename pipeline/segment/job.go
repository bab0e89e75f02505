package segment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"omicos/execution"
	"omicos/internal/atomicfile"
	"omicos/internal/filehash"
	"omicos/internal/jsonx"
	"omicos/internal/project"
	"omicos/kernel"
)

const (
	jobFormat = 1
	jobFile   = "units.json"
	// copiesWait is how long a job stays, after its last step, for the copies of figures.
	copiesWait = 2 * time.Minute
)

// Job is all that a compute node needs to run any one of some units, with no host.
// The kernel's variables are never stored: they are the job's own.
type Job struct {
	Format       int             `json:"format"`
	Root         string          `json:"root"`
	Language     kernel.Language `json:"language"`
	Command      []string        `json:"command"`
	StartTimeout int64           `json:"startTimeoutNanoseconds,omitzero"`
	Observe      bool            `json:"observe"`
	// Code is that of each task, which is the same in all units.
	Code  []string `json:"code"`
	Units []Unit   `json:"units"`
}

// WriteJob leaves in folder what RunJob needs.
func WriteJob(folder string, spec kernel.Spec, units []Unit) error {
	job := Job{jobFormat, spec.Dir, spec.Language, spec.Command, int64(spec.StartTimeout), spec.Observe, nil, units}
	for _, task := range units[0].Tasks {
		job.Code = append(job.Code, task.Code)
	}
	return atomicfile.WriteBytes(filepath.Join(folder, jobFile), jsonx.Raw(job), 0o600)
}

// ReadJob returns what WriteJob left.
func ReadJob(folder string) (job Job, err error) {
	data, err := os.ReadFile(filepath.Join(folder, jobFile))
	if err == nil {
		err = jsonx.Unmarshal(data, &job)
	}
	if err == nil && job.Format != jobFormat {
		return Job{}, fmt.Errorf("the job in %s has format %d, which this omicos does not know", folder, job.Format)
	}
	for _, unit := range job.Units {
		if len(unit.Tasks) != len(job.Code) {
			return Job{}, fmt.Errorf("the job in %s is damaged", folder)
		}
		for i := range unit.Tasks {
			unit.Tasks[i].Code = job.Code[i]
		}
	}
	return job, err
}

// EventsPath is the file that has a line for each Event of one unit of a job.
func EventsPath(folder string, unit int) string {
	return filepath.Join(folder, strconv.Itoa(unit)+".events")
}

// RunJob runs one unit of the job in folder, and leaves its events and logs there. It never runs one twice.
func RunJob(ctx context.Context, folder string, unit int) error {
	job, err := ReadJob(folder)
	if err != nil {
		return err
	} else if unit < 0 || unit >= len(job.Units) {
		return fmt.Errorf("the job in %s has no task %d", folder, unit)
	}
	events, err := os.OpenFile(EventsPath(folder, unit), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	copier := &execution.Copier{Project: project.Project{Root: job.Root}}
	defer copier.Close(copiesWait)
	runner := &Runner{Folder: folder, Copier: copier, Hashes: &filehash.Cache{}, Spec: kernel.Spec{
		Language: job.Language, Command: job.Command, Dir: job.Root, Env: os.Environ(), StartTimeout: time.Duration(job.StartTimeout), Observe: job.Observe,
	}}
	defer runner.Close()
	return errors.Join(runner.Run(ctx, job.Units[unit], eventFile{events}), events.Close())
}

type eventFile struct{ file *os.File }

func (eventFile) Admit(Task) error { return nil }

func (e eventFile) Report(event Event) error {
	_, err := e.file.Write(append(jsonx.Raw(event), '\n'))
	return errors.Join(err, e.file.Sync())
}
