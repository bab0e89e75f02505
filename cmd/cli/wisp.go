package cli

import "github.com/spf13/cobra"

func wispCommands(*app) []*cobra.Command { return nil }
