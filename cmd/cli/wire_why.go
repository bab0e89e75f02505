package cli

import "github.com/spf13/cobra"

func whyCommands(app *app) []*cobra.Command { return []*cobra.Command{newWhy(app), newBundle(app)} }
