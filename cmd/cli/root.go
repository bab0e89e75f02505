// Package cli is the command line: flags, printing and exit codes.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"omicos/host"
	"omicos/internal/human"
	"omicos/internal/version"
	"omicos/kernel/observe"
	"omicos/kernel/supervisor"
	"omicos/profile"
)

// Exit codes, beside 0.
const (
	exitFailure    = 1
	exitUsage      = 2
	exitKernelDied = 138
)

// exitError ends the program with a code. Without err, all has been said already.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }
func (e exitError) Unwrap() error { return e.err }

func usageErrorf(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

// Main runs the program and returns its exit code.
func Main(arguments []string) int {
	// Threads count against a login node's process limit, and omicos needs few.
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), 4))
	err := dispatch(arguments)
	if err == nil {
		return 0
	}
	exit, hasCode := errors.AsType[exitError](err)
	if !hasCode || exit.err != nil {
		fmt.Fprintln(os.Stderr, "omicos: "+human.Text(err.Error()))
	}
	return cmp.Or(exit.code, exitFailure)
}

func dispatch(arguments []string) error {
	switch {
	// A template of cobra's would do, but any use of text/template keeps every unused method in the binary.
	case len(arguments) == 2 && (arguments[1] == "--version" || arguments[1] == "-v"):
		_, err := fmt.Println("omicos", version.Number)
		return err
	case len(arguments) > 2 && arguments[1] == supervisor.Command:
		return profile.Main(arguments[2], os.Stdin, os.Stdout)
	case len(arguments) > 1 && arguments[1] == supervisor.Command:
		return supervisor.Main(os.Stdin, os.Stdout)
	case len(arguments) > 1 && arguments[1] == observe.Command:
		return observe.Main(arguments[2:])
	case len(arguments) > 1 && arguments[1] == host.Command:
		return host.Main(arguments[2:])
	case len(arguments) > 1 && arguments[1] == host.BridgeCommand:
		return host.Bridge(os.Stdin, os.Stdout)
	}
	root, began := newRoot(append(arguments, "")[1]), false
	if filepath.Base(arguments[0]) == "papermill" {
		root = newPapermill()
	}
	root.Version, root.SilenceErrors, root.SilenceUsage = version.Number, true, true
	root.PersistentPreRun = func(*cobra.Command, []string) { began = true }
	arguments = anyListWord(root, arguments[1:])
	if command, rest, err := root.Find(arguments); err == nil {
		if err = checkGroup(command, rest); err == nil && command.Flags().Lookup("parameters") != nil {
			arguments, err = joinPairs(arguments)
		}
		if err != nil {
			return err
		}
	}
	root.SetArgs(arguments)
	command, err := root.ExecuteC()
	if err != nil && !began {
		return misuse(command, err)
	}
	return err
}

// NewRoot builds all commands. It opens nothing.
func NewRoot() *cobra.Command { return newRoot("") }

// newRoot stops at the group that has the wanted command, since building them all takes milliseconds.
func newRoot(wanted string) *cobra.Command {
	app := &app{}
	root := &cobra.Command{
		Use:   "omicos",
		Short: "A research workbench for Python and R, in the terminal",
		Long: "omicos runs Python and R notebooks in the terminal or headless. Kernels belong to a\n" +
			"background host, so they outlive your SSH connection.\n\n" +
			"Code runs with your own permissions. omicos is not a sandbox.",
		Example: "  omicos tui analysis.ipynb\n  omicos run analysis.ipynb -p sample 007\n  omicos exec 'adata.shape'",
	}
	app.addFlags(root.PersistentFlags())
	cobra.EnableCommandSorting = false
	for _, group := range commandGroups(app) {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.build() {
			command.GroupID = group.title
			if root.AddCommand(command); command.Name() == wanted {
				return root
			}
		}
	}
	return root
}

type commandList = []*cobra.Command

type commandGroup struct {
	title string
	build func() commandList
}

func commandGroups(app *app) []commandGroup {
	return []commandGroup{
		{"Notebooks", func() commandList {
			return commandList{
				newInit(app), withProfile(app, newTUI(app)), withProfile(app, newRun(app)), withProfile(app, newExec(app)), newHistory(app), newShow(), newExport(),
			}
		}},
		{"Data and the cluster", func() commandList {
			return slices.Concat(commandList{newData(app)}, pipelineCommands(app), commandList{newJobs(app), newProfiles(app), newServe(app), newEnv(app)})
		}},
		{"Figures and provenance", func() commandList { return commandList{newFigure(app), newCell(app), newWhy(app), newBundle(app)} }},
		{"The research record", func() commandList {
			return commandList{newResearch(app), newPlan(app), newMethod(app), newMemory(app), newDossier(app), newArtifact(app), newAtlas(app), newSearch(app), newReport(app)}
		}},
		{"Agents", func() commandList {
			return slices.Concat(mcpCommands(app), approvalsCommands(app), chatCommands(app), connectionsCommands(app), commandList{newSkill(app), newCall(app), newWisp(app)})
		}},
		{"Upkeep", func() commandList {
			return append(upkeepCommands(app), newCapabilities(app), newCloud(app))
		}},
	}
}
