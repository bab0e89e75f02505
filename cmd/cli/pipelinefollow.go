package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"omicos/approval"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/pipeline"
)

// follower prints a run as it goes: what its steps print, and on standard error a line for each change.
type follower struct {
	asJSON, quiet, detach *bool

	client *rpc.Client
	// own says that this command started the run.
	own bool
	// next is the first step that has not been told in full, and told the last line about it.
	next   int
	told   string
	toldAt time.Time
	log    pipeline.LogInput
	// asked is the gate's request that has been shown, and answers what is typed.
	asked   string
	answers chan string
}

func addFollowFlags(command *cobra.Command) *follower {
	return &follower{
		asJSON: addJSONFlag(command),
		quiet:  command.Flags().BoolP("quiet", "q", false, "do not print what the steps print"),
		detach: command.Flags().BoolP("detach", "d", false, "start the run and return at once"),
	}
}

// follow fails unless the run succeeds. With own, Ctrl+C cancels it.
func (f *follower) follow(client *rpc.Client, id string, own bool) error {
	f.client, f.own = client, own
	ctx, stopWatching := context.WithCancel(context.Background())
	defer stopWatching()
	defer resetColours()
	interrupts := make(chan os.Signal, 2)
	signal.Notify(interrupts, os.Interrupt)
	changes, lost := make(chan pipeline.Run), make(chan error, 1)
	go func() {
		for in := (pipeline.WatchInput{RunID: id}); ; {
			watched, err := pipeline.OpWatch.Call(ctx, client, in)
			if err != nil {
				lost <- err
				return
			}
			in.Seen = watched.Version
			changes <- *watched.Run
		}
	}()
	var run pipeline.Run
	for ticks := time.Tick(200 * time.Millisecond); run.ID == "" || run.State.Active() && !*f.detach; f.show(ctx, run) {
		select {
		case next := <-changes:
			if run.ID == "" {
				say(os.Stderr, "%s: run %.8s", next.Title, next.ID)
			}
			run = next
		case <-ticks:
		case answer := <-f.answers:
			f.answer(ctx, run, answer)
		case err := <-lost:
			return fmt.Errorf("%w; submitted jobs go on, and the same command takes the pipeline up again", err)
		case <-interrupts:
			if !own {
				return exitError{130, fmt.Errorf("no longer following; omicos pipeline show %.8s tells how it stands", id)}
			}
			own = false
			go func() {
				_, _ = pipeline.ToolControl.Call(ctx, client, pipeline.ControlInput{RunID: id, Action: pipeline.Cancel})
			}()
		}
	}
	return f.conclude(ctx, run)
}

func (f *follower) conclude(ctx context.Context, run pipeline.Run) error {
	if *f.asJSON {
		if err := printResult[pipeline.RunView](true, nil)(pipeline.OpRun.Call(ctx, f.client, pipeline.ID{ID: run.ID})); err != nil {
			return err
		}
	}
	switch {
	case run.State.Active():
		say(os.Stderr, "It runs in the background; omicos pipeline log %.8s --follow follows it.", run.ID)
	case run.State == pipeline.Succeeded:
		say(os.Stderr, "%s succeeded.", run.Title)
	default:
		return errors.New(run.Reason)
	}
	return nil
}

func (f *follower) show(ctx context.Context, run pipeline.Run) {
	if *f.detach {
		return
	}
	for ; f.next < len(run.Steps) && run.Steps[f.next].State != pipeline.Pending; f.next++ {
		step := run.Steps[f.next]
		if step.State.Active() {
			f.tell(step)
		}
		if step.State != pipeline.Reused && step.ExecutionID != "" && !*f.quiet && !*f.asJSON && (step.Samples == nil || step.Samples.Failed > 0 && !step.State.Active()) {
			f.printLog(ctx, step.ExecutionID)
		}
		if step.State.Active() {
			break
		}
		f.tell(step)
	}
	if run.State == pipeline.Waiting && run.Approval != f.asked {
		f.asked = run.Approval
		f.ask(ctx, run)
	}
}

