package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/rpc"
	"omicos/kernel"
)

func newExec(app *app) *cobra.Command {
	var in execution.SubmitInput
	var language string
	command := &cobra.Command{
		Use:   "exec CODE|-",
		Short: "Run code in the project's kernel and print its output",
		Long: "Run code in the project's current kernel: that of the notebook that ran last, or else one in\n" +
			"the project's root. Variables stay for the next command. Exit 1 if the code fails.\n\n" +
			"Ctrl+C interrupts the code; a second one stops waiting for it. This is not a sandbox.",
		Example: "  omicos exec 'adata.obs.shape'\n  omicos exec --language r 'summary(counts)'\n  omicos exec --kernel qc.ipynb - < check.py",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.Flags().StringVarP(&language, "language", "l", "", "python (the default), r, or that of an installed Jupyter kernel")
	command.Flags().StringVar(&in.Kernel, "kernel", "", "use the kernel with this `NAME`, as omicos status lists it")
	command.Flags().StringVar(&in.OperationID, "operation-id", "", "name this run, so that a retry with the same `ID` does not repeat it")
	command.RunE = func(_ *cobra.Command, arguments []string) (err error) {
		if language != "" {
			if in.Language, err = kernel.ParseLanguage(language); err != nil {
				return usageErrorf("%w", err)
			}
		}
		in.Code, in.OperationID = arguments[0], cmp.Or(in.OperationID, uuid.NewString())
		in.Answerable = isTerminal(os.Stdin) && !*asJSON
		if in.Code == "-" {
			code, err := io.ReadAll(os.Stdin)
			if err != nil {
				return err
			}
			in.Code = strings.TrimPrefix(string(code), "\ufeff")
		}
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		return w.withHost(func(client *rpc.Client) error { return runExec(client, in, *asJSON) })
	}
	return command
}

func runExec(client *rpc.Client, in execution.SubmitInput, asJSON bool) error {
	ctx, stopWaiting := context.WithCancel(context.Background())
	defer stopWaiting()
	interrupts := make(chan os.Signal, 2)
	signal.Notify(interrupts, os.Interrupt)
	submitted, err := execution.OpSubmit.Call(ctx, client, in)
	if err != nil {
		return err
	}
	for _, warning := range []string{client.Welcome.Warning, submitted.Mismatch} {
		if warning != "" {
			note("%s", warning)
		}
	}
	id := submitted.Receipt.ID
	go func() {
		<-interrupts
		go func() { _, _ = execution.ToolCancel.Call(ctx, client, execution.CancelInput{ID: id}) }()
		<-interrupts
		stopWaiting()
	}()

	show, sawError := printOutput, false
	var widgets kernel.Collector // printed once, as they end up
	if asJSON {
		show = func(kernel.Output) {}
	}
	answerer := answerer{client: client, id: id}
	defer answerer.restore()
	defer resetColours()
	receipt, err := execution.Follow(ctx, client, id, func(output kernel.Output) {
		sawError = sawError || output.Type == kernel.Error
		if output.Type == kernel.InputRequest && in.Answerable {
			answerer.ask(output.Password)
		}
		if !output.IsWidget() {
			show(output)
		} else if !widgets.Update(output) {
			widgets.Add(output)
		}
	}, notePause)
	for _, output := range widgets.Outputs() {
		show(output)
	}
	switch {
	case errors.Is(err, context.Canceled):
		return exitError{130, errors.New("the code has not stopped yet; omicos stop --force ends its kernel")}
	case err != nil:
		return err
	case asJSON:
		if receipt, err = execution.OpGet.Call(ctx, client, execution.ID{ID: id}); err == nil {
			err = printJSON(receipt)
		}
	default:
		for _, figure := range receipt.Artifacts {
			note("figure: %s", figure.Path)
		}
	}
	if receipt.State == execution.Failed && receipt.Environment != nil {
		noteLack(receipt.Error, receipt.Environment.Executable)
	}
	switch {
	case err != nil || receipt.State == execution.Succeeded:
		return err
	case asJSON || sawError && receipt.State != execution.Canceled:
		return exitError{code: exitFailure}
	}
	return errors.New(receipt.Error)
}

func noteLack(failure, interpreter string) {
	if lack, found := kernel.Lacks(failure, interpreter); found {
		note("%s", lack)
	}
}

func notePause(reason string) { note("paused: %s", reason) }

// coloured is the terminal that has been sent a style, if one has.
var coloured *os.File

// resetColours keeps a style that was left on, such as hidden text, from the shell.
func resetColours() {
	if coloured != nil {
		_, _ = coloured.WriteString("\x1b[m")
	}
}

// printOutput passes text to a pipe as it is. A terminal gets its colours and no other control.
func printOutput(output kernel.Output) {
	file, text := os.Stdout, output.PlainText()
	if output.Name == kernel.Stderr || output.Type == kernel.Error {
		file = os.Stderr
	}
	if output.Type == kernel.ExecuteResult {
		text = execution.ShortResult(text)
	}
	switch terminal := isTerminal(file); {
	case terminal && os.Getenv("NO_COLOR") == "":
		if text = human.Coloured(text); strings.Contains(text, "\x1b") {
			coloured = file
		}
	case terminal || output.Type == kernel.Error || output.Type == kernel.DisplayData:
		text = human.Text(text)
	}
	_, _ = file.WriteString(text)
}

// answerer passes lines from the terminal to code that asks for them.
type answerer struct {
	client *rpc.Client
	id     string
	lines  *bufio.Reader
	modes  *term.State
}

func (a *answerer) ask(password bool) {
	if a.lines == nil {
		a.lines = bufio.NewReader(os.Stdin)
		a.modes, _ = term.GetState(int(os.Stdin.Fd()))
	}
	go func() {
		answer := execution.AnswerInput{ID: a.id}
		var err error
		if password {
			var line []byte
			line, err = term.ReadPassword(int(os.Stdin.Fd()))
			answer.Line = string(line)
		} else {
			answer.Line, err = a.lines.ReadString('\n')
		}
		answer.Line, answer.End = strings.TrimSuffix(answer.Line, "\n"), err != nil
		_, _ = execution.OpAnswer.Call(context.Background(), a.client, answer)
	}()
}

// restore turns echo back on if the code ended during a password.
func (a *answerer) restore() {
	if a.modes != nil {
		_ = term.Restore(int(os.Stdin.Fd()), a.modes)
	}
}
