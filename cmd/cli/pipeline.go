package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/pipeline"
	"omicos/pipeline/segment"
	"omicos/pipeline/slurm"
)

func pipelineCommands(app *app) []*cobra.Command {
	command := &cobra.Command{
		Use: "pipeline", Short: "Run pipelines, here or on Slurm, and look into their runs",
		Long: "A pipeline is a TOML file of steps: Python, R, notebooks and shell commands. Runs belong to the\n" +
			"project's host, so they outlive your terminal. RUN is a run's ID, its first characters, or the\n" +
			"pipeline's file for its latest run; without it, the latest run of all is meant.",
		Example: "  omicos pipeline run qc.toml\n  omicos pipeline run qc.toml --slurm\n  omicos pipeline log qc.toml --step filter",
	}
	command.AddCommand(
		newPipelineRun(app), newPipelineList(app), newPipelineShow(app), newPipelineLog(app),
		newPipelineCancel(app), newPipelineRecover(app), newPipelineExport(app), newPipelineJob(),
	)
	return []*cobra.Command{command}
}

func newPipelineRun(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "run FILE.toml", Short: "Run the steps whose results do not stand, and follow them",
		Long: "Run a pipeline, reusing every segment whose code, parameters, environment and files are unchanged.\n" +
			"Steps start in the project's root. If the same pipeline is running already, this follows that run.\n" +
			"Ctrl+C cancels a run that it started; a lost terminal does not. This is not a sandbox.\n\n" +
			"Exit 0 only if the run succeeded or the pipeline is up to date.",
		Example: "  omicos pipeline run qc.toml\n  omicos pipeline run qc.toml -p min_genes 500 --dry-run\n  omicos pipeline run qc.toml --slurm --detach",
		Args:    cobra.ExactArgs(1),
	}
	var given runFlags
	var options pipeline.Options
	flags, following := command.Flags(), addFollowFlags(command)
	flags.StringArrayVarP(&given.typed, "parameters", "p", nil, "set a parameter (`NAME VALUE`); it stays text where the file's default is text")
	flags.IntVarP(&options.Jobs, "jobs", "j", 0, "run `N` samples of a fan-out at once (default: up to 4 here, all on Slurm)")
	onSlurm := flags.Bool("slurm", false, "submit every step to Slurm, not only those that name resources")
	local := flags.Bool("local", false, "run every step on this machine, whatever resources it names")
	force := flags.Bool("force", false, "reuse nothing")
	dryRun := flags.BoolP("dry-run", "n", false, "say what would run and why, and run nothing")
	command.MarkFlagsMutuallyExclusive("slurm", "local")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		overrides, err := given.parameters()
		if err != nil {
			return err
		}
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		definition, err := pipeline.ReadFile(w.project.Root, arguments[0], overrides)
		if err != nil {
			return err
		}
		if options.Source, options.Reuse = w.sourceOf(arguments[0]), !*force; *onSlurm {
			options.Executor = pipeline.OnSlurm
		} else if *local {
			options.Executor = pipeline.Locally
		}
		return w.withHost(func(client *rpc.Client) error {
			ctx := context.Background()
			plan, err := pipeline.OpPlan.Call(ctx, client, pipeline.PlanInput{Definition: definition, Options: options})
			if len(plan.Withheld) > 0 {
				note("the steps name environment variables that they do not get; pass them with --pass-env %s", strings.Join(plan.Withheld, ","))
			}
			if err != nil || *dryRun || plan.UpToDate {
				return printResult(*following.asJSON, func(plan pipeline.Plan) error { return printPlan(definition.Title, plan) })(plan, err)
			} else if plan.Active != "" {
				note("this pipeline is running already; following that run, which Ctrl+C leaves running")
				return following.follow(client, plan.Active, false)
			}
			if _, err := pipeline.OpDefine.Call(ctx, client, definition); err != nil {
				return err
			}
			run, err := pipeline.OpStart.Call(ctx, client, pipeline.StartInput{DefinitionID: plan.DefinitionID, OperationID: uuid.NewString(), Options: options})
			if err != nil {
				return err
			}
			return following.follow(client, run.ID, true)
		})
	}
	return command
}

