package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"omicos/figures/termgfx"
	"omicos/host"
	"omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/notebook"
	"omicos/ui"
	"omicos/ui/locale"
)

func newTUI(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "tui [NOTEBOOK|DIR]", Short: "Open the workbench",
		Long: "Edit and run notebooks in the terminal. Kernels, running cells and unsaved changes\n" +
			"outlive the terminal: start it again to find them. Press ? for the keys.\n\n" +
			"Code runs with your own permissions. omicos is not a sandbox.",
		Example: "  omicos tui\n  omicos tui analysis.ipynb\n  omicos tui ~/studies/pbmc --locale zh",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := &app.settings.UI
	command.Flags().StringVar(&flags.Locale, "locale", "", "the interface's `LANGUAGE`, en or zh, unless you have saved a choice")
	command.Flags().StringVar(&flags.Graphics, "graphics", "", "show figures with `PROTOCOL`: auto, kitty, sixel, iterm2 or blocks")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		if _, err := locale.Load(flags.Locale); err != nil {
			return usageErrorf("%w", err)
		}
		if _, err := termgfx.ParseProtocol(flags.Graphics); err != nil {
			return usageErrorf("%w", err)
		}
		if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
			return usageErrorf("the workbench needs a terminal; with ssh add -t, or use omicos run")
		}
		near, file, err := splitTarget(append(arguments, ".")[0])
		if err != nil {
			return err
		}
		first, err := app.workbench(near)
		if err != nil {
			return err
		}
		// ssh must ask its questions before the workbench takes the screen.
		if w, err := app.workspace(near); err == nil {
			if err := host.Reach(w.project, w.caller()); err != nil {
				return err
			}
		}
		first.Notebook = file
		return ui.Run(first)
	}
	return command
}

// splitTarget gives the folder to find the project from, and the notebook's absolute path if the target is one.
func splitTarget(target string) (near, file string, err error) {
	info, err := os.Stat(target)
	switch {
	case err == nil && info.IsDir():
		return target, "", nil
	case err != nil && !notebook.Supported(target):
		return "", "", fmt.Errorf("there is no folder %s; a new notebook's name ends in %s", target, notebook.Extensions)
	}
	if file, err = filepath.Abs(target); err != nil {
		return "", "", err
	}
	// A notebook below the working directory belongs to its project, unless it has one of its own or that is the home directory.
	own, err := project.Find(filepath.Dir(file))
	if here, _ := os.Getwd(); (err != nil || !own.Marked()) && filepath.IsLocal(target) && here != os.Getenv("HOME") {
		return ".", file, nil
	}
	return filepath.Dir(file), file, err
}

func (a *app) workbench(near string) (ui.Workspace, error) {
	w, err := a.workspace(near)
	if err != nil {
		return ui.Workspace{}, err
	}
	described := host.Describe(w.config.Kernels, w.config.Personal)
	capabilities := ui.Capabilities{Version: described.RuntimeVersion, Protocol: described.Protocol.Current}
	for _, feature := range described.Features {
		capabilities.Features = append(capabilities.Features, ui.Feature{ID: feature.ID, State: feature.State, Description: feature.Description})
	}
	switchTo := func(folder string) (ui.Workspace, error) {
		if rest, ok := strings.CutPrefix(folder, "~/"); ok {
			folder = filepath.Join(os.Getenv("HOME"), rest)
		}
		other := *a
		other.projectDir, other.settings.StateDir = folder, ""
		return other.workbench(folder)
	}
	connect := func() (*rpc.Client, error) {
		client, err := host.ConnectQuietly(w.project, w.caller())
		if err == nil {
			client.Welcome.Warning = cmp.Or(client.Welcome.Warning, host.OtherBuild(client))
		}
		return client, err
	}
	return ui.Workspace{Project: w.project, Settings: w.config.UI, Connect: connect, Cloud: w.cloud, Capabilities: capabilities, Switch: switchTo}, nil
}
