package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/rpc"
	"omicos/kernel"
	"omicos/notebook/document"
	"omicos/store"
)

type historyOptions struct {
	execution.HistoryInput
	export      string
	wholeOutput bool
	asJSON      *bool
}

func newHistory(app *app) *cobra.Command {
	var options historyOptions
	command := &cobra.Command{
		Use: "history [ID]", Short: "List past executions, or show one's receipt",
		Long: "List past executions, newest first and 50 at a time, or show one's receipt.\n" +
			"An ID may be cut to its first eight characters. It runs nothing.",
		Example: "  omicos history\n  omicos history --state failed --query leiden\n" +
			"  omicos history 3f2a9c1e --output\n  omicos history --export session.ipynb",
		Args: cobra.MaximumNArgs(1),
	}
	flags := command.Flags()
	options.asJSON = addJSONFlag(command)
	flags.StringVarP(&options.Language, "language", "l", "", "only python or r")
	flags.StringVar((*string)(&options.State), "state", "", "only queued, running, succeeded, failed, canceled or interrupted")
	flags.StringVarP(&options.Query, "query", "q", "", "only those with this `TEXT` in their code, output or error")
	flags.StringVar(&options.Before, "before", "", "continue from this `CURSOR`, which the page before gave")
	flags.BoolVar(&options.wholeOutput, "output", false, "print all of one execution's output, and follow it while it runs")
	flags.StringVar(&options.export, "export", "", "write one language's whole history to a new notebook (`FILE`, or - for standard output)")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		if options.wholeOutput && len(arguments) == 0 {
			return usageErrorf("--output needs an execution's ID")
		}
		if options.export != "" && (len(arguments) > 0 || options.State != "" || options.Query+options.Before != "") {
			return usageErrorf("--export writes all of one language's history, so it takes no filter but --language")
		} else if options.export != "" && options.export != "-" && !strings.EqualFold(filepath.Ext(options.export), ".ipynb") {
			return usageErrorf("--export writes an .ipynb file; omicos export turns that into a script")
		}
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		if !w.used() && len(arguments) == 0 && options.export == "" {
			return options.printPage(store.Page[execution.Receipt]{})
		}
		return w.withHost(func(client *rpc.Client) error { return options.run(client, arguments) })
	}
	return command
}

func (o historyOptions) run(client *rpc.Client, arguments []string) error {
	ctx := context.Background()
	if o.export != "" {
		language, err := kernel.ParseLanguage(o.Language)
		if err != nil {
			return usageErrorf("%w", err)
		}
		return document.ExportHistory(ctx, client, language, o.export)
	}
	if len(arguments) == 0 {
		page, err := execution.OpPage.Call(ctx, client, o.HistoryInput)
		if err != nil {
			return err
		}
		return o.printPage(page)
	}
	receipt, err := execution.OpGet.Call(ctx, client, execution.ID{ID: arguments[0]})
	switch {
	case err != nil:
		return err
	case o.wholeOutput:
		defer resetColours()
		_, err = execution.Follow(ctx, client, receipt.ID, printOutput, notePause)
		return err
	case *o.asJSON:
		return printJSON(receipt)
	}
	printReceipt(receipt)
	return nil
}

const timeLayout = "2006-01-02 15:04:05"

func (o historyOptions) printPage(page store.Page[execution.Receipt]) error {
	if *o.asJSON {
		return printJSON(page)
	}
	if len(page.Items) == 0 {
		say(os.Stdout, "No executions found.")
		return nil
	}
	table := newTable()
	say(table, "ID\tWHEN\tSTATE\tTOOK\tKERNEL\tCODE")
	for _, r := range page.Items {
		say(table, "%.8s\t%s\t%s\t%s\t%s\t%s", r.ID, r.CreatedAt.Local().Format("Jan 02 15:04"), r.State,
			human.Duration(r.Duration()), human.Headline(r.Kernel, 24), human.CodeHeadline(r.Code, 40))
	}
	if page.Next != "" {
		say(table, "\nFor older ones, add --before %s", page.Next)
	}
	return table.Flush()
}

func printReceipt(r execution.Receipt) {
	say(os.Stdout, "Execution    %s\nState        %s, %s\nQueued       %s\nBy           %s (operation %s)\nKernel       %s (generation %s)",
		r.ID, r.State, human.Duration(r.Duration()), r.CreatedAt.Local().Format(timeLayout),
		cmp.Or(r.By.String(), r.SessionID), r.OperationID, r.Kernel, cmp.Or(r.KernelGeneration, "none"))
	if by := r.CanceledBy.String(); by != "" {
		say(os.Stdout, "Canceled by  %s", by)
	}
	if env := r.Environment; env != nil {
		say(os.Stdout, "Environment  %s %s, %s (fingerprint %.12s)", env.Language.Title(), env.Version, env.Executable, env.Fingerprint)
	}
	for _, figure := range r.Artifacts {
		say(os.Stdout, "Figure       %s", figure.Path)
	}
	output := "Output"
	if r.Truncated {
		output = "The end of its output (--output prints all)"
	}
	for _, section := range [][2]string{{"Code", human.Visible(r.Code)}, {output, r.Output}, {"Error", r.Error}, {"Notes", strings.Join(r.Notes, "\n")}} {
		if text := strings.TrimRight(section[1], "\n"); text != "" {
			say(os.Stdout, "\n%s\n  %s", section[0], strings.ReplaceAll(text, "\n", "\n  "))
		}
	}
}