// sourceOf names a pipeline's file in the same way from wherever it is given.
func (w workspace) sourceOf(path string) string {
	return strings.TrimPrefix(inRealFolder(path), w.project.Root+string(filepath.Separator))
}

// inRealFolder makes a path absolute, with no link in its folders.
func inRealFolder(path string) string {
	path, _ = filepath.Abs(path)
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(folder, filepath.Base(path))
	}
	return path
}

func printPlan(title string, plan pipeline.Plan) error {
	if plan.Unobserved {
		defer note("some steps ran without file observation; declare in inputs any file that their programs find with no path to lead there")
	}
	table := newTable()
	switch {
	case plan.Active != "":
		say(table, "%s is running now, as the run %.8s.", title, plan.Active)
	case plan.UpToDate:
		say(table, "%s is up to date; nothing to run.", title)
		return table.Flush()
	default:
		say(table, "STEP\tWOULD\tWHY")
	}
	for _, step := range plan.Steps {
		would := map[string]string{pipeline.VerdictRun: "run", pipeline.VerdictReuse: "be reused", pipeline.VerdictMaybe: "perhaps run"}[step.Verdict]
		if step.Stale > 0 {
			would += " " + strconv.Itoa(step.Stale) + " of " + human.Count(step.Samples, "sample")
		}
		if step.Verdict != pipeline.VerdictReuse && step.Slurm {
			would += " on Slurm"
		}
		if step.Verdict != pipeline.VerdictReuse && step.Gate {
			would += ", after its gate"
		}
		say(table, "%s\t%s\t%s", step.ID, would, step.Why)
	}
	return table.Flush()
}

// withRun lends the run that the arguments name.
func (a *app) withRun(arguments []string, use func(*rpc.Client, pipeline.RunView) error) error {
	w, err := a.workspace(".")
	none := op.Errorf(op.NotFound, "there is no such run in this project; omicos pipeline run FILE.toml starts one")
	if err != nil {
		return err
	} else if !w.used() {
		return none
	}
	return w.withHost(func(client *rpc.Client) error {
		ctx, id := context.Background(), strings.Join(arguments, "")
		if _, err := os.Stat(id); err == nil || id == "" {
			var query pipeline.ListInput
			if id != "" {
				query.Query = human.Last(w.sourceOf(id), 200)
			}
			for source := w.sourceOf(id); ; {
				page, err := pipeline.OpRuns.Call(ctx, client, query)
				if at := slices.IndexFunc(page.Items, func(r pipeline.RunSummary) bool { return id == "" || r.Source == source }); at >= 0 {
					id = page.Items[at].ID
					break
				} else if query.Before = page.Next; page.Next == "" {
					return cmp.Or(err, none)
				}
			}
		}
		run, err := pipeline.OpRun.Call(ctx, client, pipeline.ID{ID: id})
		if err != nil {
			return err
		}
		return use(client, run)
	})
}

// newPipelineJob is what a compute node runs.
func newPipelineJob() *cobra.Command {
	return &cobra.Command{
		Use: pipeline.JobCommand + " FOLDER", Hidden: true, Args: cobra.ExactArgs(1),
		Long: "What a pipeline's Slurm job runs. It is started by omicos itself, not by hand.", Example: "  omicos pipeline job FOLDER",
		RunE: func(_ *cobra.Command, arguments []string) error {
			task, err := strconv.Atoi(os.Getenv(slurm.TaskVariable))
			if err != nil {
				return usageErrorf("this command is started by omicos itself, not by hand")
			}
			if err = segment.RunJob(untilSignal(), arguments[0], task); errors.Is(err, segment.ErrStopped) {
				return exitError{pipeline.FailedStepExit, err}
			}
			return err
		},
	}
}
