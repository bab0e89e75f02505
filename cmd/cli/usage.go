package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"omicos/internal/human"
)

// misuse is the error for a command line that was not understood. It names the arguments that cobra only counts.
func misuse(command *cobra.Command, err error) error {
	given := command.Flags().Args()
	if wrong := command.ValidateArgs(given); wrong != nil && wrong.Error() == err.Error() {
		_, takes, _ := strings.Cut(command.Use, " ")
		if !command.HasSubCommands() {
			err = fmt.Errorf("%s takes %s, and was given %s", command.Name(), cmp.Or(takes, "no arguments"), human.Count(len(given), "argument"))
		} else if len(given) > 0 && takes == "" {
			err = unknownCommand(command, given[0])
		}
	}
	return usageErrorf("%w\nSee %s --help.", err, command.CommandPath())
}

func unknownCommand(group *cobra.Command, word string) error {
	group.SuggestionsMinimumDistance = 2
	if near := group.SuggestionsFor(word); len(near) > 0 {
		return fmt.Errorf("%s has no command %q; did you mean %s?", group.CommandPath(), word, strings.Join(near, " or "))
	}
	return fmt.Errorf("%s has no command %q", group.CommandPath(), word)
}

// checkGroup refuses a word that is none of a group's commands, for which cobra would show the help and succeed.
func checkGroup(command *cobra.Command, rest []string) error {
	if command.Runnable() || !command.HasParent() || command.ParseFlags(rest) != nil || command.Flags().NArg() == 0 {
		return nil
	}
	return misuse(command, unknownCommand(command, command.Flags().Arg(0)))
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
