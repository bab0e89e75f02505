package cli

import "github.com/spf13/cobra"

func recordsCommands(app *app) []*cobra.Command {
	return []*cobra.Command{newPlan(app), newMethod(app), newMemory(app), newDossier(app), newSearch(app)}
}
