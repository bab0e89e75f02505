package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/figures/studio"
	"omicos/internal/op"
	"omicos/record"
)

func printFigureState(f *studio.Figure) error {
	say(os.Stdout, "Figure %.8s, revision %d: %s.", f.ID, f.Revision, f.Review.State)
	return nil
}

func newFigureSave(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "save FIGURE", Short: "Give a captured figure a title and a caption, or revise a saved one",
		Long: "Save a captured figure under a title, or change what is given of a saved one.\n" +
			"Each save is a new revision, and a draft again. Earlier revisions are kept.",
		Example: "  omicos figure save 3f2a9c1e/figure-1 --title 'UMAP by cluster' --caption '2,638 cells.'\n" +
			"  omicos figure save 7be04d11 --source 91c07aa2/figure-1", Args: cobra.ExactArgs(1),
	}
	flags := command.Flags()
	title, caption := flags.String("title", "", "the figure's title"), flags.String("caption", "", "its caption")
	methods := flags.StringArray("method", nil, "declare a method (`TEXT`); repeat for more")
	data := flags.StringArray("data", nil, "declare a data reference (`TEXT`); repeat for more")
	source := flags.String("source", "", "show this captured `FIGURE` from now on")
	revision := flags.Int("revision", 0, "fail unless the saved figure is still at this revision")
	return onFigures(app, command, func(ctx context.Context, host op.Client, arguments []string, asJSON bool) error {
		now, err := studio.OpDetail.Call(ctx, host, studio.Ref{ID: arguments[0]})
		if err != nil {
			return err
		}
		in := now.Figure.Edited(uuid.NewString())
		in.Title, in.Revision = cmp.Or(*title, in.Title), cmp.Or(*revision, in.Revision)
		if in.Title == "" {
			return usageErrorf("a figure that is saved for the first time needs a --title")
		}
		if flags.Changed("caption") {
			in.Caption = *caption
		}
		if flags.Changed("method") {
			in.Methods = *methods
		}
		if flags.Changed("data") {
			in.DataReferences = *data
		}
		if *source != "" {
			other, err := studio.OpDetail.Call(ctx, host, studio.Ref{ID: *source})
			if err != nil {
				return err
			}
			in.Source = other.Figure.Source
		}
		return printResult(asJSON, printFigureState)(studio.OpSave.Call(ctx, host, in))
	})
}

func newFigureReview(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "review FIGURE approved|changes-requested|withdrawn", Short: "Record your decision on a saved figure",
		Long: "Record your decision on the revision that you have seen, with a note. It needs a terminal.\n" +
			"An approval first checks the figure's file. It attests to your decision, not to the science.",
		Example: "  omicos figure review 7be04d11 approved --revision 2 --note 'Axes and n checked.'", Args: cobra.ExactArgs(2),
	}
	note := command.Flags().String("note", "", "why (required)")
	revision := command.Flags().Int("revision", 0, "the revision that you have seen (required)")
	_, _ = command.MarkFlagRequired("note"), command.MarkFlagRequired("revision")
	return onFigures(app, command, func(ctx context.Context, host op.Client, arguments []string, asJSON bool) error {
		return printResult(asJSON, printFigureState)(studio.OpReview.Call(ctx, host, record.Decision{
			Edit: record.Edit{OperationID: uuid.NewString(), ID: arguments[0], Revision: *revision}, State: arguments[1], Note: *note,
		}))
	})
}

func newFigureExport(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "export FIGURE [FILE|DIR]", Short: "Write a figure's file, with its provenance",
		Long: "Write a figure's original bytes or, if FILE ends in .pdf or .svg, its vector copy. Nothing is redrawn.\n" +
			"FILE" + studio.ProvenanceSuffix + " gets the code, environment, caption and review, with nothing redacted.",
		Example: "  omicos figure export 3f2a9c1e/figure-1 umap.pdf\n  omicos figure export 7be04d11 paper/ --revision 2", Args: cobra.RangeArgs(1, 2),
	}
	revision := command.Flags().Int("revision", 0, "export an earlier revision")
	force := command.Flags().Bool("force", false, "replace a file that is there")
	return onFigures(app, command, func(ctx context.Context, host op.Client, arguments []string, asJSON bool) error {
		waiting := time.AfterFunc(3*time.Second, func() { note("waiting for the figure's copies, which are still being drawn") })
		done, err := studio.Export(ctx, host, studio.Ref{ID: arguments[0], Revision: *revision}, append(arguments, ".")[1], *force)
		waiting.Stop()
		if op.CodeOf(err) == op.Conflict {
			err = fmt.Errorf("%w; choose another name, or add --force", err)
		}
		return printResult(asJSON, func(done studio.Exported) error {
			say(os.Stdout, "Wrote %s (SHA-256 %s)\nand %s", done.Path, done.SHA256, done.Provenance)
			if done.Note != "" {
				note("%s", done.Note)
			}
			return nil
		})(done, err)
	})
}
