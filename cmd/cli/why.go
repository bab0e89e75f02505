package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"omicos/internal/rpc"
	"omicos/kernel/usage"
	"omicos/provenance"
	"omicos/ui/theme"
	"omicos/ui/trail"
)

func newWhy(app *app) *cobra.Command {
	var question provenance.Question
	var style provenance.Style
	command := &cobra.Command{
		Use: "why FILE", Short: "Show what made a file, from what, and whether any of that has changed",
		Long: "Show a file's trail back to its imports: the code that wrote it, the earlier cells and the files\n" +
			"that this depended on, who ran it, and whether any input has changed since. A file that was moved\n" +
			"or copied is found by its content. Each link says how it was observed. It runs nothing.",
		Example: "  omicos why figures/umap.png\n  omicos why results/markers.csv --json\n  omicos why --execution 3f2a9c1e",
		Args:    cobra.MaximumNArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.Flags().BoolVar(&style.All, "all", false, "show every step, input and line of code")
	command.Flags().StringVar(&question.Execution, "execution", "", "trace the execution with this `ID`, in place of a file")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		if (len(arguments) == 0) == (question.Execution == "") {
			return usageErrorf("name one file, or give --execution")
		}
		return app.withTrails(arguments, provenance.Request{Question: question}, func(_ string, trails []provenance.Trail) error {
			return printResult(*asJSON, func(found provenance.Trail) error {
				if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
					style.Width, style.Paint = width, trail.Painter(theme.Default())
				}
				_, err := colorprofile.NewWriter(os.Stdout, os.Environ()).WriteString(strings.TrimSpace(strings.Join(found.Tree(style), "\n")) + "\n")
				return err
			})(trails[0], nil)
		})
	}
	return command
}

// withTrails asks about each of some files or, with none, as the request says.
func (a *app) withTrails(files []string, request provenance.Request, use func(root string, trails []provenance.Trail) error) error {
	w, err := a.workspace(".")
	if err != nil {
		return err
	} else if !w.used() {
		return usageErrorf("nothing has been recorded in %s; code is recorded when it runs in omicos tui, exec or a pipeline,\n"+
			"and by omicos run inside a project (touch omicos.toml makes one)", w.project.Root)
	}
	return w.withHost(func(client *rpc.Client) error {
		trails := make([]provenance.Trail, max(1, len(files)))
		here, _ := os.Getwd()
		here, _ = filepath.EvalSymlinks(here)
		for i := range trails {
			if len(files) > 0 {
				if request.Path = usage.Path(files[i]).In(here); files[i] == "" {
					return usageErrorf("a file's name is empty")
				}
			}
			if trails[i], err = provenance.OpTrail.Call(context.Background(), client, request); err != nil {
				return err
			}
		}
		return use(w.project.Root, trails)
	})
}
