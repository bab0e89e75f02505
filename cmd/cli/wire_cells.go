package cli

import "github.com/spf13/cobra"

func cellsCommands(app *app) []*cobra.Command { return []*cobra.Command{newCell(app), newAtlas(app)} }
