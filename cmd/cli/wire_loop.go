package cli

import "github.com/spf13/cobra"

func loopCommands(*app) []*cobra.Command { return nil }
