package cli

import "github.com/spf13/cobra"

func envsCommands(*app) []*cobra.Command { return nil }
