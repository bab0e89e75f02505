package cli

import "github.com/spf13/cobra"

func tableCommands(*app) []*cobra.Command { return nil }
