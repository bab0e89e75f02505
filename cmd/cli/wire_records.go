package cli

import "github.com/spf13/cobra"

func recordsCommands(*app) []*cobra.Command { return nil }
