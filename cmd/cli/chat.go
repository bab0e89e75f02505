package cli

import "github.com/spf13/cobra"

func chatCommands(*app) []*cobra.Command { return nil }