// tell leaves out what only counts samples on, but for a line every few seconds.
func (f *follower) tell(step pipeline.StepStatus) {
	line := stepMark(step.State) + " " + step.ID + "  " + describeStep(step)
	sameState := strings.HasPrefix(f.told, stepMark(step.State)+" "+step.ID+" ")
	if line == f.told || sameState && step.Samples != nil && time.Since(f.toldAt) < 5*time.Second {
		return
	}
	f.told, f.toldAt = line, time.Now()
	say(os.Stderr, "%s", line)
}

func stepMark(state pipeline.State) string {
	return cmp.Or(map[pipeline.State]string{
		pipeline.Pending: " ", pipeline.Queued: "…", pipeline.Running: "▸", pipeline.Waiting: "?", pipeline.Succeeded: "✓", pipeline.Reused: "=",
	}[state], "✗")
}

func describeStep(step pipeline.StepStatus) string {
	facts := []string{string(step.State)}
	if step.State == pipeline.Waiting {
		return "waits at its gate"
	}
	if !step.StartedAt.IsZero() && !step.EndedAt.IsZero() {
		facts = append(facts, human.Duration(step.EndedAt.Sub(step.StartedAt)))
	}
	if step.PeakBytes > 0 && !step.State.Active() {
		facts = append(facts, human.Bytes(step.PeakBytes))
	}
	if samples := step.Samples; samples != nil {
		facts = append(facts, fmt.Sprintf("%d of %s done", samples.Succeeded+samples.Reused, human.Count(samples.Total, "sample")))
		if samples.Reused > 0 && step.State != pipeline.Reused {
			facts = append(facts, fmt.Sprint(samples.Reused, " reused"))
		}
		if samples.Failed > 0 {
			facts = append(facts, fmt.Sprint(samples.Failed, " failed"))
		}
	}
	if step.Job != "" {
		facts = append(facts, "job "+step.Job)
	}
	if step.Note == string(step.State) {
		step.Note = ""
	}
	return strings.TrimSuffix(strings.Join(facts, ", ")+": "+step.Note, ": ")
}

// printLog prints what is new in a log.
func (f *follower) printLog(ctx context.Context, executionID string) {
	if f.log.ExecutionID != executionID {
		f.log = pipeline.LogInput{ExecutionID: executionID}
	}
	for {
		log, err := pipeline.OpLog.Call(ctx, f.client, f.log)
		if err != nil {
			return
		}
		for _, output := range log.Outputs {
			printOutput(output)
		}
		if f.log.Offset = log.Offset; log.Ended || len(log.Outputs) == 0 {
			return
		}
	}
}

func (f *follower) ask(ctx context.Context, run pipeline.Run) {
	// A background job that read its terminal would be stopped.
	group, err := unix.IoctlGetInt(0, unix.TIOCGPGRP)
	if !isTerminal(os.Stdin) || err == nil && group != 0 && group != unix.Getpgrp() {
		say(os.Stderr, "  omicos approve %s lets it go on, and omicos deny %[1]s ends the run.", run.Approval)
		return
	}
	request, err := approval.OpGet.Call(ctx, f.client, approval.ID{ID: run.Approval})
	if err != nil {
		return
	}
	// Whoever started the run knows its code, and needs to see what the steps so far have printed.
	if !f.own {
		_ = printRequest(os.Stderr, request)
	} else {
		say(os.Stderr, "  It runs %s; omicos approvals %s shows the code.", strings.Join(run.BehindGate(), ", "), run.Approval)
	}
	fmt.Fprint(os.Stderr, "\nGo on? y runs it, n ends the run: ")
	if f.answers == nil {
		f.answers = make(chan string)
		go func() {
			for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
				f.answers <- strings.ToLower(strings.TrimSpace(lines.Text()))
			}
		}()
	}
}

func (f *follower) answer(ctx context.Context, run pipeline.Run, answer string) {
	if run.State != pipeline.Waiting {
		return
	}
	if yes := answer == "y" || answer == "yes"; yes || answer == "n" || answer == "no" {
		_, err := approval.OpDecide.Call(ctx, f.client, approval.DecideInput{ID: run.Approval, Verdict: approval.Verdict{Approve: yes}})
		if err == nil || op.CodeOf(err) == op.Gone {
			return
		}
		note("%v", err)
	}
	fmt.Fprint(os.Stderr, "Go on? y runs it, n ends the run: ")
}
