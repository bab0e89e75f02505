package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/research/atlas"
	"omicos/research/review"
)

func atlasWrites(app *app) []*cobra.Command {
	submit := &cobra.Command{
		Use: "submit PACKAGE", Short: "Publish a sealed package as its task's next revision",
		Long:    "Check a package in the inbox, keep it, and publish it. If the task has moved on, it is kept as a failed delivery.",
		Example: "  omicos atlas submit stage-1 --dry-run\n  omicos atlas submit stage-1", Args: cobra.ExactArgs(1),
	}
	dry := submit.Flags().Bool("dry-run", false, "only check it")
	index := &cobra.Command{
		Use: "index TASK", Short: "Add a revision's files to the search index", Long: "Add a revision's files to the index that omicos atlas search reads.",
		Example: "  omicos atlas index markers", Args: cobra.ExactArgs(1),
	}
	reconcile := &cobra.Command{
		Use: "reconcile TASK", Short: "Find out how an interrupted indexing ended", Long: "Record whether the index really has a revision. If it has not, it can be indexed again.",
		Example: "  omicos atlas reconcile markers", Args: cobra.ExactArgs(1),
	}
	return []*cobra.Command{
		newAtlasTask(app), newAtlasBegin(app), newAtlasSeal(app),
		calling(app, submit, atlas.OpSubmit, func(a []string) atlas.Submission { return atlas.Submission{Package: a[0], DryRun: *dry} }, printAtlasOutcome),
		calling(app, &cobra.Command{
			Use: "retry DELIVERY", Short: "Publish a delivery that was kept but not published", Long: "Publish a delivery whose host died after it was accepted, if its task has not moved on.",
			Example: "  omicos atlas retry delivery_9f2c", Args: cobra.ExactArgs(1),
		}, atlas.OpRetry, func(a []string) atlas.DeliveryRef { return atlas.DeliveryRef{DeliveryID: a[0]} }, printAtlasOutcome),
		calling(app, index, atlas.OpIndex, withRevision(index), printAtlasOutcome),
		calling(app, reconcile, atlas.OpReconcile, withRevision(reconcile), printAtlasOutcome),
	}
}

func printAtlasOutcome(o atlas.Outcome) error {
	switch {
	case o.FilesValidated != nil && o.DeliveryID == "":
		say(os.Stdout, "The package and its %s can be published. Nothing was changed.", human.Count(*o.FilesValidated, "file"))
	case o.Revision == 0:
		return fmt.Errorf("it was delivered before as %s, which is %s and not published", o.DeliveryID, o.DeliveryStatus)
	default:
		say(os.Stdout, "%s is revision %d; indexing: %s", o.DeliveryID, o.Revision, strings.ReplaceAll(o.IndexStatus, "_", " "))
	}
	return nil
}

func newAtlasTask(app *app) *cobra.Command {
	var in atlas.NewTask
	command := asking(app, &cobra.Command{
		Use: "new TITLE OBJECTIVE", Short: "Make a task", Long: "Make a task at revision 0, and its atlas project if that is new. It prints the task's ID.",
		Example: "  omicos atlas new 'T cell markers' 'Find and check markers for each cluster' --id markers --source papers", Args: cobra.ExactArgs(2),
	}, func(ctx context.Context, client op.Client, a []string) (atlas.Task, error) {
		in.Title, in.Objective = a[0], a[1]
		if _, err := atlas.OpCreateProject.Call(ctx, client, atlas.NewProject{Title: in.ProjectID, ProjectID: in.ProjectID}); err != nil && op.CodeOf(err) != op.Conflict {
			return atlas.Task{}, err
		}
		return atlas.OpCreateTask.Call(ctx, client, in)
	}, func(task atlas.Task) error { say(os.Stdout, "%s", task.TaskID); return nil })
	command.Flags().StringVar(&in.TaskID, "id", "", "the task's `ID`, in place of a generated one")
	command.Flags().StringVar(&in.ProjectID, "in", "main", "the atlas project's `ID`")
	command.Flags().StringArrayVar(&in.Constraints, "constraint", nil, "a rule (`TEXT`) that every stage must keep")
	command.Flags().StringArrayVar(&in.SourceIDs, "source", nil, "a source of evidence (`ID`) in your settings that it may use")
	return command
}

func newAtlasBegin(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "begin TASK", Short: "Begin a stage of a task", Long: "Begin a run from the task's current revision, and print its ID. With --revision, fail unless that is the current one.",
		Example: "  run=$(omicos atlas begin markers)", Args: cobra.ExactArgs(1),
	}
	ref, name := withRevision(command), command.Flags().String("as", "", "the `NAME` of who does the work; by default your login")
	return asking(app, command, func(ctx context.Context, client op.Client, a []string) (atlas.Run, error) {
		resumed, err := atlas.OpResume.Call(ctx, client, ref(a))
		if err != nil {
			return atlas.Run{}, err
		}
		executor := atlas.Executor{Kind: "agent", Name: cmp.Or(*name, os.Getenv("USER"), "owner"), Access: "local_tools"}
		return atlas.OpBeginRun.Call(ctx, client, atlas.NewRun{TaskID: a[0], BaseRevision: resumed.Task.Revision, Executor: executor})
	}, func(run atlas.Run) error { say(os.Stdout, "%s", run.RunID); return nil })
}

func newAtlasSeal(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "seal PACKAGE --run RUN [FILE...]", Short: "Build and seal a stage's package in the inbox",
		Long: "Copy up to 12 .md, .txt, .json or .csv files into a new package, write its manifest, check it and seal it.\n" +
			"It publishes nothing. Name it proposal_… to have it listed for review.\n\n" +
			"The TOML file of --notes may have task_status and run_status; the lists completed, failed, decisions,\n" +
			"open_questions, next_steps, pending_confirmation and unknown_operations; [[evidence]] with source_id,\n" +
			"object_id, claim, relation, and optionally source_hash, origin and locator; and [[coverage]] with\n" +
			"source_id, query, mode, status, truncated and limitations.",
		Example: "  omicos atlas seal stage-1 --run $run report.md --done 'Ranked the genes' --next 'Check cluster 4'\n" +
			"  omicos atlas seal stage-2 --run $run --notes stage.toml report.md markers.csv", Args: cobra.MinimumNArgs(1),
	}
	flags := command.Flags()
	run, file := flags.String("run", "", "the `RUN` that begin_run or omicos atlas begin gave"), flags.String("notes", "", "read the handoff and the evidence from a TOML `FILE`")
	done, next := flags.StringArray("done", nil, "something completed (`TEXT`)"), flags.StringArray("next", nil, "a next step (`TEXT`)")
	status := flags.String("status", "", "the task's afterwards: active (the default), paused, completed or abandoned")
	_ = command.MarkFlagRequired("run")
	return asking(app, command, func(ctx context.Context, client op.Client, a []string) (sealed atlas.Sealed, err error) {
		var notes atlas.Notes
		if *file != "" {
			if notes, err = review.ReadFile[atlas.Notes](*file); err != nil {
				return sealed, err
			}
		}
		notes.Completed, notes.NextSteps, notes.TaskStatus = append(notes.Completed, *done...), append(notes.NextSteps, *next...), cmp.Or(*status, notes.TaskStatus)
		return atlas.Seal(ctx, client, a[0], *run, notes, a[1:])
	}, func(sealed atlas.Sealed) error {
		say(os.Stdout, "sealed %s\nomicos atlas submit %s publishes it", sealed.Path, sealed.Package)
		return nil
	})
}
