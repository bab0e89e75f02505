package cli

import "github.com/spf13/cobra"

func loopCommands(app *app) []*cobra.Command {
	return []*cobra.Command{newResearch(app), newArtifact(app), newReport(app)}
}
