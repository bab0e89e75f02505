package batch

import (
	"cmp"
	"fmt"
	"os"
	"strconv"

	"omicos/notebook/params"
	"omicos/notebook/run"
	"omicos/pipeline/slurm"
)

// Task is the part of a batch that this process, inside its job, is to run.
type Task struct {
	Record
	row int
}

// OpenTask reads the batch in dir, and finds this process's task.
func OpenTask(dir string) (Task, error) {
	record, err := read(dir)
	if err != nil {
		return Task{}, err
	}
	number, err := strconv.Atoi(os.Getenv(slurm.TaskVariable))
	if err != nil || number < 0 || number >= len(record.Tasks) {
		return Task{}, fmt.Errorf("%s names no task of %s", slurm.TaskVariable, dir)
	}
	return Task{record, record.Tasks[number]}, nil
}

// Source is where to read a file that the command line names.
func (t Task) Source(path string) string { return cmp.Or(t.Copies[path], path) }

// Load reads the notebook as it was submitted, and returns it with the task's row of the sheet.
func (t Task) Load(options run.Options) (*run.Plan, params.Map, error) {
	options.Input, options.Output = t.Source(t.Input), run.Literal(t.Rows[t.row].Output)
	plan, err := run.Load(options)
	if err != nil {
		return nil, nil, err
	}
	if plan.Input = t.Input; t.Sheet == "" {
		return plan, nil, nil
	}
	rows, err := plan.Rows(t.Source(t.Sheet))
	if err == nil && len(rows) != len(t.Rows) {
		err = fmt.Errorf("%s changed while the job was being submitted", t.Sheet)
	}
	if err != nil {
		return nil, nil, err
	}
	return plan, rows[t.row].Parameters, nil
}
