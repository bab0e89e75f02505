package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"omicos/notebook/batch"
	"omicos/pipeline/slurm"
)

func newJobs(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "jobs [ID]", Short: "List the Slurm jobs of omicos run, or follow one again",
		Long: "List what omicos run --slurm has submitted, from any folder and any login node. With an ID, follow\n" +
			"that job to its end and exit as its notebook did. Ctrl+C only stops following; scancel ends a job.",
		Example: "  omicos jobs\n  omicos jobs 4711", Args: cobra.MaximumNArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		if len(arguments) == 0 {
			return listJobs(w.cluster(), *asJSON)
		}
		if *asJSON {
			return usageErrorf("--json goes with the list, which has every task's state")
		}
		found, err := batch.Find(w.cluster(), arguments[0])
		if err != nil {
			return err
		}
		ctx := untilSignal()
		return withExitCode(leftRunning(ctx, followBatch(ctx, found), found.Job.ID()))
	}
	return command
}

func listJobs(cluster slurm.Cluster, asJSON bool) error {
	type listed struct {
		ID        string         `json:"id"`
		Notebook  string         `json:"notebook"`
		Submitted time.Time      `json:"submitted"`
		Tasks     []slurm.Status `json:"tasks"`
	}
	batches, jobs := batch.List(cluster), []listed{}
	standings, err := batch.Glance(context.Background(), cluster, batches)
	if err != nil {
		return err
	}
	for i, b := range batches {
		jobs = append(jobs, listed{b.Job.ID(), b.Path(b.Input), b.Submitted, standings[i]})
	}
	if asJSON {
		return printJSON(jobs)
	}
	if len(jobs) == 0 {
		note("there are no jobs; omicos run NOTEBOOK --slurm submits one")
		return nil
	}
	table := newTable()
	say(table, "JOB\tSUBMITTED\tNOTEBOOK\tSTATE")
	for _, job := range jobs {
		say(table, "%s\t%s\t%s\t%s", job.ID, job.Submitted.Local().Format("2006-01-02 15:04"), job.Notebook, slurm.Summary(job.Tasks))
	}
	return table.Flush()
}

// followBatch shows a job until it ends: a single run's own log, or a line for each sample.
func followBatch(ctx context.Context, b *batch.Batch) error {
	if b.Sheet == "" {
		return followSingle(ctx, b)
	}
	ended, said := 0, map[string]bool{}
	tasks, err := b.Job.Follow(ctx, func(changed []slurm.Status) {
		for _, task := range changed {
			if task.State.Ended() {
				ended++
				say(os.Stderr, "[%*d/%d] %-9s %s", len(fmt.Sprint(len(b.Tasks))), ended, len(b.Tasks), task.State, b.Rows[b.Tasks[task.Task]].Output)
			} else if task.Reason != "" && task.Reason != "None" && !said[task.Words()] {
				said[task.Words()] = true
				say(os.Stderr, "Job %s: %s", task.JobID, task.Words())
			}
		}
	})
	if err != nil {
		return err
	}
	if err = concludeSweep(ctx, b.Samples(tasks), b.Path(b.Summary)); err != nil {
		note("each run's log is beside %s", b.Job.Log(0))
	}
	return err
}

func followSingle(ctx context.Context, b *batch.Batch) error {
	stop := b.Job.Tail(0, func(line string) { say(os.Stderr, "%s", line) })
	tasks, err := b.Job.Follow(ctx, func(changed []slurm.Status) {
		if task := changed[0]; !task.State.Ended() {
			say(os.Stderr, "Job %s: %s", task.JobID, task.Words())
		}
	})
	if stop(); err != nil || tasks[0].State == slurm.Completed {
		return err
	}
	code := exitFailure
	switch tasks[0].State {
	case slurm.Failed:
		code = cmp.Or(tasks[0].ExitCode, code)
	case slurm.OutOfMemory:
		code = exitKernelDied
	case slurm.Cancelled, slurm.TimedOut, slurm.Preempted: // whether the signal reached omicos or its kernel first
		code = 128 + int(syscall.SIGTERM)
	}
	return exitError{code, fmt.Errorf("job %s %s", tasks[0].JobID, tasks[0].Words())}
}
