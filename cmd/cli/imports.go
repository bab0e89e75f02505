package cli

import "github.com/spf13/cobra"

func importsCommands(*app) []*cobra.Command { return nil }
