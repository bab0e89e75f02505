package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/agent/chat"
	"omicos/approval"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
)

func newAsk(app *app) *cobra.Command {
	var in chat.AskInput
	var persona string
	command := &cobra.Command{
		Use: "ask QUESTION|-", Short: "Ask the Scientist, and print the reply as it comes",
		Long: "Put a question to the project's conversation, the same as in the Chat pane. On a terminal you answer\n" +
			"its requests for approval here. Ctrl+C stops the reply; after a lost connection it goes on, and\n" +
			"omicos chat history has it. Exit 1 if the reply was stopped or failed.\n\nomicos chat --help shows how to add a model.",
		Example: "  omicos ask 'Is adata.X already normalized?'\n  omicos ask --persona pi 'Which project has stalled?'\n  omicos ask - < question.txt",
		Args:    cobra.MinimumNArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.Flags().StringVarP(&in.Model, "model", "m", "", "ask the model with this `NAME`, this once")
	command.Flags().StringVar(&persona, "persona", "", "ask the scientist or the pi, this once")
	command.Flags().BoolVar(&in.Fresh, "fresh", false, "keep all earlier messages from the model, from now on")
	command.Flags().StringVar(&in.OperationID, "operation-id", "", "name this question, so that a retry with the same `ID` only prints its answer")
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, arguments []string) error {
		in.Text, in.Persona, in.OperationID = strings.Join(arguments, " "), chat.Persona(strings.ToLower(persona)), cmp.Or(in.OperationID, uuid.NewString())
		if in.Text == "-" {
			text, err := io.ReadAll(io.LimitReader(os.Stdin, 2*utf8.UTFMax*chat.MaxShown))
			if err != nil {
				return err
			}
			in.Text = strings.TrimPrefix(string(text), "\ufeff")
		}
		return runAsk(ctx, client, in, *asJSON)
	})
	return command
}

func runAsk(ctx context.Context, client *rpc.Client, in chat.AskInput, asJSON bool) error {
	ctx, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	interrupts := make(chan os.Signal, 2)
	signal.Notify(interrupts, os.Interrupt)
	question, err := chat.OpAsk.Call(ctx, client, in)
	if err != nil {
		return err
	}
	go func() {
		<-interrupts
		go func() { _, _ = chat.OpStop.Call(ctx, client, op.None{}) }()
		<-interrupts
		stopWaiting()
	}()
	printer := &replyPrinter{ctx: ctx, client: client, silent: asJSON}
	answer, err := chat.Follow(ctx, client, question, printer)
	printer.endLine()
	switch used := answer.Tokens.Turn; {
	case errors.Is(err, context.Canceled):
		return exitError{code: 130}
	case err != nil:
		return err
	case asJSON:
		err = printJSON(answer)
	case used.Input > 0 && isTerminal(os.Stderr):
		note("%s: %d tokens in (%d cached), %d out", question.Model, used.Input, used.Cached, used.Output)
	}
	if err == nil && answer.Unfinished {
		return exitError{code: exitFailure}
	}
	return err
}

// replyPrinter implements chat.Follower. Only the model's text goes to standard output.
type replyPrinter struct {
	ctx     context.Context
	client  op.Client
	silent  bool
	midLine bool
	retryAt time.Time
	// stopAsking is set while requests are being put to the owner.
	stopAsking func()
}

func (p *replyPrinter) Text(piece string) {
	if piece = human.Text(piece); piece != "" && !p.silent {
		p.quiet()
		fmt.Print(piece)
		p.midLine = !strings.HasSuffix(piece, "\n")
	}
}

func (p *replyPrinter) Ended(message *chat.Message) {
	if p.endLine(); message.Note != "" {
		note("%s", message.Note)
	}
}

func (p *replyPrinter) Doing(live chat.Live) {
	if live.Retry != "" && !live.RetryAt.Equal(p.retryAt) {
		p.retryAt = live.RetryAt
		note("%s; trying again in %s", live.Retry, human.Duration(max(0, time.Until(live.RetryAt))))
	}
	if live.Tool != "" && p.stopAsking == nil {
		p.stopAsking = inBackground(p.ctx, p.putRequests)
	}
}

func (p *replyPrinter) quiet() {
	if p.stopAsking != nil {
		p.stopAsking()
		p.stopAsking = nil
	}
}

func (p *replyPrinter) endLine() {
	if p.quiet(); p.midLine {
		fmt.Println()
		p.midLine = false
	}
}

// putRequests shows each of the conversation's requests until it is answered, here or elsewhere.
func (p *replyPrinter) putRequests(ctx context.Context) {
	shown, withdraw := "", func() {}
	defer func() { withdraw() }()
	for seen := uint64(0); ; {
		overview, err := approval.OpWatch.Call(ctx, p.client, approval.WatchInput{Seen: seen})
		if err != nil {
			return
		}
		var request approval.Request
		if at := slices.IndexFunc(overview.Waiting, func(r approval.Request) bool { return r.From.Session == chat.Session }); at >= 0 {
			request = overview.Waiting[at]
		}
		if seen = overview.Version; request.ID == shown {
			continue
		}
		withdraw()
		shown, withdraw = request.ID, inBackground(ctx, func(ctx context.Context) {
			switch {
			case request.ID == "":
			case !isTerminal(os.Stdin):
				note("waiting for approval (%s); in a terminal, run omicos approve %s", request.Title, request.ID)
			default:
				if err := askOwner(ctx, p.client, request.ID); err != nil && ctx.Err() == nil {
					note("%v", err)
				}
			}
		})
	}
}

// inBackground starts work, and returns what ends it and waits for that.
func inBackground(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	return func() {
		cancel()
		<-done
	}
}
