package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"omicos/internal/human"
)

// misuse is the error for a command line that was not understood. It names the arguments that cobra only counts.
func misuse(command *cobra.Command, err error) error {
	given := command.Flags().Args()
	if wrong := command.ValidateArgs(given); wrong != nil && wrong.Error() == err.Error() && !command.HasSubCommands() {
		_, takes, _ := strings.Cut(command.Use, " ")
		if takes == "" {
			takes = "no arguments"
		}
		err = fmt.Errorf("%s takes %s, and was given %s", command.Name(), takes, human.Count(len(given), "argument"))
	}
	return usageErrorf("%w\nSee %s --help.", err, command.CommandPath())
}
