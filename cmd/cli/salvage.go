package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"omicos/host"
	"omicos/internal/human"
)

func newSalvage(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "salvage", Short: "Save what can be saved of a damaged ledger",
		Long: "Copy every entry that is still as it was written into a new ledger, and name the records that\n" +
			"are lost. The damaged ledger is kept beside it. One that is not damaged is left alone.",
		Example: "  omicos salvage", Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		saved, err := host.Salvage(w.project, w.caller())
		switch sound := errors.Is(err, host.ErrSound); {
		case err != nil && !sound:
			return err
		case *asJSON:
			return printJSON(saved)
		case sound:
			say(os.Stdout, "The ledger is not damaged, so nothing was changed.")
			return nil
		}
		const mostNamed = 20
		for _, lost := range saved.Lost[:min(mostNamed, len(saved.Lost))] {
			say(os.Stdout, "%s", lost)
		}
		say(os.Stdout, "Saved %s into a new ledger; %d known to be lost or set back.", human.Count(saved.Records, "record"), len(saved.Lost))
		if saved.Unsure {
			say(os.Stdout, "Nothing showed which pages were the latest, so recent changes may be missing too.")
		}
		say(os.Stdout, "The damaged ledger is kept as %s; delete it once you no longer need it.", saved.Kept)
		return nil
	}
	return command
}
