package cli

import (
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"omicos/data/browse"
	"omicos/internal/human"
	"omicos/internal/safepath"
)

func browseCommands(app *app) []*cobra.Command {
	command := &cobra.Command{
		Use: "ls [PATH]", Short: "List a folder as agents see it",
		Long: "List a folder as agents see it: up to 300 entries, without hidden files, and only inside the\n" +
			"project and your data roots. PATH starts at the project's folder.",
		Example: "  omicos data ls\n  omicos data ls data/raw --json", Args: cobra.MaximumNArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		return printResult(*asJSON, func(listing browse.Listing) error {
			for _, entry := range listing.Entries {
				name, size := entry.Name+string(filepath.Separator), ""
				if !entry.Directory {
					name, size = entry.Name, human.Bytes(entry.Bytes)
				}
				say(os.Stdout, "%7s  %s  %s", size, entry.Modified.Local().Format(time.DateTime), human.Headline(name, 1000))
			}
			if listing.Truncated && listing.Preview == nil {
				note("there are more; the Data pane of omicos tui shows them all")
			}
			return nil
		})(browse.List(safepath.New(w.project, w.config.Personal.Data), append(arguments, "")[0]))
	}
	return []*cobra.Command{command}
}
