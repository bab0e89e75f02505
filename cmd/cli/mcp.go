package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"omicos/agent/mcpserver"
	"omicos/host"
	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/rpc"
)

func mcpCommands(app *app) []*cobra.Command {
	command := &cobra.Command{
		Use: "mcp", Short: "Serve the project's tools to an AI agent, over MCP",
		Long: "Serve the project's tools and skills on standard input and output, for an MCP client to start.\n" +
			"The agent works in your live kernels and notebooks. It must ask before it runs code or changes\n" +
			"anything: answer in the Approvals pane, or with omicos approve.\n\n" + noSandbox,
		Example: "  omicos mcp config\n  omicos -C ~/studies/pbmc mcp --toolsets all", Args: cobra.NoArgs,
	}
	toolsets := command.PersistentFlags().StringSlice("toolsets", nil, "offer these toolsets (`A,B`) beside the default one, or all")
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		options := mcpserver.Options{
			Project: w.project, Registry: host.Operations(), Toolsets: *toolsets, Caller: w.caller(),
			Connect: func(caller op.Caller) (*rpc.Client, error) { return host.Connect(w.project, caller) },
		}
		if _, _, err := mcpserver.Select(options.Registry, *toolsets); err != nil {
			return usageErrorf("%w", err)
		}
		if isTerminal(os.Stdin) {
			note("this waits for an MCP client; omicos mcp config shows how to set one up, and Ctrl+C ends it")
		}
		return mcpserver.Serve(context.Background(), options)
	}
	command.AddCommand(newMCPConfig(app, toolsets))
	return []*cobra.Command{command}
}

func newMCPConfig(app *app, toolsets *[]string) *cobra.Command {
	command := &cobra.Command{
		Use: "config [claude-code|codex|json|vscode]", Short: "Print the configuration for common MCP clients",
		Long: "Print what connects an MCP client to this project. It changes no file.\n" +
			"If the client runs on another machine, such as your laptop, name this one with --ssh.",
		Example: "  omicos mcp config\n  omicos mcp config claude-code --ssh ada@login.example.org\n  omicos mcp config json --toolsets all > .mcp.json",
		Args:    cobra.MaximumNArgs(1),
	}
	remote := command.Flags().String("ssh", "", "reach this machine as `HOST`, through ssh")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		if _, _, err := mcpserver.Select(host.Operations(), *toolsets); err != nil {
			return usageErrorf("%w", err)
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		server := []string{self, "-C", w.project.Root, "mcp"}
		if len(*toolsets) > 0 {
			server = append(server, "--toolsets", strings.Join(*toolsets, ","))
		}
		for _, interpreter := range []config.Interpreter{w.config.Kernels.Python, w.config.Kernels.Rscript} {
			if strings.HasPrefix(interpreter.Origin, "--") {
				server = append(server, interpreter.Origin, interpreter.Path)
			}
		}
		for _, setup := range mcpserver.Setups(server, *remote) {
			if len(arguments) == 0 {
				say(os.Stdout, "# %s\n%s\n", setup.Where, setup.Text)
			} else if arguments[0] == setup.Client {
				say(os.Stdout, "%s", setup.Text)
				return nil
			}
		}
		if len(arguments) > 0 {
			return usageErrorf("there is no client %q; use claude-code, codex, vscode, or json for most others", arguments[0])
		}
		say(os.Stdout, "# A client does not activate your environment. Name it in omicos.toml: python = \"PATH\"")
		return nil
	}
	return command
}
