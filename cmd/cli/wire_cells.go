package cli

import "github.com/spf13/cobra"

func cellsCommands(*app) []*cobra.Command { return nil }
