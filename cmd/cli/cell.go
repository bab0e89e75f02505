package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel/usage"
	"omicos/research/cells"
)

func newCell(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "cell COMMAND", Short: "Run scripts as reproducible cells, with seeds, feedback and versions",
		Long: "A reproducible cell is a script that runs in a fresh, seeded interpreter. Its code, parameters, inputs,\n" +
			"figures and environment are kept in a cell project, a folder with a git history of its own.",
		Example: "  omicos cell init tss\n  omicos cell run profile.py -p window 2000 --input data/peaks.bed\n  omicos cell show cell_0001",
	}
	project := new(cells.ProjectRef)
	command.PersistentFlags().StringVarP(&project.Name, "name", "n", "", "use the cell project `NAME` in place of the active one")
	command.PersistentPreRun = func(running *cobra.Command, arguments []string) {
		command.Root().PersistentPreRun(running, arguments)
		if folder := cells.Around(realPath(".")); folder != "" {
			project.Name = cmp.Or(project.Name, filepath.Base(folder))
		}
	}
	ref := func(arguments []string) cells.CellRef {
		return cells.CellRef{ProjectRef: *project, CellID: arguments[0]}
	}
	var language, lockLanguage string
	var unmark, yes bool

	initialize := calling(app, &cobra.Command{
		Use: "init NAME", Aliases: []string{"use"}, Short: "Make a cell project, or open one, as the active one",
		Long:    "Make a cell project with a lock of the present environment. One that exists is only opened.",
		Example: "  omicos cell init tss\n  omicos cell init deseq --language R", Args: cobra.ExactArgs(1),
	}, cells.ToolInit, func(a []string) cells.InitInput {
		return cells.InitInput{Name: a[0], Language: cells.Language(language)}
	}, printOpened)
	initialize.Flags().StringVarP(&language, "language", "l", "", "python (the default) or R")
	lock := calling(app, &cobra.Command{
		Use: "lock", Short: "Accept the present environment as the project's", Long: "Write the lock anew, so that cells stop reporting drift. The old one stays in git.",
		Example: "  omicos cell lock", Args: cobra.NoArgs,
	}, cells.OpLock, func([]string) cells.InitInput {
		return cells.InitInput{Name: project.Name, Language: cells.Language(lockLanguage)}
	}, printOpened)
	lock.Flags().StringVarP(&lockLanguage, "language", "l", "", "python or R, in place of the project's")
	mark := calling(app, &cobra.Command{
		Use: "mark CELL", Short: "Mark a cell as final", Long: "Mark a cell as final, or take the mark away.",
		Example: "  omicos cell mark cell_0001_v3\n  omicos cell mark cell_0001 --unmark", Args: cobra.ExactArgs(1),
	}, cells.ToolMark, func(a []string) cells.MarkInput { return cells.MarkInput{CellRef: ref(a), Final: !unmark} }, func(m cells.Marked) error {
		return sayCommitted(m.Committed, "%s is %s", m.CellID, map[bool]string{true: "final", false: "not final"}[m.Final])
	})
	mark.Flags().BoolVar(&unmark, "unmark", false, "take the mark away")
	remove := asking(app, &cobra.Command{
		Use: "delete CELL", Short: "Delete a cell with its script and figures", Long: "Delete a cell with its script and figures. Its other outputs and the git history stay.",
		Example: "  omicos cell delete cell_0002 --yes", Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, client op.Client, a []string) (cells.Deleted, error) {
		if !yes {
			if sure, err := confirm("Delete " + a[0] + " with its script and figures?"); !sure {
				return cells.Deleted{}, cmp.Or(err, fmt.Errorf("%s is kept", a[0]))
			}
		}
		return cells.ToolDelete.Call(ctx, client, ref(a))
	}, func(d cells.Deleted) error { return sayCommitted(d.Committed, "deleted %s", d.DeletedCell) })
	remove.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")

	command.AddCommand(initialize, lock, mark, remove, newCellRun(app, project), newCellRerun(app, project),
		calling(app, &cobra.Command{
			Use: "projects", Short: "List the cell projects", Long: "List the cell projects, with their counts of cells and artifacts.",
			Example: "  omicos cell projects --json", Args: cobra.NoArgs,
		}, cells.ToolList, noInput, printCellProjects),
		calling(app, &cobra.Command{
			Use: "dir DIR", Short: "Keep cell projects in another folder", Long: "Look for cell projects in DIR, and make them there, in place of bio-projects. Nothing is moved.",
			Example: "  omicos cell dir /scratch/$USER/cells", Args: cobra.ExactArgs(1),
		}, cells.ToolSetDir, func(a []string) cells.DirInput {
			dir, _ := filepath.Abs(a[0])
			return cells.DirInput{Dir: dir}
		}, func(d cells.DirResult) error {
			return sayCommitted(cells.Committed{}, "cell projects are in %s", d.ProjectsRoot)
		}),
		calling(app, &cobra.Command{
			Use: "list [TEXT]", Short: "List or search the cells", Long: "List the cells, newest first, or those with TEXT in their ID, title or status. The word final finds the final ones.",
			Example: "  omicos cell list\n  omicos cell list error",
		}, cells.OpCells, func(words []string) cells.Query {
			return cells.Query{ProjectRef: *project, Text: strings.Join(words, " "), All: true}
		}, printCellList),
		calling(app, &cobra.Command{
			Use: "show CELL", Short: "Show a cell's code, provenance, feedback and versions", Long: "Show all that is recorded of a cell, and which of its files have changed since. It runs nothing.",
			Example: "  omicos cell show cell_0001", Args: cobra.ExactArgs(1),
		}, cells.OpDetail, ref, printCellDetail),
		calling(app, &cobra.Command{
			Use: "feedback ARTIFACT TEXT...", Short: "Add a note to a figure or other artifact", Long: "Add a note to an artifact, named as its cell lists it. Agents read it in the manifest.",
			Example: "  omicos cell feedback figures/cell_0001_profile.png use a log scale", Args: cobra.MinimumNArgs(2),
		}, cells.ToolFeedback, func(a []string) cells.FeedbackInput {
			return cells.FeedbackInput{ProjectRef: *project, ArtifactPath: inCellProject(a[0]), Text: strings.Join(a[1:], " ")}
		}, func(n cells.Noted) error {
			return sayCommitted(n.Committed, "%s has %s", n.ArtifactPath, human.Count(n.FeedbackCount, "note"))
		}),
		calling(app, &cobra.Command{
			Use: "stop", Short: "Stop the cell that is running", Long: "Interrupt the cell that runs in the project, and kill it if it has not ended after 3 s. It is recorded as failed.",
			Example: "  omicos cell stop", Args: cobra.NoArgs,
		}, cells.OpStop, func([]string) cells.StopInput { return cells.StopInput{ProjectRef: *project} }, func(stopped bool) error {
			if !stopped {
				note("no cell is running")
			}
			return nil
		}))
	return command
}

