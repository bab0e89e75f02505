package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/research/cells"
)

func newCellRun(app *app, project *cells.ProjectRef) *cobra.Command {
	command := &cobra.Command{
		Use: "run SCRIPT|-", Short: "Run a script as a new cell",
		Long: "Run a script in a fresh interpreter at the cell project's root, and record it with what it saves in figures/.\n" +
			"It finds params and seed set, and its random numbers seeded. This is not a sandbox.\n" +
			"Ctrl+C stops it; if the terminal is lost, it goes on. The exit code is 1 if the cell fails.",
		Example: "  omicos cell run profile.py --title 'TSS profile' -p window 2000 --input data/peaks.bed\n" +
			"  omicos cell run deseq.R --seed 7 --output results/de.csv", Args: cobra.ExactArgs(1),
	}
	var in cells.RunInput
	var given runFlags
	flags := command.Flags()
	flags.StringVarP(&in.Title, "title", "t", "", "what the cell does; by default the script's name")
	language := flags.StringP("language", "l", "", "python or R; by default as the script's name says, else the project's")
	in.Seed = flags.Int64("seed", 42, "seed for random numbers")
	flags.StringArrayVarP(&given.typed, "parameters", "p", nil, "set a parameter (`NAME VALUE`)")
	flags.StringArrayVarP(&given.raw, "parameters-raw", "r", nil, "set a parameter to text (`NAME VALUE`)")
	flags.StringArrayVarP(&given.files, "parameters-file", "f", nil, "read parameters from a YAML or JSON `FILE`")
	flags.StringArrayVarP(&in.Inputs, "input", "i", nil, "declare a `FILE` or folder that it reads, relative to the cell project")
	flags.StringArrayVarP(&in.Outputs, "output", "o", nil, "declare a `FILE` or folder that it writes outside figures/")
	return runningCell(app, command, project, func(ctx context.Context, client op.Client, arguments []string) (ran cells.Ran, err error) {
		values, err := given.parameters()
		if err != nil {
			return ran, err
		} else if in.Code, err = readScript(arguments[0]); err != nil {
			return ran, err
		}
		for _, paths := range [][]string{in.Inputs, in.Outputs} {
			for i := range paths {
				paths[i] = inCellProject(paths[i])
			}
		}
		extension := filepath.Ext(arguments[0])
		in.ProjectRef, in.Params = *project, cells.ParamsOf(values)
		in.Title = cmp.Or(in.Title, strings.Trim(strings.TrimSuffix(filepath.Base(arguments[0]), extension), "-"), "Untitled")
		in.Language = cmp.Or(cells.Language(*language), map[string]cells.Language{".py": cells.Python, ".r": cells.R}[strings.ToLower(extension)])
		return cells.ToolRun.Call(ctx, client, in)
	})
}

func newCellRerun(app *app, project *cells.ProjectRef) *cobra.Command {
	return runningCell(app, &cobra.Command{
		Use: "rerun CELL [SCRIPT|-]", Short: "Run a new version of a cell",
		Long:    "Run a new version of a cell, with its title, parameters, seed, inputs and outputs: from SCRIPT, or\nelse from the same code. The earlier version and its files are kept.",
		Example: "  omicos cell rerun cell_0001 profile.py\n  omicos cell rerun cell_0001", Args: cobra.RangeArgs(1, 2),
	}, project, func(ctx context.Context, client op.Client, arguments []string) (ran cells.Ran, err error) {
		in := cells.RerunInput{CellRef: cells.CellRef{ProjectRef: *project, CellID: arguments[0]}}
		var parent cells.Detail
		if len(arguments) == 2 {
			in.EditedCode, err = readScript(arguments[1])
		} else if parent, err = cells.OpDetail.Call(ctx, client, in.CellRef); parent.Problem != "" {
			err = errors.New(parent.Problem)
		}
		if in.EditedCode += parent.Code; err != nil {
			return ran, err
		}
		return cells.ToolRerun.Call(ctx, client, in)
	})
}

func readScript(name string) (string, error) {
	read := func() ([]byte, error) { return os.ReadFile(name) }
	if name == "-" {
		read = func() ([]byte, error) { return io.ReadAll(os.Stdin) }
	}
	code, err := read()
	if err == nil && !utf8.Valid(code) {
		err = fmt.Errorf("%s is not UTF-8 text; save it as that", name)
	}
	return string(code), err
}

func runningCell(app *app, command *cobra.Command, project *cells.ProjectRef, run func(context.Context, op.Client, []string) (cells.Ran, error)) *cobra.Command {
	asJSON := addJSONFlag(command)
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, arguments []string) error {
		ctx, leave := context.WithCancel(ctx)
		defer leave()
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		go func() {
			<-interrupts
			signal.Stop(interrupts)
			if stopped, _ := cells.OpStop.Call(ctx, client, cells.StopInput{ProjectRef: *project, OnlyOwn: true}); !stopped {
				leave() // it was still waiting for its turn
			}
		}()
		ran, err := run(ctx, client, arguments)
		if err = printResult(*asJSON, printRan)(ran, err); err == nil && ran.Status != cells.OK {
			return fmt.Errorf("%s failed; omicos history %.8s --output has all that it printed", ran.CellID, ran.ExecutionID)
		}
		return err
	})
	return command
}

func printRan(ran cells.Ran) error {
	if utf8.RuneCountInString(ran.StdoutTail) >= cells.TailLength {
		note("this is only the end of its output; omicos history %.8s --output has all of it", ran.ExecutionID)
	}
	fmt.Print(human.Text(ran.StdoutTail))
	fmt.Fprint(os.Stderr, human.Text(ran.StderrTail))
	for _, warning := range ran.Warnings {
		note("%s", warning)
	}
	if len(ran.Drift) > 0 {
		note("the environment differs from the lock (omicos cell lock accepts it): %s", human.Headline(strings.Join(ran.Drift, "; "), 400))
	}
	return sayCommitted(ran.Committed, "%s", strings.Join(append([]string{ran.CellID + " " + ran.Status}, ran.Artifacts...), "\n  "))
}
