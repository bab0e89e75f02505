package cli

import "github.com/spf13/cobra"

func figureCommands(*app) []*cobra.Command { return nil }
