package cli

import "github.com/spf13/cobra"

func anndataCommands(*app) []*cobra.Command { return nil }
