package cli

import (
	"bufio"
	"context"
	"math"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"omicos/approval"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/store"
	"omicos/ui/approvals/sheet"
	"omicos/ui/theme"
)

func approvalsCommands(app *app) []*cobra.Command {
	return []*cobra.Command{newApprovals(app), newApprove(app), newDeny(app)}
}

const noSandbox = "Approvals prevent accidents. They are no sandbox against code that runs as you."

func newApprovals(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "approvals [ID]", Short: "List what waits for your approval, or show one request",
		Long: "List the requests of agents and pipelines that wait for you, and the grants in force.\n" +
			"With an ID, show all that one request would do, or what became of it.\n\n" + noSandbox,
		Example: "  omicos approvals\n  omicos approvals 3fa8c1d2\n  omicos approvals --log",
		Args:    cobra.MaximumNArgs(1),
	}
	asJSON := addJSONFlag(command)
	asLog := command.Flags().Bool("log", false, "list past decisions, the newest first")
	before := command.Flags().String("before", "", "with --log, go on from this `CURSOR`")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		w, err := app.workspace(".")
		switch *asLog = *asLog || *before != ""; {
		case err != nil:
			return err
		case w.used():
		case len(arguments) > 0:
			return noRequest(arguments[0])
		case *asLog:
			return printResult(*asJSON, printDecisions)(store.Page[approval.Request]{}, nil)
		default:
			return printResult(*asJSON, printOverview)(approval.Overview{}, nil)
		}
		return w.withHost(func(client *rpc.Client) error {
			switch ctx := context.Background(); {
			case len(arguments) > 0:
				show := func(request approval.Request) error { return printRequest(os.Stdout, request) }
				return printResult(*asJSON, show)(approval.OpGet.Call(ctx, client, approval.ID{ID: arguments[0]}))
			case *asLog:
				return printResult(*asJSON, printDecisions)(approval.OpLog.Call(ctx, client, approval.LogInput{Before: *before}))
			default:
				return printResult(*asJSON, printOverview)(approval.OpWatch.Call(ctx, client, approval.WatchInput{}))
			}
		})
	}
	command.AddCommand(&cobra.Command{
		Use: "revoke GRANT", Short: "End a grant",
		Long:    "End a grant, so that the agent must ask again. Code that already runs goes on.",
		Example: "  omicos approvals revoke 9b07e4aa", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			w, err := app.workspace(".")
			if err != nil {
				return err
			}
			return w.withHost(func(client *rpc.Client) error {
				grant, err := approval.OpRevoke.Call(context.Background(), client, approval.ID{ID: arguments[0]})
				if err == nil {
					say(os.Stdout, "Revoked: %s must ask again.", sheet.OneLine(sheet.Who(grant.Agent)))
				}
				return err
			})
		},
	})
	return command
}

func noRequest(id string) error {
	return op.Errorf(op.NotFound, "there is no request %q in this project; -C DIR picks another", id)
}

func printOverview(overview approval.Overview) error {
	table := newTable()
	if len(overview.Waiting) == 0 {
		say(table, "Nothing waits for you.")
	} else {
		say(table, "ID\tASKED\tBY\tTO")
		for _, r := range overview.Waiting {
			say(table, "%s\t%s\t%s\t%s", r.ID, r.AskedAt.Local().Format("Jan 02 15:04"), askerOf(r.From), summaryOf(r))
		}
		say(table, "\nomicos approve ID shows one in full, and then asks.")
	}
	if len(overview.Grants) > 0 {
		say(table, "\nGRANT\tUNTIL\tAGENT\tTOOLS")
	}
	for _, grant := range overview.Grants {
		say(table, "%s\t%s\t%s\t%s", grant.ID, grant.ExpiresAt.Local().Format("Jan 02 15:04"), askerOf(grant.Agent), sheet.OneLine(strings.Join(grant.Tools, ", ")))
	}
	return table.Flush()
}

func printDecisions(page store.Page[approval.Request]) error {
	table := newTable()
	if len(page.Items) == 0 {
		say(table, "No decisions yet.")
	} else {
		say(table, "ID\tWHEN\tOUTCOME\tASKED BY\tTO")
	}
	for _, r := range page.Items {
		say(table, "%s\t%s\t%s\t%s\t%s", r.ID, r.DecidedAt.Local().Format("Jan 02 15:04"), r.State, askerOf(r.From), summaryOf(r))
	}
	if page.Next != "" {
		say(table, "\nFor older ones, add --before %s", page.Next)
	}
	return table.Flush()
}

func askerOf(actor op.Actor) string { return human.Headline(sheet.OneLine(sheet.Who(actor)), 32) }

func summaryOf(r approval.Request) string {
	return human.Headline(sheet.OneLine(strings.TrimSuffix(r.Title+": "+r.Headline, ": ")), 56)
}

// printRequest shows a request as the Approvals pane does.
func printRequest(file *os.File, request approval.Request) error {
	profile := coloursOf(file)
	styles, err := theme.New(theme.Options{Profile: profile})
	if err != nil {
		return err
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	if width <= 0 {
		width = math.MaxInt32
	}
	buffered := bufio.NewWriter(file)
	coloured := &colorprofile.Writer{Forward: buffered, Profile: profile}
	title := sheet.Line{Text: styles.Pen(theme.Heading).Paint(sheet.OneLine(request.Title)) + styles.Pen(theme.Aside).Paint("  "+request.ID)}
	for _, line := range append([]sheet.Line{title}, sheet.Writer{Theme: styles}.Request(request)...) {
		_, _ = coloured.WriteString(strings.Join(line.Rows(width), "\n") + "\n")
	}
	return buffered.Flush()
}
