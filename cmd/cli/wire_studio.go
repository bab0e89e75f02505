package cli

import "github.com/spf13/cobra"

func studioCommands(*app) []*cobra.Command { return nil }
