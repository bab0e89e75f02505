package cli

import "github.com/spf13/cobra"

func studioCommands(app *app) []*cobra.Command {
	figure := &cobra.Command{
		Use: "figure", Short: "List, caption, review and export figures",
		Long:    "Every figure that a cell, an agent, omicos run or a pipeline shows is kept.\nThese commands list them, save them with a caption, review and export them.",
		Example: "  omicos figure list",
	}
	figure.AddCommand(figureCommands(app)...)
	figure.AddCommand(figureAssemblyCommands(app)...)
	return []*cobra.Command{figure}
}
