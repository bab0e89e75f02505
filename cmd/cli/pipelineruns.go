package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/internal/rpc"
	"omicos/pipeline"
)

func newPipelineList(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "list", Short: "List runs", Long: "List runs, newest first and 50 at a time.",
		Example: "  omicos pipeline list\n  omicos pipeline list --state failed --query qc", Args: cobra.NoArgs,
	}
	var in pipeline.ListInput
	asJSON := addJSONFlag(command)
	command.Flags().StringVar((*string)(&in.State), "state", "", "only preparing, running, waiting, cancelling, succeeded, failed, canceled or interrupted")
	command.Flags().StringVarP(&in.Query, "query", "q", "", "only those with this `TEXT` in their title, file or ID")
	command.Flags().StringVar(&in.Before, "before", "", "continue from this `CURSOR`, which the page before gave")
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil || !w.used() {
			return printResult(*asJSON, printRuns)(pipeline.List[pipeline.RunSummary]{}, err)
		}
		return w.withHost(func(client *rpc.Client) error {
			return printResult(*asJSON, printRuns)(pipeline.OpRuns.Call(context.Background(), client, in))
		})
	}
	return command
}

func printRuns(page pipeline.List[pipeline.RunSummary]) error {
	table := newTable()
	if len(page.Items) == 0 {
		say(table, "No runs found.")
	} else {
		say(table, "ID\tWHEN\tSTATE\tSTEPS\tPIPELINE\tFILE")
	}
	for _, r := range page.Items {
		say(table, "%.8s\t%s\t%s\t%d/%d\t%s\t%s", r.ID, r.CreatedAt.Local().Format("Jan 02 15:04"), r.State, r.NextStep, r.Steps,
			human.Headline(r.Title, 32), human.Headline(r.Source, 40))
	}
	if page.Next != "" {
		say(table, "\nThere are %d. For older ones, add --before %s", page.Total, page.Next)
	}
	return table.Flush()
}

func newPipelineShow(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "show [RUN]", Short: "Show how a run and its steps stand",
		Long: "Show a run's steps with their time, memory and receipts, its failed samples and its checkpoints.\n" +
			"omicos history RECEIPT shows a step's code, environment and figures.",
		Example: "  omicos pipeline show\n  omicos pipeline show qc.toml --json", Args: cobra.MaximumNArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		return app.withRun(arguments, func(client *rpc.Client, run pipeline.RunView) error {
			return printResult(*asJSON, func(run pipeline.RunView) error { return printRun(client, run) })(run, nil)
		})
	}
	return command
}

func printRun(client *rpc.Client, run pipeline.RunView) error {
	say(os.Stdout, "Run       %s\nPipeline  %s\nStarted   %s, by %s\nState     %s\n", run.ID, strings.TrimSuffix(run.Title+", "+run.Source, ", "),
		run.CreatedAt.Local().Format(timeLayout), run.By, strings.TrimSuffix(string(run.State)+": "+run.Reason, ": "))
	table := newTable()
	say(table, "  STEP\tRECEIPT\tSTATE")
	for _, step := range run.Steps {
		say(table, "%s %s\t%.8s\t%s", stepMark(step.State), step.ID, step.ExecutionID, describeStep(step))
		if step.Samples == nil || step.Samples.Failed == 0 {
			continue
		}
		samples, err := pipeline.OpSamples.Call(context.Background(), client, pipeline.SamplesInput{RunID: run.ID, Step: step.ID})
		if err != nil {
			return err
		}
		for _, sample := range samples {
			if sample.Note != "" && sample.State != pipeline.Canceled {
				say(table, "    %s\t%.8s\t%s: %s", human.Headline(sample.Name, 40), sample.ExecutionID, sample.State, sample.Note)
			}
		}
	}
	if run.Approval != "" {
		say(table, "\nomicos approve %s lets it go on, and omicos deny %[1]s ends the run.", run.Approval)
	} else if saved := usableCheckpoint(run, ""); saved != nil && !run.State.Active() && run.State != pipeline.Succeeded {
		say(table, "\nomicos pipeline recover %.8s goes on from the checkpoint of %s.", run.ID, saved.Step)
	}
	return table.Flush()
}

