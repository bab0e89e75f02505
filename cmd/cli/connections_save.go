package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/agent/connections"
	"omicos/internal/op"
	"omicos/internal/rpc"
)

func newConnectionSave(app *app, edit bool) *cobra.Command {
	command := &cobra.Command{
		Use: "add NAME (--url URL | -- COMMAND [ARGUMENT]...)", Short: "Save a connection, disabled", Args: cobra.MinimumNArgs(1),
		Long: "Save a connection, disabled. Nothing is started or installed. A command runs in the project, without a shell.\n" +
			"Secrets are references to your variables, whose names you list in mcp_secret_env_names, under [chat].",
		Example: "  omicos connection add papers --env 'NCBI_KEY=$MY_NCBI_KEY' -- python3 papers_server.py\n" +
			"  omicos connection add lims --url https://lims.example.org/mcp --header 'Authorization=Bearer $LIMS_TOKEN'",
	}
	if edit {
		command.Use, command.Short = "edit NAME [-- COMMAND [ARGUMENT]...]", "Change a connection, which disables it"
		command.Long = "Change what you name, and disable the connection. --env and --header replace all earlier ones; give '' for none."
		command.Example = "  omicos connection edit papers --timeout 2m"
	}
	asJSON, flags := addJSONFlag(command), command.Flags()
	title := flags.String("title", "", "what people call it (`TEXT`)")
	address := flags.String("url", "", "a streamable HTTP server, on https or localhost (`URL`)")
	timeout := flags.Duration("timeout", connections.DefaultTimeout, "how long a call may take, from 1s to 5m")
	env := flags.StringArray("env", nil, "give the command a variable, as `'NAME=$VARIABLE'`")
	headers := flags.StringArray("header", nil, "send a header, as `'Name=Bearer $VARIABLE'`")
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, arguments []string) (err error) {
		in := connections.SaveInput{Config: connections.Config{ServerName: arguments[0]}}
		if edit {
			c, err := findConnection(ctx, client, arguments[0], false)
			if err != nil {
				return err
			}
			in.ID, in.Revision, in.Title, in.Config = c.ID, c.Revision, c.Title, c.Config
		}
		config := &in.Config
		switch program := arguments[1:]; {
		case len(program) > 0 && *address != "" || len(program) == 0 && *address == "" && !edit:
			return usageErrorf("give either --url, or a command after --")
		case len(program) > 0:
			config.Transport, config.Command, config.Args, config.URL, config.Headers = connections.Stdio, program[0], program[1:], "", nil
		case *address != "":
			config.Transport, config.URL, config.Command, config.Args, config.Env = connections.HTTP, *address, "", nil, nil
		}
		if flags.Changed("title") {
			in.Title = *title
		}
		if flags.Changed("timeout") || !edit {
			config.TimeoutMs = int(timeout.Milliseconds())
		}
		if flags.Changed("env") {
			config.Env, err = connections.ParseReferences(*env)
		}
		if flags.Changed("header") && err == nil {
			config.Headers, err = connections.ParseReferences(*headers)
		}
		if err != nil {
			return err
		}
		return saveConnection(ctx, client, in, *asJSON)
	})
	return command
}

func saveConnection(ctx context.Context, client op.Client, in connections.SaveInput, asJSON bool) error {
	in.OperationID = uuid.NewString()
	return printResult(asJSON, func(c connections.Connection) error {
		say(os.Stdout, "Saved %s, disabled. To use it: omicos connection enable %[1]s --note WHY", c.Config.ServerName)
		return nil
	})(connections.OpSave.Call(ctx, client, in))
}

func newConnectionExport(app *app) *cobra.Command {
	return &cobra.Command{
		Use: "export NAME", Short: "Print a connection for another project", Long: "Print a connection as JSON, with no secret and no access.",
		Example: "  omicos connection export papers > papers.json", Args: cobra.ExactArgs(1),
		RunE: app.onHost(func(ctx context.Context, client *rpc.Client, arguments []string) error {
			c, err := findConnection(ctx, client, arguments[0], false)
			if err != nil {
				return err
			}
			return printJSON(c.Export())
		}),
	}
}

func newConnectionImport(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "import FILE", Short: "Save an exported connection, disabled", Long: "Save a connection that omicos connection export wrote. It is disabled, whatever the file says.",
		Example: "  omicos connection import papers.json", Args: cobra.ExactArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, arguments []string) error {
		in, err := connections.ReadExport(arguments[0])
		if err != nil {
			return fmt.Errorf("%s: %w", arguments[0], err)
		}
		return saveConnection(ctx, client, in, *asJSON)
	})
	return command
}
