package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"omicos/host"
	"omicos/internal/human"
	"omicos/space"
)

func newPrune(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "prune", Short: "Free the disk space that no record needs",
		Long: "Remove the stored files that no record cites, unfinished writes, old job logs and the ledger's dead\n" +
			"pages. Work may go on meanwhile. omicos status --size shows what takes the room.\n\n" +
			"--older-than also removes what is cited but bulky: long outputs (each receipt keeps the end of its\n" +
			"own), the PDF and SVG copies of figures that were not saved, and all your unused checkpoints.",
		Example: "  omicos prune\n  omicos prune --older-than 90 --dry-run", Args: cobra.NoArgs,
	}
	var in space.Request
	days := command.Flags().Uint16("older-than", 0, "also remove the bulk of work that ended over `DAYS` ago")
	command.Flags().BoolVar(&in.DryRun, "dry-run", false, "only say what would be removed")
	asJSON := addJSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		if command.Flags().Changed("older-than") {
			in.Before = time.Now().AddDate(0, 0, -int(*days))
		}
		freed, err := host.Prune(w.project, w.caller(), in)
		switch {
		case err != nil && len(freed.Parts) == 0:
			return err
		case *asJSON && err == nil:
			return printJSON(freed)
		case *asJSON:
		case len(freed.Parts) == 0:
			say(os.Stdout, "There is nothing to prune.")
		case in.DryRun:
			printSizes("Would free", freed.Parts)
		default:
			printSizes("Freed", freed.Parts)
		}
		if freed.Note != "" {
			note("%s", freed.Note)
		}
		return err
	}
	return command
}

func printSizes(title string, parts space.Parts) {
	table := newTable()
	say(table, "%s: %s", title, human.Bytes(parts.Total().Bytes))
	for _, part := range parts {
		if part.Files == 0 {
			say(table, "  %s\t%s\tdead pages", part.Name, human.Bytes(part.Bytes))
		} else {
			say(table, "  %s\t%s\t%s", part.Name, human.Bytes(part.Bytes), human.Count(part.Files, "file"))
		}
	}
	_ = table.Flush()
}
