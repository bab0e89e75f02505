package cli

import "github.com/spf13/cobra"

func connectionsCommands(*app) []*cobra.Command { return nil }
