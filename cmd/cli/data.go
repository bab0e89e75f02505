package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

func newData(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "data COMMAND",
		Short:   "Look at data files, and bring them in",
		Long:    "Look at a data file of any size without loading it, or bring one into the project.",
		Example: "  omicos data head counts.tsv.gz\n  omicos data info atlas.h5ad\n  omicos data import /scratch/run7/counts.csv data",
	}
	command.AddCommand(slices.Concat(tableCommands(app), browseCommands(app), anndataCommands(app), importsCommands(app))...)
	return command
}
