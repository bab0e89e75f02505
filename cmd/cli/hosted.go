package cli

import (
	"context"

	"github.com/spf13/cobra"

	"omicos/internal/op"
	"omicos/internal/rpc"
)

// onHost is the RunE of a command that needs only the project's host.
func (a *app) onHost(run func(ctx context.Context, client *rpc.Client, arguments []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, arguments []string) error {
		w, err := a.workspace(".")
		if err != nil {
			return err
		}
		return w.withHost(func(client *rpc.Client) error { return run(command.Context(), client, arguments) })
	}
}

// printResult takes a command's result and prints it, as JSON or for a person.
func printResult[T any](asJSON bool, forPerson func(T) error) func(T, error) error {
	return func(result T, err error) error {
		switch {
		case err != nil:
			return err
		case asJSON:
			return printJSON(result)
		}
		return forPerson(result)
	}
}

// asking completes a command that asks the host for something, and prints it as JSON or for a person.
func asking[Out any](app *app, command *cobra.Command, ask func(context.Context, op.Client, []string) (Out, error), forPerson func(Out) error) *cobra.Command {
	asJSON := addJSONFlag(command)
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, arguments []string) error {
		return printResult(*asJSON, forPerson)(ask(ctx, client, arguments))
	})
	return command
}

// calling is asking for one operation, whose input comes from the arguments.
func calling[In, Out any](app *app, command *cobra.Command, def op.Def[In, Out], input func([]string) In, forPerson func(Out) error) *cobra.Command {
	return asking(app, command, func(ctx context.Context, client op.Client, arguments []string) (Out, error) {
		return def.Call(ctx, client, input(arguments))
	}, forPerson)
}

func noInput([]string) op.None { return op.None{} }
