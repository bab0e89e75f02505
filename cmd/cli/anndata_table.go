package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"omicos/data/anndata"
	"omicos/data/table"
)

func newDataTable(app *app, name, rowsAre string) *cobra.Command {
	var (
		in          = anndata.CellsInput{Table: name}
		skip, count int
	)
	command := &cobra.Command{
		Use: name + " FILE", Short: fmt.Sprintf("Print a page of an h5ad file's %s (%s)", rowsAre, name),
		Long:    fmt.Sprintf("Print rows of %s from an .h5ad, .h5mu or 10x .h5 file, reading only those rows.\nA missing value is empty.", name),
		Example: fmt.Sprintf("  omicos data %[1]s atlas.h5ad\n  omicos data %[1]s atlas.h5ad --skip 500 -n 50 --json\n  omicos data %[1]s citeseq.h5mu --modality rna", name),
		Args:    cobra.ExactArgs(1),
	}
	command.Flags().IntVarP(&count, "rows", "n", 10, "print `N` rows")
	command.Flags().IntVar(&skip, "skip", 0, "leave out the first `N` rows")
	addModalityFlag(command, &in.Modality)
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		if in.Path = arguments[0]; skip < 0 || count < 0 {
			return usageErrorf("--rows and --skip are not negative")
		}
		return app.withReader(func(reader anndata.Reader) error {
			summary, err := reader.Summary(command.Context(), in.Part)
			if err == nil {
				summary, err = summary.Modality(in.Modality)
			}
			if err != nil {
				return err
			}
			header := summary.Header(name)
			in.Modified = summary.Modified
			in.Rows, in.Columns = table.Run(skip, max(0, min(count, header.Rows-skip))), table.Run(0, len(header.Columns))
			rows, err := reader.Cells(command.Context(), in)
			if err != nil {
				return err
			}
			return printTable(header.Columns, rows, *asJSON)
		})
	}
	return command
}

func addModalityFlag(command *cobra.Command, name *string) {
	command.Flags().StringVar(name, "modality", "", "use this modality of an .h5mu file, or genome of a 10x v2 file (`NAME`)")
}