// usableCheckpoint is the latest of a step, or of any.
func usableCheckpoint(run pipeline.RunView, step string) *pipeline.Checkpoint {
	for _, saved := range slices.Backward(run.Checkpoints) {
		if saved.StepIndex < run.NextStep && cmp.Or(step, saved.Step) == saved.Step {
			return &saved
		}
	}
	return nil
}

func newPipelineLog(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "log [RUN]", Short: "Print what a run's steps printed",
		Long:    "Print all that a run's steps have printed, or one step or sample. A reused step shows its earlier log.",
		Example: "  omicos pipeline log --follow\n  omicos pipeline log qc.toml --step align --sample S07", Args: cobra.MaximumNArgs(1),
	}
	step := command.Flags().String("step", "", "only the step with this `ID`")
	sample := command.Flags().String("sample", "", "of a fan-out, only the row whose first column is `NAME`")
	follows := command.Flags().BoolP("follow", "f", false, "follow the whole run to its end; exit 0 only if it succeeds")
	command.MarkFlagsMutuallyExclusive("follow", "step")
	command.MarkFlagsMutuallyExclusive("follow", "sample")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		return app.withRun(arguments, func(client *rpc.Client, run pipeline.RunView) (err error) {
			ctx, f, found := context.Background(), &follower{asJSON: new(false), quiet: new(false), detach: new(false), client: client}, false
			if *follows {
				return f.follow(client, run.ID, false)
			}
			defer resetColours()
			for _, status := range run.Steps {
				if cmp.Or(*step, status.ID) != status.ID {
					continue
				}
				logs := []pipeline.Sample{{ExecutionID: status.ExecutionID, State: status.State}}
				if status.Samples != nil {
					if logs, err = pipeline.OpSamples.Call(ctx, client, pipeline.SamplesInput{RunID: run.ID, Step: status.ID}); err != nil {
						return err
					}
				}
				for _, log := range logs {
					if log.ExecutionID != "" && cmp.Or(*sample, log.Name) == log.Name {
						found = true
						say(os.Stderr, "%s", strings.TrimSpace(stepMark(log.State)+" "+status.ID+" "+log.Name))
						f.printLog(ctx, log.ExecutionID)
					}
				}
			}
			if !found {
				return fmt.Errorf("nothing like that has run in %.8s; omicos pipeline show %.8[1]s lists its steps", run.ID)
			}
			return nil
		})
	}
	return command
}

func newPipelineCancel(app *app) *cobra.Command {
	return &cobra.Command{
		Use: "cancel [RUN]", Short: "Stop a run and its jobs",
		Long:    "Stop a run and its Slurm jobs, and wait until they have stopped. Files may be left partly written.",
		Example: "  omicos pipeline cancel qc.toml", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			return app.withRun(arguments, func(client *rpc.Client, view pipeline.RunView) error {
				run, err := pipeline.ToolControl.Call(context.Background(), client, pipeline.ControlInput{RunID: view.ID, Action: pipeline.Cancel})
				for watched := (pipeline.Watched{}); err == nil && run.State.Active(); {
					if watched, err = pipeline.OpWatch.Call(context.Background(), client, pipeline.WatchInput{Seen: watched.Version, RunID: view.ID}); err == nil {
						run = *watched.Run
					}
				}
				if err == nil {
					say(os.Stdout, "%s, run %.8s: %s.", run.Title, run.ID, run.State)
				}
				return err
			})
		},
	}
}

