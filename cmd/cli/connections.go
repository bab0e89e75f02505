package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/agent/connections"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
)

func connectionsCommands(app *app) []*cobra.Command {
	command := &cobra.Command{
		Use: "connection COMMAND", Aliases: []string{"connections"}, Short: "Give the Scientist the tools of other MCP servers",
		Long: "A connection is an MCP server whose tools and resources the Scientist may use, with your approval of\n" +
			"each call. A new or edited one is disabled. Changes need a terminal.",
		Example: "  omicos connection add papers -- python3 papers_server.py\n  omicos connection enable papers --note 'for the literature review'",
	}
	command.AddCommand(
		newConnectionList(app), newConnectionShow(app), newConnectionSave(app, false), newConnectionSave(app, true),
		newConnectionControl(app, connections.Enable, "Start a server, and give the Scientist its tools"),
		newConnectionControl(app, connections.Disable, "Stop a server, and take its tools away"),
		newConnectionControl(app, connections.Reconnect, "Start an enabled server again, with your present variables"),
		newConnectionControl(app, connections.Remove, "Stop a server, and take it off the list"),
		newConnectionExport(app), newConnectionImport(app),
	)
	return []*cobra.Command{command}
}

// findConnection waits, if settled, while the server starts or stops.
func findConnection(ctx context.Context, client op.Client, name string, settled bool) (connections.Status, error) {
	for seen := uint64(0); ; {
		overview, err := connections.OpWatch.Call(ctx, client, connections.WatchInput{Seen: seen})
		if err != nil {
			return connections.Status{}, err
		}
		status, err := overview.Find(name)
		if seen = overview.Version; !settled || status.State != connections.Starting && status.State != connections.Stopping {
			return status, err
		}
	}
}

func newConnectionList(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "list", Short: "List the connections", Long: "List the project's connections. This starts none.",
		Example: "  omicos connection list", Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, _ []string) error {
		return printResult(*asJSON, func(overview connections.Overview) error {
			if len(overview.Connections) == 0 {
				note("this project has no connection; omicos connection add makes one")
				return nil
			}
			table := newTable()
			say(table, "NAME\tSTATUS\tTOOLS\tSERVER")
			for _, c := range overview.Connections {
				say(table, "%s\t%s\t%d\t%s", c.Config.ServerName, c.State, len(c.Tools), human.Headline(c.Config.Address(), 70))
			}
			return table.Flush()
		})(connections.OpWatch.Call(ctx, client, connections.WatchInput{}))
	})
	return command
}

func newConnectionShow(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "show NAME", Short: "Show a connection and its tools", Long: "Show a connection's settings, status and tools. Registered is no proof of health.",
		Example: "  omicos connection show papers", Args: cobra.ExactArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, arguments []string) error {
		return printResult(*asJSON, printConnection)(findConnection(ctx, client, arguments[0], false))
	})
	return command
}

func printConnection(c connections.Status) error {
	table := newTable()
	for _, fact := range c.Facts() {
		say(table, "%s\t%s", fact.Label, strings.ReplaceAll(fact.Text, "\n", "\n\t"))
	}
	return table.Flush()
}

func newConnectionControl(app *app, action connections.Action, short string) *cobra.Command {
	in := connections.ControlInput{Action: action}
	var yes bool
	command := &cobra.Command{
		Use: string(action) + " NAME", Short: short, Long: short + ". It needs a terminal.", Args: cobra.ExactArgs(1),
		Example: "  omicos connection " + string(action) + " papers --note 'for the literature review'",
	}
	asJSON := addJSONFlag(command)
	command.Flags().StringVar(&in.Note, "note", "", "why, for the record (`TEXT`)")
	command.Flags().IntVar(&in.Revision, "revision", 0, "refuse unless the connection is still at revision `N`")
	if action == connections.Enable {
		command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	}
	if action != connections.Remove {
		_ = command.MarkFlagRequired("note")
	}
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, arguments []string) error {
		c, err := findConnection(ctx, client, arguments[0], false)
		if err != nil {
			return err
		}
		if action == connections.Enable && !yes && isTerminal(os.Stdin) {
			for _, fact := range c.Config.Facts() {
				say(os.Stderr, "%s: %s", fact.Label, fact.Text)
			}
			if sure, err := confirm("Enable it? A command runs with your own permissions."); err != nil || !sure {
				return errors.Join(err, errors.New("nothing was changed"))
			}
		}
		if in.ID, in.OperationID = c.ID, uuid.NewString(); in.Revision == 0 {
			in.Revision = c.Revision
		}
		if _, err := connections.OpControl.Call(ctx, client, in); err != nil || action == connections.Remove {
			return err
		}
		c, err = findConnection(ctx, client, c.ID, true)
		if err = printResult(*asJSON, printConnection)(c, err); err == nil && c.State == connections.Failed {
			return exitError{code: exitFailure}
		}
		return err
	})
	return command
}
