package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"omicos/execution"
	"omicos/host"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/space"
)

func newStatus(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "status", Short: "Show the project's host and kernels",
		Long:    "Show the project's host and kernels. It starts neither.",
		Example: "  omicos status\n  omicos status --size\n  omicos status --json", Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	size := command.Flags().Bool("size", false, "show instead what omicos keeps on disk, by part")
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		if *size {
			return printResult(*asJSON, func(sizes space.Sizes) error {
				printSizes("This project, in "+sizes.Folder, sizes.Project)
				printSizes("Yours, outside projects", sizes.User)
				return nil
			})(space.Measure(w.project, w.config.Kernels.Checkpoints), nil)
		}
		report := struct {
			Running bool `json:"running"`
			host.Status
			// Remote is true if the host is on another node, and Place is its Slurm job, if any.
			Remote bool         `json:"remote,omitzero"`
			Place  kernel.Place `json:"place,omitzero"`
		}{Status: host.Status{Project: w.project.Root}}
		client, err := host.Attach(w.project, w.caller())
		if err == nil {
			defer client.Close()
			kernels, _ := execution.OpWatchKernels.Call(context.Background(), client, execution.WatchInput{})
			report.Running, report.Remote, report.Place = true, client.Node != "", kernels.Place
			report.Status, err = host.OpStatus.Call(context.Background(), client, op.None{})
			report.Warning = cmp.Or(report.Warning, host.OtherBuild(client))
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
		return printStatus(report.Status, report.Remote, report.Place)
	}
	return command
}

// describePlace is empty for a kernel without a profile or a job.
func describePlace(place kernel.Place) string {
	parts := []string{place.Profile, place.Node}
	if place.Profile != "" && place.Node != "" {
		parts = []string{place.Profile + " on " + place.Node}
	}
	if place.Job != "" {
		parts = append(parts, "job "+place.Job)
	}
	if !place.EndsAt.IsZero() {
		parts = append(parts, place.TimeLeft()+" left")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func printStatus(status host.Status, remote bool, place kernel.Place) error {
	node := status.Process.Host
	if remote {
		node += " (not this node)"
	}
	say(os.Stdout, "Project  %s\nHost     PID %d on %s, up %s, omicos %s", status.Project,
		status.Process.PID, node, human.Duration(time.Since(status.StartedAt)), status.Release)
	if place.Job != "" {
		say(os.Stdout, "Runs in  %s", describePlace(place))
	}
	if len(status.Work) > 0 {
		say(os.Stdout, "Work     %s", strings.Join(status.Work, ", "))
	}
	where := func(text string) string { // a column only when it has something to say
		if slices.ContainsFunc(status.Kernels, func(k execution.KernelStatus) bool { return k.Place.Profile != "" }) {
			return cmp.Or(text, "-") + "\t"
		}
		return ""
	}
	notes := []string{status.Warning, status.Paused}
	table := newTable()
	if len(status.Kernels) == 0 {
		say(table, "Kernels  none")
	} else {
		say(table, "\nKERNEL\tLANGUAGE\tSTATE\tMEMORY\t%sINTERPRETER", where("WHERE"))
	}
	for _, k := range status.Kernels {
		name, state, memory := human.Headline(k.Name, 60), string(k.State), "-"
		if k.Current {
			name += " (current)"
		}
		if k.Place.Queued() {
			state = "waiting " + k.Place.Waited()
		}
		if k.Queued > 0 {
			state += fmt.Sprintf(", %d queued", k.Queued)
		}
		if k.MemoryBytes > 0 {
			memory = human.Bytes(k.MemoryBytes)
		}
		say(table, "%s\t%s\t%s\t%s\t%s%s", name, strings.TrimSpace(k.Language.Title()+" "+k.Version), state, memory,
			where(describePlace(k.Place)), cmp.Or(k.Executable, "-"))
		if notes = append(notes, k.Mismatch, k.Place.Waiting()); k.State == execution.Cold {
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