func sayCommitted(committed cells.Committed, format string, arguments ...any) error {
	if say(os.Stdout, format, arguments...); committed.GitError != "" {
		note("it is saved, but not committed: %s", committed.GitError)
	}
	return nil
}

func printOpened(o cells.Opened) error {
	return sayCommitted(o.Committed, "%s is in %s, locked to %s", o.Name, o.Root, o.Environment.Title())
}

func printCellProjects(entries []cells.Entry) error {
	table := newTable()
	say(table, "PROJECT\tCELLS\tARTIFACTS\tFOLDER")
	for _, entry := range entries {
		say(table, "%s\t%d\t%d\t%s", entry.Name, entry.Cells, entry.Artifacts, cmp.Or(entry.Error, entry.Root))
	}
	return table.Flush()
}

func cellState(brief cells.Brief) string {
	if brief.Cell.IsFinal() {
		return brief.State + ", final"
	}
	return brief.State
}

func printCellList(listing cells.Listing) error {
	if listing.Name == "" {
		note("no cell project is chosen in %s; omicos cell init NAME makes or opens one", listing.ProjectsRoot)
		return nil
	}
	table := newTable()
	say(table, "CELL\tSTATUS\tFILES\tTITLE")
	for _, brief := range listing.Cells {
		say(table, "%s\t%s\t%d\t%s", brief.Cell.ID, cellState(brief), len(brief.Cell.Artifacts), human.Headline(brief.Cell.Title, 60))
	}
	return table.Flush()
}

func printCellDetail(d cells.Detail) error {
	cell, table := d.Cell, newTable()
	say(table, "%s\t%s\nstatus\t%s", cell.ID, cell.Title, cellState(d.Brief))
	for _, fact := range d.Facts() {
		say(table, "%s\t%s", strings.ToLower(fact[0]), fact[1])
	}
	for _, file := range d.Files {
		say(table, "made\t%s  %s", file.Artifact.Path, file.Note())
		for _, feedback := range file.Artifact.Feedback {
			say(table, "\t  “%s”", strings.Join(strings.Fields(feedback.Text), " "))
		}
		if len(file.Changed) > 0 {
			say(table, "\t  changed since: %s", strings.Join(file.Changed, ", "))
		}
	}
	for _, version := range d.Lineage {
		if version.Cell.ID != cell.ID {
			say(table, "version\t%s  %s", version.Cell.ID, cellState(version))
		}
	}
	for _, warning := range cell.Warnings {
		say(table, "warning\t%s", warning)
	}
	for _, change := range cell.Drift {
		say(table, "drift\t%s", change)
	}
	err := table.Flush()
	for _, part := range [][2]string{{cell.Script, cmp.Or(d.Problem, d.Code)}, {"output", cell.StdoutTail}, {"errors", cell.StderrTail}} {
		if part[1] != "" {
			say(os.Stdout, "\n── %s\n%s", part[0], strings.TrimRight(part[1], "\n"))
		}
	}
	return err
}

func realPath(path string) string {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	return usage.Path(path).In(here)
}

// inCellProject lets a file be named as the shell completes it, besides as its cell project does.
func inCellProject(path string) string {
	if _, err := os.Stat(filepath.Dir(path)); err == nil && cells.Around(realPath(path)) != "" {
		return realPath(path)
	}
	return path
}
