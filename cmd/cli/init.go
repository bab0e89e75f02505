package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"omicos/examples"
	"omicos/internal/atomicfile"
)

func newInit(app *app) *cobra.Command {
	return &cobra.Command{
		Use: "init [DIR]", Short: "Start a project, with commented settings and an example",
		Long:    "Start a project in a new or existing folder: a commented omicos.toml, an example notebook and a\nfolder for data. A file that is there already is kept.",
		Example: "  omicos init pbmc", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			folder := cmp.Or(strings.Join(arguments, ""), app.projectDir, ".")
			if err := os.MkdirAll(filepath.Join(folder, "data"), 0o777); err != nil {
				return err
			}
			starters, _ := examples.Starter.ReadDir(".")
			for _, starter := range starters {
				path := filepath.Join(folder, strings.TrimSuffix(starter.Name(), ".example"))
				if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
					say(os.Stdout, "kept   %s", path)
					continue
				}
				content, _ := examples.Starter.ReadFile(starter.Name())
				if err := atomicfile.WriteBytes(path, content, 0o666); err != nil {
					return err
				}
				say(os.Stdout, "wrote  %s", path)
			}
			say(os.Stdout, "\nNext: %s", shellquote.Join("omicos", "tui", filepath.Join(folder, "tour.ipynb")))
			return nil
		},
	}
}
