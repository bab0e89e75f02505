package cli

import "github.com/spf13/cobra"

func newTUI(*app) *cobra.Command {
	return &cobra.Command{Use: "tui [NOTEBOOK|DIR]", Short: "Open the workbench"}
}
