package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"omicos/host"
	"omicos/internal/reach"
	"omicos/pipeline/slurm"
)

func newServe(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "serve", Short: "Keep the project's host here, or in a Slurm job",
		Long: "Start the project's host, with its kernels, and keep it until omicos stop. With --slurm it runs in a\n" +
			"job, out of reach of what ends long processes on a login node, and this returns once it is up.\n" +
			"Without, it runs here in the foreground, as in a batch script of your own.\n\n" +
			"Then use omicos tui and every other command as usual, from any login node.",
		Example: "  omicos serve --slurm --cpus 8 --memory 64G --time 8h\n  omicos tui\n  omicos stop", Args: cobra.NoArgs,
	}
	var job clusterFlags
	var shared pflag.FlagSet
	job.addTo(&shared)
	command.Flags().BoolVar(&job.wanted, "slurm", false, "submit a job that holds the host")
	for _, name := range []string{"cpus", "memory", "time", "partition", "account", "qos", "gpus", "gpu-type"} {
		command.Flags().AddFlag(shared.Lookup(name))
	}
	command.RunE = func(*cobra.Command, []string) error {
		if !job.wanted && job.resources != (slurm.Resources{}) {
			return usageErrorf("resources are for a job; add --slurm")
		}
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		ctx := untilSignal()
		up := func(node, where string) {
			say(os.Stdout, "The host of %s runs on %s%s. omicos tui reaches it, and omicos stop ends it.", w.project.Root, node, where)
		}
		if !job.wanted {
			return host.Hold(ctx, w.project, w.caller(), func() { up(reach.Here().Node, "") })
		}
		running, err := host.Submit(ctx, w.project, w.caller(), w.cluster(), job.resources, func(status slurm.Status) {
			note("job %s: %s", status.JobID, status.Words())
		})
		if errors.Is(err, context.Cause(ctx)) && err != nil {
			return withExitCode(fmt.Errorf("%w; the job is cancelled", err))
		} else if err == nil {
			up(running.Node, ", in job "+running.JobID)
		}
		return err
	}
	return command
}
