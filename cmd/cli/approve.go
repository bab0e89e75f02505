package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"omicos/approval"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/ui/approvals/sheet"
)

const needsTerminal = "It needs a terminal, even with --yes, and refuses code that runs in a kernel."

func newApprove(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "approve ID", Short: "Approve a request of an agent or a pipeline",
		Long: "Show all that a request would do, ask, and approve it once. With --for, that agent may also\n" +
			"call the tool unasked until the time is up, it disconnects, or you revoke the grant.\n\n" + needsTerminal + "\n" + noSandbox,
		Example: "  omicos approve 3fa8c1d2\n  omicos approve 3fa8c1d2 --for 15m\n" +
			"  omicos approve 3fa8c1d2 --for 1h --tools omicos_run_python,omicos_notebook_update",
	}
	in := approval.DecideInput{Verdict: approval.Verdict{Approve: true}}
	command.Flags().StringVarP(&in.Reason, "note", "m", "", "the note of a review; on an agent's proposal, it accepts that as well as saving it (`TEXT`)")
	span := command.Flags().Duration("for", 0, "also grant the tool to this agent for a `TIME`, such as 15m or 2h")
	command.Flags().StringSliceVar(&in.Tools, "tools", nil, "with --for, grant these tools (`A,B`) in place of the request's own")
	return deciding(app, command, func() (approval.DecideInput, string) {
		if in.Seconds = span.Seconds(); *span != 0 {
			return in, fmt.Sprintf("Approve this, and let the agent go on unasked for %s?", *span)
		}
		return in, "Approve this?"
	})
}

func newDeny(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "deny ID", Short: "Deny a request of an agent or a pipeline",
		Long:    "Show a request, ask, and deny it. Nothing of it happens, and whoever asked gets your reason.\n\n" + needsTerminal,
		Example: "  omicos deny 3fa8c1d2 --reason 'keep the raw counts in a layer first'",
	}
	var in approval.DecideInput
	command.Flags().StringVar(&in.Reason, "reason", "", "tell whoever asked this `TEXT`")
	return deciding(app, command, func() (approval.DecideInput, string) { return in, "Deny this?" })
}

// deciding completes a command that answers a request, given its answer and the question that confirms it.
func deciding(app *app, command *cobra.Command, answer func() (approval.DecideInput, string)) *cobra.Command {
	asJSON := addJSONFlag(command)
	yes := command.Flags().BoolP("yes", "y", false, "do not ask")
	command.Args = cobra.ExactArgs(1)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		in, question := answer()
		in.ID = arguments[0]
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		// The host has the last word. This only spares a question that could not count.
		if self := rpc.Relayed(w.caller()); self.Reserved(op.HumanOnly) != nil {
			return self.Reserved(op.HumanOnly)
		} else if !w.used() {
			return noRequest(in.ID)
		}
		return w.withHost(func(client *rpc.Client) error {
			ctx := context.Background()
			request, err := approval.OpGet.Call(ctx, client, approval.ID{ID: in.ID})
			if err == nil && request.State == approval.Waiting && !*yes {
				if err = printRequest(os.Stderr, request); err == nil {
					if *yes, err = confirm("\n" + question); err == nil && !*yes {
						err = errors.New("left as it is: the request still waits")
					}
				}
				if err == nil {
					in.Reason, err = noteFor(ctx, request, in.Verdict)
				}
			}
			if err == nil && request.Note == op.NoteNeeded && request.State == approval.Waiting && in.Reason == "" {
				err = usageErrorf("a review needs a note: give approve a --note, or deny a --reason")
			}
			if err != nil {
				return err
			}
			return printResult(*asJSON, printDecided)(approval.OpDecide.Call(ctx, client, in))
		})
	}
	return command
}

// noteFor asks for the note of an answer that takes one and has none yet.
func noteFor(ctx context.Context, request approval.Request, verdict approval.Verdict) (string, error) {
	switch {
	case verdict.Reason != "":
	case request.Note == op.NoteNeeded:
		return askNote(ctx, "Your note: ")
	case request.Note == op.NoteAccepts && verdict.Approve:
		fmt.Fprint(os.Stderr, "A note, to accept it now (empty keeps it as a draft): ")
		verdict.Reason, _ = typedLine(ctx)
	}
	return verdict.Reason, ctx.Err()
}

func printDecided(r approval.Request) error {
	say(os.Stdout, "Request %s is %s: %s", r.ID, r.State, summaryOf(r))
	if r.Grant != "" {
		say(os.Stdout, "To end the grant early: omicos approvals revoke %s", r.Grant)
	}
	return nil
}

// askOwner shows a request that has come up by itself, and takes the answer from the terminal. It gives up when ctx ends.
func askOwner(ctx context.Context, client op.Client, id string) error {
	const grantTime = 15 * time.Minute
	request, err := approval.OpGet.Call(ctx, client, approval.ID{ID: id})
	if err != nil || request.State != approval.Waiting {
		return err
	}
	if err := printRequest(os.Stderr, request); err != nil {
		return err
	}
	// What was typed before the request could be read is no answer to it.
	for err == nil {
		settling, cancel := context.WithTimeout(ctx, sheet.SettleTime)
		_, err = typedLine(settling)
		cancel()
	}
	in := approval.DecideInput{ID: id}
	for answered := false; !answered; {
		fmt.Fprintf(os.Stderr, "\nApprove? y: once, n: deny, g: grant this tool for %.0f min: ", grantTime.Minutes())
		line, err := typedLine(ctx)
		switch answered = true; strings.ToLower(line) {
		case "g":
			in.Seconds = grantTime.Seconds()
			fallthrough
		case "y", "yes":
			in.Approve = true
			in.Reason, err = noteFor(ctx, request, in.Verdict)
		case "n", "no":
			fmt.Fprint(os.Stderr, "Reason (optional): ")
			in.Reason, err = typedLine(ctx)
		default:
			answered = errors.Is(err, io.EOF)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			fmt.Fprintln(os.Stderr)
			return err
		}
	}
	_, err = approval.OpDecide.Call(ctx, client, in)
	return err
}

// typedLine reads a line from the terminal, and leaves no reader behind when ctx ends.
func typedLine(ctx context.Context) (string, error) {
	const pollMilliseconds = 50
	for ctx.Err() == nil {
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(unix.Stdin), Events: unix.POLLIN}}, pollMilliseconds); ready > 0 {
			line := make([]byte, 4096)
			size, err := os.Stdin.Read(line)
			return strings.TrimSpace(string(line[:size])), err
		}
	}
	return "", ctx.Err()
}
