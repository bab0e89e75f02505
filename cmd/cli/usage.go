package cli

import (
	"fmt"
	"slices"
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

// anyListWord takes ls for list and the reverse, and either after a command that lists by itself, as in omicos env list.
func anyListWord(root *cobra.Command, arguments []string) []string {
	isListWord := func(word string) bool { return word == "list" || word == "ls" }
	command, rest, _ := root.Find(arguments)
	if len(rest) == 0 || !isListWord(rest[0]) || command.Parent() != root {
		return arguments
	}
	at := len(arguments) - len(rest)
	if sub := slices.IndexFunc(command.Commands(), func(sub *cobra.Command) bool { return isListWord(sub.Name()) }); sub >= 0 {
		return slices.Replace(slices.Clone(arguments), at, at+1, command.Commands()[sub].Name())
	} else if strings.HasPrefix(command.Short, "List") {
		return slices.Delete(slices.Clone(arguments), at, at+1)
	}
	return arguments
}
