package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"omicos/data/imports"
	"omicos/internal/human"
	"omicos/internal/op"
)

const exitInterrupted = 130

// importFollower reports imports in their order, with a line of progress on a terminal.
type importFollower struct {
	asJSON, background bool
	// feeding means that the import needs this process.
	feeding bool
}

func (f *importFollower) addFlags(command *cobra.Command) {
	command.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&f.background, "background", false, "print the IDs and return; the host goes on")
}

func (f *importFollower) follow(ctx context.Context, client op.Client, outcomes []imports.Outcome) error {
	var ids []string
	for _, outcome := range outcomes {
		if outcome.ID != "" {
			ids = append(ids, outcome.ID)
		} else if strings.Contains(outcome.Refusal, outcome.Name) {
			note("%s", outcome.Refusal)
		} else {
			note("%s: %s", outcome.Name, outcome.Refusal)
		}
	}
	receipts, err := imports.OpReceipts.Call(ctx, client, ids)
	problems := len(outcomes) - len(ids)
	watching, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	for i := 0; i < len(receipts) && err == nil; i++ {
		receipt, place := &receipts[i], ""
		if len(receipts) > 1 {
			place = fmt.Sprintf("[%d/%d] ", i+1, len(receipts))
		}
		if !f.background && receipt.State.Moving() {
			*receipt, err = awaitImport(watching, client, receipt.ID, place)
		}
		switch {
		case err != nil:
		case !f.background && receipt.State != imports.Completed:
			problems++
			note("%s%s is %s: %s (import %s)", place, receipt.Target, receipt.State, cmp.Or(receipt.Error, "that was asked for elsewhere"), receipt.ID)
		case f.asJSON:
		case f.background:
			say(os.Stdout, "%s  %s  %s", receipt.ID, receipt.State, receipt.Target)
		default:
			say(os.Stdout, "%s%s  %s", place, receipt.Target, importDetail(*receipt))
		}
	}
	if err == nil && f.asJSON {
		err = printJSON(receipts)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case watching.Err() != nil && f.feeding:
		return exitError{exitInterrupted, errors.New("paused; to resume, run the same import again with the same input")}
	case watching.Err() != nil:
		return exitError{exitInterrupted, errors.New("the host goes on with it; see omicos data imports, or stop it with omicos data pause --all")}
	case op.CodeOf(err) == op.Gone:
		return errors.New("the project's host went away; run the same command again to resume")
	case err != nil || problems == 0:
		return err
	case len(outcomes) > 1 && !f.background:
		return fmt.Errorf("%d of %d files were not imported; the same command tries those again", problems, len(outcomes))
	}
	return exitError{code: exitFailure}
}

func awaitImport(ctx context.Context, client op.Client, id, place string) (imports.Receipt, error) {
	draw := func(string) {}
	if isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb" {
		draw = func(line string) { _, _ = os.Stderr.WriteString("\r" + line + ansi.EraseLineRight) }
	}
	defer draw("")
	for {
		receipt, err := imports.OpFollow.Call(ctx, client, id)
		if err != nil || !receipt.State.Moving() {
			return receipt, err
		}
		width, _, _ := term.GetSize(int(os.Stderr.Fd()))
		width = cmp.Or(width, 80) - 1
		detail := cmp.Or(importDetail(receipt), string(receipt.State))
		draw(human.Headline(place+human.Headline(receipt.Name, max(12, width-len(place+detail)-2))+"  "+detail, width))
	}
}

func importDetail(r imports.Receipt) string {
	of := func(done, total int64) string {
		if total == 0 {
			return human.Bytes(done)
		}
		return fmt.Sprintf("%d%% of %s", done*100/total, human.Bytes(total))
	}
	switch p := r.Progress; {
	case r.State == imports.Completed:
		return fmt.Sprintf("%s  %s  sha256:%s", human.Bytes(r.Received), r.Verification, r.SHA256)
	case r.State == imports.Paused:
		return strings.TrimSuffix(of(r.Received, *cmp.Or(r.Total, new(int64)))+"; "+r.Error, "; ")
	case p == nil:
		return r.Error
	default:
		detail := of(p.Done, p.Of) + "  " + human.Bytes(p.BytesPerSecond) + "/s"
		if p.Checking {
			detail = "checking " + detail
		}
		if p.SecondsLeft > 0 {
			detail += "  " + p.Left() + " left"
		}
		return detail
	}
}
