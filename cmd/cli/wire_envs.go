package cli

import "github.com/spf13/cobra"

func envsCommands(app *app) []*cobra.Command { return []*cobra.Command{newEnv(app)} }
