package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"omicos/execution"
	"omicos/figures/studio"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/record"
	"omicos/store"
)

func figureCommands(app *app) []*cobra.Command {
	return []*cobra.Command{newFigureList(app), newFigureShow(app), newFigureSave(app), newFigureReview(app), newFigureExport(app)}
}

// onFigures gives a command --json and a host. Where omicos has never run, there is no figure and none is started.
func onFigures(app *app, command *cobra.Command, run func(ctx context.Context, host op.Client, arguments []string, asJSON bool) error) *cobra.Command {
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		w, err := app.workspace(".")
		switch {
		case err != nil:
			return err
		case !w.used() && len(arguments) == 0:
			return printResult(*asJSON, printCaptures)(store.Page[*execution.Capture]{}, nil)
		case !w.used():
			return fmt.Errorf("%s has no figures; run this in a project, or name one with -C", w.project.Root)
		}
		return w.withHost(func(client *rpc.Client) error { return run(context.Background(), client, arguments, *asJSON) })
	}
	return command
}

func newFigureList(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "list", Short: "List captured figures, or saved ones",
		Long:    "List the figures that cells, agents, omicos run and pipelines have shown, newest first\nand 50 at a time. With --saved, list those that have been given a title.",
		Example: "  omicos figure list\n  omicos figure list --from pipeline --query umap\n  omicos figure list --saved", Args: cobra.NoArgs,
	}
	var query execution.CaptureQuery
	flags := command.Flags()
	saved := flags.Bool("saved", false, "list saved figures")
	flags.StringVar((*string)(&query.Origin), "from", "", "only those of one `ORIGIN`: cell, agent, run or pipeline")
	flags.StringVarP(&query.Query, "query", "q", "", "only those with this `TEXT` in their code, notebook, title or caption")
	flags.StringVar(&query.Before, "before", "", "continue from this `CURSOR`, which the page before gave")
	command.MarkFlagsMutuallyExclusive("saved", "from")
	return onFigures(app, command, func(ctx context.Context, host op.Client, _ []string, asJSON bool) error {
		if *saved {
			return printResult(asJSON, printFigures)(studio.OpList.Call(ctx, host, record.Query{Query: query.Query, Before: query.Before}))
		}
		return printResult(asJSON, printCaptures)(studio.OpCaptures.Call(ctx, host, query))
	})
}

func newFigureShow(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "show FIGURE", Short: "Show a figure's caption, review, files and code",
		Long:    "Show what is known of a figure, and check its file. FIGURE is an ID that omicos figure list gives.\nThe Figures pane of omicos tui shows the image.",
		Example: "  omicos figure show 3f2a9c1e/figure-1\n  omicos figure show 7be04d11 --history", Args: cobra.ExactArgs(1),
	}
	revision := command.Flags().Int("revision", 0, "show an earlier revision")
	history := command.Flags().Bool("history", false, "list its revisions")
	before := command.Flags().String("before", "", "with --history, continue from this `CURSOR`")
	return onFigures(app, command, func(ctx context.Context, host op.Client, arguments []string, asJSON bool) error {
		if *history {
			return printResult(asJSON, printFigures)(studio.OpList.Call(ctx, host, record.Query{ID: arguments[0], History: true, Before: *before}))
		}
		return printResult(asJSON, printFigure)(studio.OpDetail.Call(ctx, host, studio.Ref{ID: arguments[0], Revision: *revision}))
	})
}

func printFigureTable[R any](page store.Page[R], header string, row func(R) string) error {
	if len(page.Items) == 0 {
		say(os.Stdout, "No figures found.")
		return nil
	}
	table := newTable()
	say(table, "%s", header)
	for _, item := range page.Items {
		say(table, "%s", row(item))
	}
	if page.Next != "" {
		say(table, "\nFor older ones, add --before %s", page.Next)
	}
	return table.Flush()
}

func printCaptures(page store.Page[*execution.Capture]) error {
	return printFigureTable(page, "FIGURE\tWHEN\tFROM\tKERNEL\tCODE", func(c *execution.Capture) string {
		return strings.Join([]string{
			studio.Ref{ID: c.ID}.Short(), c.At.Local().Format("Jan 02 15:04"), string(c.Origin), human.Headline(c.Kernel, 24), human.Headline(c.Gist(), 40),
		}, "\t")
	})
}

func printFigures(page store.Page[*studio.Figure]) error {
	return printFigureTable(page, "FIGURE\tREVISION\tWHEN\tREVIEW\tTITLE", func(f *studio.Figure) string {
		return fmt.Sprintf("%.8s\t%d\t%s\t%s\t%s", f.ID, f.Revision, f.UpdatedAt.Local().Format("Jan 02 15:04"), f.Review.State, human.Headline(f.Title, 60))
	})
}

func printFigure(d studio.Detail) error {
	f, table := d.Figure, newTable()
	if f.Revision > 0 {
		say(table, "Figure\t%s, revision %d of %d\nTitle\t%s\nAuthor\t%s", f.ID, f.Revision, d.Latest, human.Headline(f.Title, 400), f.Author)
		say(table, "Review\t%s", f.Review.State)
	}
	if by := f.Review.Actor; by != nil {
		say(table, "Reviewer\t%s, %s", by, f.Review.At.Local().Format(timeLayout))
	}
	say(table, "Source\t%s\nDrawn\t%s in %s (%s)", f.Source.Name(), d.At.Local().Format(timeLayout), d.Kernel, f.Execution.State)
	for _, file := range d.Files {
		say(table, "%s\t%s, SHA-256 %s", strings.ToUpper(file.Extension()[1:]), human.Bytes(int64(file.Bytes)), file.SHA256)
	}
	if d.Drawing {
		d.Note = "its PDF and SVG copies are being drawn"
	}
	err := table.Flush()
	for _, section := range [][2]string{
		{"Problem", d.Problem}, {"Note", d.Note}, {"Caption", f.Caption}, {"The reviewer's note", f.Review.Note},
		{"Methods, as declared", strings.Join(f.Methods, "\n")}, {"Data, as declared", strings.Join(f.DataReferences, "\n")},
		{"Code", human.Visible(f.Execution.Code)},
	} {
		if text := strings.TrimRight(section[1], "\n"); text != "" {
			say(os.Stdout, "\n%s\n  %s", section[0], strings.ReplaceAll(text, "\n", "\n  "))
		}
	}
	return err
}

func newFigure(app *app) *cobra.Command {
	figure := &cobra.Command{
		Use: "figure", Short: "List, caption, review and export figures",
		Long:    "Every figure that a cell, an agent, omicos run or a pipeline shows is kept.\nThese commands list them, save them with a caption, review and export them.",
		Example: "  omicos figure list",
	}
	figure.AddCommand(figureCommands(app)...)
	figure.AddCommand(figureAssemblyCommands(app)...)
	return figure
}
