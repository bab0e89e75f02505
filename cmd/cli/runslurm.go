package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/kernel"
	"omicos/notebook/batch"
	"omicos/notebook/run"
	"omicos/pipeline/slurm"
)

// clusterFlags are the flags of omicos run --slurm.
type clusterFlags struct {
	wanted, detach bool
	resources      slurm.Resources
	// jobDir is set inside the job.
	jobDir string
}

func (c *clusterFlags) addTo(flags *pflag.FlagSet) {
	flags.BoolVar(&c.wanted, "slurm", false, "run as a Slurm job, or with --each as a job array, and follow it")
	flags.BoolVar(&c.detach, "detach", false, "with --slurm, print the job's ID and return; omicos jobs follows it")
	flags.IntVar(&c.resources.CPUs, "cpus", 0, "with --slurm, ask for `N` CPUs for each run")
	flags.StringVar(&c.resources.Memory, "memory", "", "with --slurm, ask for this `SIZE`, such as 32G")
	flags.StringVar(&c.resources.Time, "time", "", "with --slurm, ask for this `SPAN`, such as 4h or 04:00:00")
	flags.StringVar(&c.resources.Partition, "partition", "", "with --slurm, use the partition of this `NAME`")
	flags.StringVar(&c.resources.Account, "account", "", "with --slurm, charge the account of this `NAME`")
	flags.StringVar(&c.resources.QOS, "qos", "", "with --slurm, use the quality of service of this `NAME`")
	flags.IntVar(&c.resources.GPUs, "gpus", 0, "with --slurm, ask for `N` GPUs")
	flags.StringVar(&c.resources.GPUType, "gpu-type", "", "with --gpus, ask for this `TYPE`, such as a100")
	flags.StringVar(&c.jobDir, "slurm-job", "", "")
	_ = flags.MarkHidden("slurm-job")
}

func (w workspace) cluster() slurm.Cluster {
	return slurm.Cluster{Settings: w.config.Personal.Slurm, Env: kernel.Launcher{Settings: w.config.Kernels, Env: os.Environ()}.PublicEnv()}
}

// submit checks all that can be checked here, and has the job run this very command line.
func (f *runFlags) submit(app *app, arguments []string, limited bool) error {
	jobs, err := f.jobs(arguments)
	switch {
	case err != nil:
		return err
	case len(jobs) > 1 || slices.Contains(jobs[0][:], run.Stream) || slices.ContainsFunc(jobs[0][:], atomicfile.IsStream):
		return usageErrorf("--slurm takes one notebook, and files for its input and output")
	case f.keep || f.PrepareOnly || f.helpNotebook:
		return usageErrorf("--slurm cannot go with --keep, --prepare-only or --help-notebook")
	}
	if err := f.cluster.resources.Check(); err != nil {
		return usageErrorf("--%w", err)
	}
	w, err := app.workspace(".")
	if err != nil {
		return err
	}
	request := batch.Request{
		Sheet: f.sheet, Summary: f.summary, ParameterFiles: f.files, Resources: f.cluster.resources,
		Waiting: func(err error) { note("Slurm is not answering (%v); trying again", err) },
		Command: func(dir string) []string {
			return append([]string{"--slurm-job=" + dir}, os.Args[1:]...)
		},
	}
	if limited {
		request.MaxRunning = f.parallel
	}
	if request.Samples, err = f.prepareAll(app, jobs[0]); err != nil {
		return err
	}
	ctx := untilSignal()
	if !slices.ContainsFunc(request.Samples, func(sample *run.Sample) bool { return sample.Status != run.Skipped }) {
		return concludeSweep(ctx, request.Samples, f.summary)
	}
	submitted, err := batch.Submit(ctx, w.cluster(), request)
	if err != nil {
		return err
	}
	id := submitted.Job.ID()
	say(os.Stderr, "Submitted %s as job %s (%s). It goes on if this terminal is lost: pick it up with omicos jobs %s",
		submitted.Input, id, strings.TrimSuffix(human.Count(len(submitted.Tasks), "run")+", "+f.cluster.resources.Or(w.config.Personal.Slurm.Resources).String(), ", "), id)
	if f.cluster.detach {
		fmt.Println(id)
		return nil
	}
	err = followBatch(ctx, submitted)
	if stopped, ok := errors.AsType[signalError](err); ok && stopped.signal == syscall.SIGINT {
		note("cancelling job %s", id)
		return errors.Join(err, submitted.Job.Cancel(untilSignal()))
	}
	return leftRunning(ctx, err, id)
}

func leftRunning(ctx context.Context, err error, id string) error {
	if ctx.Err() != nil {
		note("job %s goes on; omicos jobs %s follows it, and scancel %s ends it", id, id, strings.ReplaceAll(id, ",", " "))
	}
	return err
}

// prepareAll prepares the one run, or every row of the sheet.
func (f *runFlags) prepareAll(app *app, job [2]string) ([]*run.Sample, error) {
	options, err := f.options(app, job[0], job[1])
	if err != nil {
		return nil, err
	}
	plan, err := run.Load(options)
	if err != nil {
		return nil, err
	}
	samples := []*run.Sample{{}}
	if f.sheet == "" {
		samples[0].Plan, err = plan.Prepare(nil)
	} else {
		samples, err = f.samples(plan)
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range samples[0].Plan.Warnings { // now, and not after hours in the queue
		note("warning: %s", warning)
	}
	for _, sample := range samples {
		if f.onlyFailures && sample.Plan.DoneAlready() {
			sample.Status = run.Skipped
		}
	}
	return samples, nil
}

// runTask is omicos run inside the job.
func (f *runFlags) runTask(app *app) error {
	ctx := untilSignal()
	task, err := batch.OpenTask(f.cluster.jobDir)
	if err != nil {
		return err
	}
	for i, path := range f.files {
		f.files[i] = task.Source(path)
	}
	options, err := f.options(app, task.Input, "")
	if err != nil {
		return err
	}
	plan, row, err := task.Load(options)
	if err != nil {
		return err
	}
	return f.runOne(ctx, plan, row)
}
