package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/research/atlas"
)

func newAtlas(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "atlas COMMAND", Short: "Hand long tasks from one agent to the next, stage by stage",
		Long: "The task atlas keeps a long task as a row of revisions. Each is a sealed package with a handoff, text\n" +
			"files and evidence, from which the next agent or person goes on.",
		Example: "  omicos atlas init\n  omicos atlas tasks\n  omicos atlas show markers",
	}
	command.AddCommand(calling(app, &cobra.Command{
		Use: "init", Short: "Make this project's atlas", Long: "Make this project's atlas and its inbox. It needs a terminal, and changes nothing in an atlas that exists.",
		Example: "  omicos atlas init", Args: cobra.NoArgs,
	}, atlas.OpInitialize, noInput, func(d atlas.Description) error {
		say(os.Stdout, "The atlas is ready; packages go in %s.\nomicos atlas new makes a task.", d.Inbox)
		if !d.AllowWrites {
			say(os.Stdout, "Agents can only read it, until you set allow_writes = true under [research.atlas] in your settings.")
		}
		return nil
	}))
	command.AddCommand(atlasReads(app)...)
	command.AddCommand(atlasWrites(app)...)
	return command
}

// withRevision gives a command the flag that completes a reference to the task in its first argument.
func withRevision(command *cobra.Command) func([]string) atlas.TaskRef {
	revision := command.Flags().Int("revision", 0, "revision `N` in place of the current one")
	return func(arguments []string) atlas.TaskRef {
		if command.Flags().Changed("revision") {
			return atlas.TaskRef{TaskID: arguments[0], Revision: revision}
		}
		return atlas.TaskRef{TaskID: arguments[0]}
	}
}

func withWindow(command *cobra.Command) *atlas.Window {
	window := &atlas.Window{Limit: command.Flags().Int("limit", 30, "show at most `N`, up to 100")}
	command.Flags().IntVar(&window.Offset, "offset", 0, "skip the first `N`")
	return window
}

func atlasReads(app *app) []*cobra.Command {
	tasks := &cobra.Command{
		Use: "tasks [TEXT]", Short: "List the tasks", Long: "List the tasks, newest first, or those with TEXT in their title.", Example: "  omicos atlas tasks marker",
	}
	show := &cobra.Command{
		Use: "show TASK [FILE]", Aliases: []string{"resume"}, Short: "Show a task's handoff, or print one of its files",
		Long:    "Show a task's objective, handoff, files, evidence and deliveries, or print one file.",
		Example: "  omicos atlas show markers\n  omicos atlas show markers report.md --revision 1", Args: cobra.RangeArgs(1, 2),
	}
	evidence := &cobra.Command{
		Use: "evidence TASK SOURCE TEXT...", Short: "Search one of a task's sources", Long: "Find the objects of a source that hold TEXT, or with --id the one with that ID.",
		Example: "  omicos atlas evidence markers papers CD3E\n  omicos atlas evidence markers papers --id p17", Args: cobra.MinimumNArgs(3),
	}
	search := &cobra.Command{
		Use: "search TEXT...", Short: "Search the indexed files of all tasks", Long: "Find TEXT in the files of the revisions that omicos atlas index has added.",
		Example: "  omicos atlas search doublet rate", Args: cobra.MinimumNArgs(1),
	}
	taskWindow, evidenceWindow, searchWindow, shown := withWindow(tasks), withWindow(evidence), withWindow(search), withRevision(show)
	inProject := tasks.Flags().String("in", "", "only those of the atlas project `ID`")
	byID := evidence.Flags().Bool("id", false, "TEXT is an object's ID")
	var file string
	return []*cobra.Command{
		calling(app, &cobra.Command{
			Use: "projects", Short: "List the groups of tasks", Long: "List the atlas's projects, which group its tasks.", Example: "  omicos atlas projects", Args: cobra.NoArgs,
		}, atlas.OpProjects, noInput, func(found atlas.Projects) error {
			return printRows("PROJECT\tTITLE", found.Projects, atlas.More{}, func(p atlas.Project) []any { return []any{p.ProjectID, p.Title} })
		}),
		calling(app, tasks, atlas.OpTasks, func(words []string) atlas.TaskQuery {
			return atlas.TaskQuery{Query: strings.Join(words, " "), ProjectID: *inProject, Window: *taskWindow}
		}, func(found atlas.Tasks) error {
			return printRows("TASK\tREVISION\tSTATUS\tTITLE", found.Tasks, found.More, func(t atlas.Summary) []any { return []any{t.TaskID, t.Revision, t.TaskStatus, t.Title} })
		}),
		calling(app, show, atlas.OpResume, func(a []string) atlas.TaskRef {
			file = append(a, "")[1]
			return shown(a)
		}, func(resumed atlas.Resumed) error { return printResumed(resumed, file) }),
		calling(app, &cobra.Command{
			Use: "delivery DELIVERY", Short: "Show a delivered package", Long: "Show all of a package that was delivered, also one that lost a race.",
			Example: "  omicos atlas delivery delivery_9f2c --json", Args: cobra.ExactArgs(1),
		}, atlas.OpPackage, func(a []string) atlas.DeliveryRef { return atlas.DeliveryRef{DeliveryID: a[0]} }, func(stage atlas.Package) error {
			say(os.Stdout, "%s, from revision %d", stage.Manifest.TaskID, stage.Manifest.BaseRevision)
			printParts(stage.Parts())
			return nil
		}),
		calling(app, &cobra.Command{
			Use: "proposals TASK", Short: "List a task's packages that wait for review", Long: "List the task's sealed proposal_* folders in the inbox. omicos atlas submit publishes one.",
			Example: "  omicos atlas proposals markers", Args: cobra.ExactArgs(1),
		}, atlas.OpProposals, func(a []string) atlas.TaskID { return atlas.TaskID{TaskID: a[0]} }, func(found atlas.Proposals) error {
			if len(found.Unreadable) > 0 {
				defer note("unreadable: %s; omicos atlas submit --dry-run says why", strings.Join(found.Unreadable, ", "))
			}
			return printRows("PACKAGE\tFROM\tSTATUS\tREPORT", found.Proposals, atlas.More{}, func(p atlas.Proposal) []any { return []any{p.Package, p.BaseRevision, p.Status, p.Report} })
		}),
		calling(app, evidence, atlas.OpEvidence, func(a []string) atlas.EvidenceQuery {
			query := atlas.EvidenceQuery{TaskID: a[0], SourceID: a[1], Text: strings.Join(a[2:], " "), Window: *evidenceWindow}
			if *byID {
				query.Text, query.ObjectID = "", query.Text
			}
			return query
		}, func(found atlas.Found) error {
			if found.Status == "failed" || found.Status == "unavailable" {
				return op.Errorf(op.Failed, "the source cannot be searched; check its table under [research.atlas.sources]: %s", found.Coverage.Limitations)
			}
			return printRows("OBJECT\tTEXT", found.Rows, found.More, func(o atlas.Object) []any { return []any{o.ObjectID, o.Text} })
		}),
		calling(app, search, atlas.OpSearch, func(words []string) atlas.IndexQuery {
			return atlas.IndexQuery{Text: strings.Join(words, " "), Window: *searchWindow}
		}, func(found atlas.Hits) error {
			return printRows("TASK\tREVISION\tFILE\tTEXT", found.Hits, found.More, func(h atlas.Hit) []any { return []any{h.TaskID, h.Revision, h.Path, h.Excerpt} })
		}),
	}
}

