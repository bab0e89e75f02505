package cli

import "github.com/spf13/cobra"

func pipelineCommands(*app) []*cobra.Command { return nil }
