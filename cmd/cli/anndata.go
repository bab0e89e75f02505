package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"omicos/data/anndata"
	"omicos/data/loadcode"
	"omicos/data/table"
	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/ui/render"
)

func anndataCommands(app *app) []*cobra.Command {
	return []*cobra.Command{newDataInfo(app), newDataTable(app, "obs", "cells"), newDataTable(app, "var", "genes"), newDataPlot(app)}
}

// withReader lends a reader of h5ad files. It needs no host.
func (a *app) withReader(use func(anndata.Reader) error) error {
	w, err := a.workspace(".")
	if err != nil {
		return err
	}
	python, err := anndata.OwnPython(w.config.Kernels, os.Environ())
	if err != nil {
		return err
	}
	// Once Python has started, this process only waits.
	defer time.AfterFunc(10*time.Millisecond, proc.Shed).Stop()
	var helpers anndata.Helpers
	defer helpers.Close()
	if err = use(anndata.Reader{Python: python, Helpers: &helpers}); op.CodeOf(err) == op.Denied {
		return errors.New(err.Error() + "; if you trust it, pass it with --python")
	}
	return err
}

func newDataInfo(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "info FILE", Short: "Describe an h5ad file or a table without loading it",
		Long: "Describe an .h5ad, .h5mu or 10x .h5 file: its shape, matrices, columns, embeddings and uns.\n" +
			"That needs a Python with h5py, and takes no lock. For a table, or a 10x folder's matrix,\ngive its format, columns and rows.",
		Example: "  omicos data info atlas.h5ad\n  omicos data info atlas.h5ad --json | jq '.obs[].name'\n  omicos data info counts.tsv.gz",
		Args:    cobra.ExactArgs(1),
	}
	options, asJSON := addTableFlags(command), addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		ctx, path := command.Context(), cmp.Or(loadcode.MatrixIn(arguments[0]), arguments[0])
		if !anndata.Handles(strings.TrimSuffix(path, ".gz")) && !anndata.IsHDF5(path) {
			return printResult(*asJSON, func(d table.Description) error {
				say(os.Stdout, "%s", d)
				return nil
			})(table.Describe(ctx, path, options()))
		}
		return app.withReader(func(reader anndata.Reader) error {
			return printResult(*asJSON, printSummary)(reader.Summary(ctx, anndata.Part{Path: path}))
		})
	}
	return command
}

func printSummary(summary anndata.Summary) error {
	const wide = 160
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(columns, "%s, %s (observations × variables)\n\n", summary.Format, summary.Size())
	for _, line := range summary.Lines() {
		slot := line.Slot
		if slot == "" {
			_, _ = fmt.Fprintf(columns, "\n%s, %s\n", render.Plain(line.Modality, wide), line.Detail)
			continue
		} else if !line.First {
			slot = ""
		}
		_, _ = fmt.Fprintf(columns, "%s\t%s\t%s\t%s\n", slot, render.Plain(line.Name, wide), render.Plain(line.Kind, wide), render.Plain(line.Detail, wide))
	}
	err := columns.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Println(render.Plain(strings.TrimRight(line, " \n"), cmp.Or(max(width, 0), 3*wide)))
	}
	return err
}
