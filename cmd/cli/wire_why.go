package cli

import "github.com/spf13/cobra"

func whyCommands(*app) []*cobra.Command { return nil }
