package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"omicos/internal/human"
	"omicos/provenance"
	"omicos/provenance/crate"
)

func newBundle(app *app) *cobra.Command {
	options := crate.Options{Limit: crate.DefaultLimit}
	var allInputs bool
	command := &cobra.Command{
		Use: "bundle FILE...", Short: "Write files and their trail as an RO-Crate that needs no omicos",
		Long: "Write a folder with the files, the code, parameters and environments behind them, their small inputs,\n" +
			"a README, SHA256SUMS, and RO-Crate metadata. An input over 10 MB or outside the project is referenced\n" +
			"by its hash. What looks like a secret or a signed URL is left out.",
		Example: "  omicos bundle figures/umap.pdf results/markers.csv -o figure2\n  omicos bundle results/de.csv --all-inputs",
		Args:    cobra.MinimumNArgs(1),
	}
	asJSON, flags := addJSONFlag(command), command.Flags()
	flags.StringVarP(&options.Folder, "output", "o", "", "the new `FOLDER`; by default the first file's name with .crate")
	flags.BoolVar(&allInputs, "all-inputs", false, "copy every input, whatever its size and place")
	flags.StringVar(&options.License, "license", "", "the licence, as a `URL` or in words")
	command.RunE = func(_ *cobra.Command, files []string) error {
		if options.Environment = os.Environ(); allInputs {
			options.Limit = 0
		}
		if options.Folder == "" {
			options.Folder = strings.TrimSuffix(filepath.Base(files[0]), filepath.Ext(files[0])) + ".crate"
		}
		return app.withTrails(files, provenance.Request{Whole: true}, func(root string, trails []provenance.Trail) error {
			options.Root = root
			return printResult(*asJSON, printBundle)(crate.Write(trails, options))
		})
	}
	return command
}

func printBundle(s crate.Summary) error {
	const most = 10
	say(os.Stdout, "Wrote %s: %s (%s) and %s. Start with its README.md.", s.Folder, human.Count(s.Files, "file"), human.Bytes(s.Bytes), human.Count(s.Steps, "step"))
	for i, r := range s.Referenced {
		if i == most {
			say(os.Stdout, "  and %d more, which the README lists", len(s.Referenced)-most)
			break
		}
		say(os.Stdout, "  not included: %s, since %s", r.Path, r.Reason)
	}
	if s.Scrubbed > 0 {
		say(os.Stdout, "What looked like a secret was removed in %s. Read code/ before you share it.", human.Count(s.Scrubbed, "place"))
	}
	if len(s.Changes) > 0 {
		say(os.Stdout, "Since they were read, %s changed or went missing; omicos why shows which.", human.Count(len(s.Changes), "input"))
	}
	return nil
}