func printRows[T any](header string, items []T, more atlas.More, row func(T) []any) error {
	table := newTable()
	say(table, "%s", header)
	for _, item := range items {
		var columns []string
		for _, value := range row(item) {
			columns = append(columns, human.Headline(strings.Join(strings.Fields(fmt.Sprint(value)), " "), 100))
		}
		say(table, "%s", strings.Join(columns, "\t"))
	}
	if more.NextOffset != nil {
		defer note("there are more; add --offset %d", *more.NextOffset)
	}
	return table.Flush()
}

func printParts(parts []op.Part) {
	for _, part := range parts {
		say(os.Stdout, "\n%s\n  %s", part.Label, strings.ReplaceAll(strings.TrimRight(part.Text, "\n"), "\n", "\n  "))
	}
}

func printResumed(resumed atlas.Resumed, file string) error {
	task := resumed.Task
	var files, deliveries, open []string
	for _, artifact := range task.Artifacts {
		if files = append(files, artifact.Path+"  "+human.Bytes(int64(artifact.Size))); file == artifact.Path {
			if isTerminal(os.Stdout) {
				artifact.Content = human.Text(artifact.Content)
			}
			_, err := os.Stdout.WriteString(artifact.Content)
			return err
		}
	}
	if file != "" {
		return op.Errorf(op.NotFound, "revision %d has no file %s", task.Revision, file)
	}
	executors := map[string]string{}
	for _, run := range resumed.Runs {
		if executors[run.RunID] = run.Executor.Name; run.EndedAt.IsZero() {
			open = append(open, fmt.Sprintf("%s  %s, from revision %d", run.RunID, run.Executor.Name, run.BaseRevision))
		}
	}
	for _, d := range resumed.Deliveries {
		outcome := *cmp.Or(d.ErrorType, &d.Status)
		if d.Revision > 0 {
			outcome = fmt.Sprint("revision ", d.Revision)
		}
		deliveries = append(deliveries, d.ID+"  "+executors[d.RunID]+": "+outcome)
	}
	say(os.Stdout, "%s\n%s, %s, revision %d of %d\n\n%s", task.Title, task.TaskID, task.TaskStatus, task.Revision, resumed.CurrentRevision, task.Objective)
	stage := atlas.Package{Manifest: atlas.Manifest{Handoff: *cmp.Or(task.Handoff, new(atlas.Handoff)), Evidence: task.Evidence, Coverage: task.Coverage}}
	printParts(slices.Concat(
		atlas.Parts(atlas.List{Title: "Constraints", Items: task.Constraints}, atlas.List{Title: "Sources", Items: resumed.Permissions.SourceIDs}), stage.Parts(),
		atlas.Parts(atlas.List{Title: "Files", Items: files}, atlas.List{Title: "Deliveries", Items: deliveries}, atlas.List{Title: "Open runs", Items: open})))
	return nil
}
