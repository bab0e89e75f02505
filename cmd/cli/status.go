package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"omicos/execution"
	"omicos/host"
	"omicos/internal/human"
	"omicos/internal/op"
)

func newStatus(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "status", Short: "Show the project's host and kernels",
		Long:    "Show the project's host and kernels. It starts neither.",
		Example: "  omicos status\n  omicos status --json", Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		report := struct {
			Running bool `json:"running"`
			host.Status
		}{Status: host.Status{Project: w.project.Root}}
		client, err := host.Attach(w.project, w.caller())
		if err == nil {
			defer client.Close()
			report.Running = true
			report.Status, err = host.OpStatus.Call(context.Background(), client, op.None{})
		}
		switch {
		case err != nil && !errors.Is(err, host.ErrNotRunning):
			return err
		case *asJSON:
			return printJSON(report)
		case !report.Running:
			say(os.Stdout, "Project  %s\nHost     not running; omicos tui or omicos exec starts it", w.project.Root)
			return nil
		}
		return printStatus(report.Status)
	}
	return command
}

func printStatus(status host.Status) error {
	say(os.Stdout, "Project  %s\nHost     PID %d on %s, up %s, omicos %s", status.Project,
		status.Process.PID, status.Process.Host, human.Duration(time.Since(status.StartedAt)), status.Release)
	notes := []string{status.Warning, status.Paused}
	table := newTable()
	if len(status.Kernels) == 0 {
		say(table, "Kernels  none")
	} else {
		say(table, "\nKERNEL\tLANGUAGE\tSTATE\tMEMORY\tINTERPRETER")
	}
	for _, k := range status.Kernels {
		name, state, memory := human.Headline(k.Name, 60), string(k.State), "-"
		if k.Current {
			name += " (current)"
		}
		if k.Queued > 0 {
			state += fmt.Sprintf(", %d queued", k.Queued)
		}
		if k.MemoryBytes > 0 {
			memory = human.Bytes(k.MemoryBytes)
		}
		say(table, "%s\t%s\t%s\t%s\t%s", name, strings.TrimSpace(k.Language.Title()+" "+k.Version), state, memory, cmp.Or(k.Executable, "-"))
		if notes = append(notes, k.Mismatch); k.State == execution.Cold {
			notes = append(notes, k.Name+": "+k.LastEnd)
		}
	}
	for _, text := range notes {
		if text != "" {
			say(table, "\nNote: %s", text)
		}
	}
	return table.Flush()
}

func newTable() *tabwriter.Writer { return tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0) }
