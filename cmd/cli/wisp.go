package cli

import (
	"context"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"omicos/agent/wisp"
	"omicos/internal/human"
)

func newWisp(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "wisp [PROJECT]", Short: "List your Wisp Science projects, or summarize one",
		Long: "List your Wisp Science projects, or summarize the one with this name or ID, or a part of it.\n" +
			"It reads a copy of Wisp's database, and changes nothing there.",
		Example: "  omicos wisp\n  omicos wisp --query atlas\n  omicos wisp 'Liver atlas' --json", Args: cobra.MaximumNArgs(1),
	}
	asJSON := addJSONFlag(command)
	query := command.Flags().StringP("query", "q", "", "list only projects with this `TEXT` in their name, ID or description")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		reader := wisp.For(new(w.caller()))
		if len(arguments) == 0 {
			return printResult(*asJSON, printWispProjects)(reader.List(context.Background(), *query))
		}
		return printResult(*asJSON, printWispSnapshot)(reader.Snapshot(context.Background(), arguments[0]))
	}
	return command
}

func printWispProjects(listing wisp.Listing) error {
	table := newTable()
	say(table, "PROJECT\tSESSIONS\tRUNS\tARTIFACTS\tNOTES\tCHANGED\tID")
	for _, p := range listing.Projects {
		say(table, "%s\t%d\t%d\t%d\t%d\t%s\t%s", human.Headline(p.Name, 40), p.Sessions, p.Runs, p.Artifacts, p.ResearchNodes, day(p.UpdatedAt), p.ID)
	}
	return table.Flush()
}

func printWispSnapshot(s wisp.Snapshot) error {
	say(os.Stdout, "%s\n%s", strings.TrimSpace(s.Name+"\n"+s.Description), s.WorkspaceDir)
	table := newTable()
	say(table, "\nSessions (%d)", s.Sessions)
	for _, session := range s.RecentSessions {
		say(table, "  %s\t%s\t%s", day(session.UpdatedAt), session.Status, human.Headline(session.Title, 60))
	}
	say(table, "\nRuns (%d)", s.Runs)
	for _, run := range s.RecentRuns {
		if run.ExitCode != nil && *run.ExitCode != 0 {
			run.Status += ", exit " + strconv.FormatInt(*run.ExitCode, 10)
		}
		say(table, "  %s\t%s\t%s", day(run.EndedAt), run.Status, human.Headline(run.Title, 60))
	}
	say(table, "\nArtifacts (%d)", s.Artifacts)
	for _, artifact := range s.RecentArtifacts {
		say(table, "  %s\t%s", day(artifact.CreatedAt), artifact.Filename)
	}
	say(table, "\nResearch notes (%d)", s.ResearchNodes)
	for _, group := range s.ResearchNodeGroups {
		say(table, "  %s (%d)\t%s", group.Kind, group.Count, strings.Join(group.Titles, "; "))
	}
	if s.LastUserExcerpt != nil {
		say(table, "\nLast request\n  %s", human.Headline(*s.LastUserExcerpt, 200))
	}
	if s.WispMd != nil {
		say(table, "\nWISP.md\n%s", strings.TrimSpace(*s.WispMd))
	}
	return table.Flush()
}

func day(seconds *int64) string {
	if seconds == nil {
		return "-"
	}
	return time.Unix(*seconds, 0).Format(time.DateOnly)
}
