package cli

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"omicos/data/table"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/ui"
	"omicos/ui/tableview"
)

func tableCommands(app *app) []*cobra.Command { return []*cobra.Command{newHead(), newView(app)} }

// addTableFlags returns the options, once the flags have been parsed.
func addTableFlags(command *cobra.Command) func() table.Options {
	var options table.Options
	flags := command.Flags()
	flags.StringVar(&options.Sheet, "sheet", "", "a workbook's sheet, by `NAME` or number")
	flags.StringVar(&options.Separator, "sep", "", "the `CHARACTER` between values, or tab or space, if the guess is wrong")
	flags.IntVar(&options.HeaderLine, "header", 0, "the `LINE` that names the columns, if the guess is wrong")
	noHeader := flags.Bool("no-header", false, "take the first line for a row")
	return func() table.Options {
		if *noHeader {
			options.HeaderLine = table.NoHeader
		}
		options.Separator = cmp.Or(map[string]string{"tab": "\t", `\t`: "\t", "space": " "}[options.Separator], options.Separator)
		return options
	}
}

func newHead() *cobra.Command {
	command := &cobra.Command{
		Use: "head FILE", Short: "Print a table's first rows",
		Long: "Print the first rows of a CSV, TSV, Parquet, xlsx, VCF, BED, GTF, GFF, MTX, FASTA or FASTQ\n" +
			"file of any size, compressed or not. Values are shown as written.\n\n" +
			"A terminal gets the columns that fit, and a pipe all of them, separated by tabs.\n" +
			`The JSON is {"columns": [names], "rows": [[text]]}.`,
		Example: "  omicos data head counts.tsv.gz\n  omicos data head samples.xlsx --sheet batch2 -n 50 --json",
		Args:    cobra.ExactArgs(1),
	}
	count := command.Flags().IntP("rows", "n", 10, "print `N` rows")
	options, asJSON := addTableFlags(command), addJSONFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		if *count < 0 {
			return usageErrorf("-n cannot be negative")
		}
		return head(command.Context(), arguments[0], options(), *count, *asJSON)
	}
	return command
}

func head(ctx context.Context, path string, options table.Options, count int, asJSON bool) error {
	proc.MuteBuiltinPrint()
	file, err := table.Open(path, options)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	rows, err := file.Head(ctx, count)
	if err != nil {
		return err
	}
	const checkedBytes = 8 << 20
	damage := file.Check(ctx, checkedBytes)
	if damage != nil && asJSON {
		return damage
	}
	about := file.Describe()
	if err := printTable(about.Columns[:len(append(rows, about.Columns)[0])], rows, asJSON); err != nil {
		return err
	}
	if isTerminal(os.Stdout) && !asJSON && damage == nil {
		say(os.Stdout, "%s", about.Size())
	}
	if sheets := about.Layout.Sheets; len(sheets) > 1 && options.Sheet == "" {
		note("this is the sheet %s; --sheet picks from %s", about.Layout.Sheet, strings.Join(sheets, ", "))
	}
	for _, text := range about.Notes {
		note("%s: %s", path, text)
	}
	return damage
}

// printTable prints rows as JSON, aligned on a terminal, or else separated by tabs.
func printTable(columns []string, rows [][]string, asJSON bool) error {
	out := bufio.NewWriter(os.Stdout)
	if asJSON {
		// A row on each line reads better than a value on each, and a wide table is never held twice.
		list := func(cells []string) string { data, _ := jsonx.Marshal(cells); return string(data) }
		safe := strings.Clone
		if isTerminal(os.Stdout) {
			safe = human.Text
		}
		_, _ = out.WriteString(`{"columns": ` + safe(list(columns)) + `, "rows": [`)
		for i, row := range rows {
			_, _ = out.WriteString(strings.Repeat(",", min(i, 1)) + "\n  " + safe(list(row)))
		}
		_, _ = out.WriteString("\n]}\n")
		return out.Flush()
	}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		_, _ = out.WriteString(tableview.Print(columns, rows, cmp.Or(width, 80)))
		return out.Flush()
	}
	oneField := strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)
	for _, row := range slices.Concat([][]string{columns}, rows) {
		fields := make([]string, len(row))
		for i, cell := range row {
			fields[i] = oneField.Replace(cell)
		}
		say(out, "%s", strings.Join(fields, "\t"))
	}
	return out.Flush()
}

func newView(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "view FILE", Short: "Scroll, search, sort and filter a table",
		Long:    "Show any file that data head reads over the whole terminal. It is read as you go, and never\nchanged. Press ? for the keys.",
		Example: "  omicos data view deseq2.csv\n  omicos data view calls.vcf.gz",
		Args:    cobra.ExactArgs(1),
	}
	options := addTableFlags(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
			return usageErrorf("the viewer needs a terminal; with ssh add -t, or use omicos data head")
		}
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		return ui.ViewTable(w.config.UI, arguments[0], options())
	}
	return command
}