func newPipelineRecover(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "recover [RUN]", Short: "Go on with a stopped run, exactly as it was defined",
		Long: "Go on with a stopped run from its latest checkpoint, or else from its first step. It runs the code\n" +
			"that the run began with, and only if its inputs and environment are unchanged. Gates ask again.\n" +
			"After an edit, use omicos pipeline run, which reuses what it can.",
		Example: "  omicos pipeline recover\n  omicos pipeline recover 3f2a9c1e --from normalize --accept-environment-change", Args: cobra.MaximumNArgs(1),
	}
	in, following := pipeline.ControlInput{Action: pipeline.Restart}, addFollowFlags(command)
	from := command.Flags().String("from", "", "go on from the checkpoint of this `STEP`")
	restart := command.Flags().Bool("restart", false, "compute again from the first step")
	command.Flags().BoolVar(&in.AcceptEnvironmentChange, "accept-environment-change", false, "go on although installed packages differ")
	command.Flags().BoolVarP(&in.SideEffectsReviewed, "yes", "y", false, "state that you have looked at what the run left behind")
	command.MarkFlagsMutuallyExclusive("from", "restart")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		return app.withRun(arguments, func(client *rpc.Client, run pipeline.RunView) (err error) {
			ctx, where := context.Background(), "its first step"
			for len(run.Checkpoints) > 0 && run.Checkpoints[0].Position > 1 {
				older, err := pipeline.OpHistory.Call(ctx, client, pipeline.HistoryInput{RunID: run.ID, Kind: "checkpoints", Before: run.Checkpoints[0].Position, Revision: run.Revision})
				if err != nil {
					return err
				}
				run.Checkpoints = append(older.Checkpoints, run.Checkpoints...)
			}
			if saved := usableCheckpoint(run, *from); saved != nil && !*restart {
				in.Action, in.CheckpointAttemptID, where = pipeline.FromCheckpoint, saved.AttemptID, "the checkpoint of "+saved.Step
			} else if *from != "" {
				return fmt.Errorf("this run has no checkpoint of a step %s; omicos pipeline show lists its steps", *from)
			}
			if in.RunID, in.Revision = run.ID, run.Revision; !in.SideEffectsReviewed {
				say(os.Stderr, "%s %s: %s", run.Title, run.State, run.Reason)
				if in.SideEffectsReviewed, err = confirm("It may have left files partly written. Have you looked, and shall it go on from " + where + "?"); !in.SideEffectsReviewed {
					return cmp.Or[error](err, exitError{code: exitFailure})
				}
			}
			if _, err := pipeline.ToolControl.Call(ctx, client, in); err != nil {
				return err
			}
			return following.follow(client, run.ID, true)
		})
	}
	return command
}

func newPipelineExport(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "export [RUN]", Short: "Write a run's whole record as JSON",
		Long:    strings.Replace(pipeline.ExportScope, ". ", ".\n", 1),
		Example: "  omicos pipeline export qc.toml -o qc-run.json\n  omicos pipeline export 3f2a9c1e | jq .events", Args: cobra.MaximumNArgs(1),
	}
	path := command.Flags().StringP("output", "o", "", "write to this new `FILE`, not to standard output")
	revision := command.Flags().Int("revision", 0, "fail unless the run is at this revision (`N`)")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		return app.withRun(arguments, func(client *rpc.Client, run pipeline.RunView) (err error) {
			var exported pipeline.Exported
			write := func(w io.Writer) (err error) {
				exported, err = pipeline.Export(context.Background(), client, run.ID, cmp.Or(*revision, run.Revision), w)
				return err
			}
			if *path == "" {
				err = write(os.Stdout)
			} else if _, missing := os.Lstat(*path); missing == nil {
				return fmt.Errorf("%s exists; name a new file", *path)
			} else {
				_, err = atomicfile.Write(*path, atomicfile.Options{Expect: &atomicfile.Stamp{}}, write)
			}
			if err == nil {
				note("exported %d bytes, SHA-256 %s. It is not a replayable bundle.", exported.Bytes, exported.SHA256)
			}
			return err
		})
	}
	return command
}
