package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"omicos/kernel"
	"omicos/notebook/document"
	"omicos/notebook/params"
	"omicos/notebook/run"
)

func newRun(app *app) *cobra.Command {
	flags := &runFlags{}
	command := &cobra.Command{
		Use: "run IN.ipynb [OUT.ipynb]", Short: "Run a notebook from top to bottom, without a screen",
		Long: "Run a notebook in its own folder, and save it with its outputs as it goes. With no OUT it writes\n" +
			"IN.out.ipynb; - is standard input or output. Paths may hold {parameter} fields.\n" +
			"It takes the flags of papermill and of jupyter execute. This is not a sandbox.\n\n" +
			"Exit 0 on success, 1 if a cell fails or times out, 2 for bad usage, 138 if the kernel dies.",
		Example: "  omicos run qc.ipynb\n  omicos run qc.ipynb 'results/qc-{sample}.ipynb' -p sample 007 -p min_genes 200\n" +
			"  omicos run qc.ipynb --inplace --timeout 3600\n  omicos run qc.ipynb 'results/{sample}.ipynb' --each samples.csv -j 8\n" +
			"  omicos run qc.ipynb --each samples.csv --slurm --cpus 4 --memory 32G --time 2h",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, arguments []string) error {
			switch {
			case flags.cluster.jobDir != "":
				return withExitCode(flags.runTask(app))
			case flags.cluster.wanted:
				return withExitCode(flags.submit(app, arguments, command.Flags().Changed("jobs")))
			case flags.cluster != clusterFlags{}:
				return usageErrorf("--cpus, --memory, --time and the other requests for a job go with --slurm")
			}
			return flags.run(app, arguments)
		},
	}
	flags.addTo(command.Flags())
	flags.cluster.addTo(command.Flags())
	return command
}

// newPapermill is `omicos run` as it behaves through a link named papermill.
func newPapermill() *cobra.Command {
	app, flags := &app{}, &runFlags{Options: run.Options{Papermill: true}}
	command := &cobra.Command{
		Use: "papermill NOTEBOOK_PATH [OUTPUT_PATH]", Short: "omicos, standing in for papermill",
		Long: "This is omicos, standing in for papermill: it runs a notebook in the current folder with\n" +
			"parameters, and writes it to OUTPUT_PATH, or to standard output if that is not a terminal.",
		Example: "  papermill qc.ipynb out/qc.ipynb -p min_genes 200", Args: cobra.RangeArgs(1, 2),
		RunE: func(_ *cobra.Command, arguments []string) error { return flags.run(app, arguments) },
	}
	app.addFlags(command.Flags())
	flags.addTo(command.Flags())
	return command
}

// signalError is why a run was stopped from outside.
type signalError struct{ signal syscall.Signal }

func (e signalError) Error() string { return "the run was stopped by " + unix.SignalName(e.signal) }

// untilSignal returns a context that ends when the user or a scheduler asks the program to stop.
func untilSignal() context.Context {
	ctx, stop := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, wanted := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGXCPU} {
		if wanted != syscall.SIGHUP || !signal.Ignored(wanted) { // as under nohup
			signal.Notify(signals, wanted)
		}
	}
	// A log that nobody reads any more is no reason to lose the run.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() { stop(signalError{(<-signals).(syscall.Signal)}) }()
	return ctx
}

func (f *runFlags) run(app *app, arguments []string) error {
	jobs, err := f.jobs(arguments)
	if err != nil {
		return err
	}
	ctx := untilSignal()
	for _, job := range jobs {
		options, err := f.options(app, job[0], job[1])
		if err != nil {
			return err
		}
		plan, err := run.Load(options)
		switch {
		case err != nil:
		case f.helpNotebook:
			err = printDeclared(plan)
		case f.sheet != "":
			err = f.sweep(ctx, plan)
		default:
			err = f.runOne(ctx, plan, nil)
		}
		if err != nil {
			return withExitCode(err)
		}
	}
	return nil
}

// jobs pairs each input with its output. With --inplace or --output, every argument is an input.
func (f *runFlags) jobs(arguments []string) (jobs [][2]string, err error) {
	switch several := f.InPlace || f.outputName != ""; {
	case f.InPlace && (f.outputName != "" || f.sheet != "" || arguments[0] == run.Stream):
		return nil, usageErrorf("--inplace cannot go with --output, --each or standard input")
	case !several && len(arguments) > 2:
		return nil, usageErrorf("give one notebook and at most one output; for several notebooks add --inplace or --output")
	case !several && len(arguments) == 2:
		return [][2]string{{arguments[0], arguments[1]}}, nil
	case !several && f.Papermill && !f.helpNotebook && isTerminal(os.Stdout):
		return nil, usageErrorf("missing argument OUTPUT_PATH")
	case !several && f.Papermill:
		return [][2]string{{arguments[0], run.Stream}}, nil
	case len(arguments) > 1 && f.outputName != "" && !strings.Contains(f.outputName, "{notebook_name}"):
		return nil, usageErrorf("with several notebooks, --output must hold {notebook_name}")
	}
	for _, input := range arguments {
		output := strings.ReplaceAll(f.outputName, "{notebook_name}", strings.TrimSuffix(filepath.Base(input), filepath.Ext(input)))
		if output != "" && !strings.HasSuffix(output, ".ipynb") {
			output += ".ipynb"
		}
		if output != "" && !filepath.IsAbs(output) {
			output = filepath.Join(filepath.Dir(input), output)
		}
		jobs = append(jobs, [2]string{input, output})
	}
	return jobs, nil
}

func (f *runFlags) runOne(ctx context.Context, loaded *run.Plan, row params.Map) error {
	plan, err := loaded.Prepare(row)
	if err != nil {
		return err
	}
	progress, err := f.newProgress(plan.Output == run.Stream)
	if err != nil {
		return err
	}
	plan.Reporter = progress
	err = plan.Run(ctx)
	return errors.Join(err, progress.finish(plan, err))
}

// keep hands a failed run's kernel to the project's host.
func (w workspace) keep(remains run.Remains) error {
	path, err := filepath.Abs(remains.Output)
	if err != nil {
		return err
	}
	client, err := w.connect()
	if err == nil {
		defer client.Close()
		socket, _ := w.project.Socket() // connecting has checked its folder
		err = document.HandOver(context.Background(), client, remains.Kernel, filepath.Dir(socket),
			document.AdoptInput{Path: path, Dir: remains.Dir, Generation: remains.Generation, Receipts: remains.Receipts})
	}
	if err != nil {
		return fmt.Errorf("the kernel could not be kept: %w", err)
	}
	return fmt.Errorf("its kernel is kept, with its variables: open it with omicos tui %s, and end it with omicos stop", remains.Output)
}

func withExitCode(err error) error {
	if stopped, ok := errors.AsType[signalError](err); ok {
		return exitError{128 + int(stopped.signal), err}
	}
	if _, died := errors.AsType[*kernel.Death](err); died {
		return exitError{exitKernelDied, err}
	}
	return err
}

func printDeclared(plan *run.Plan) error {
	if !plan.HasParametersCell() {
		return fmt.Errorf("%s has no cell tagged 'parameters'", plan.Input)
	}
	table := newTable()
	say(table, "Parameters inferred for notebook '%s':", plan.Input)
	for _, d := range plan.Declared {
		if d.Type == "" {
			d.Type = "Unknown type"
		}
		say(table, "  %s: %s (default %s)\t%s", d.Name, d.Type, strings.ReplaceAll(d.Default, "\n", `\n`), d.Help)
	}
	return table.Flush()
}
