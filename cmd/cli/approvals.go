package cli

import "github.com/spf13/cobra"

func approvalsCommands(*app) []*cobra.Command { return nil }
