package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"omicos/internal/human"
	"omicos/research/artifact"
	"omicos/research/lab"
)

func newArtifact(app *app) *cobra.Command {
	const prefix = "  omicos artifact "
	command := &cobra.Command{
		Use: "artifact COMMAND", Short: "Keep numbered copies of results, and make them again",
		Long:    "Keep numbered, hashed copies of results in artifacts/, with the command and inputs that made them.",
		Example: prefix + "save de-table results/de.csv --command 'Rscript de.R' --inputs data/counts.csv\n" + prefix + "reproduce de-table",
	}
	var dryRun bool
	reproduce := operation[artifact.ReproduceInput, artifact.Reproduction]{
		def: artifact.ToolReproduce, use: "reproduce NAME", example: prefix + "reproduce de-table --version 2", print: printReproduction, failure: artifact.Reproduction.Failure,
		short:   "Run a version's command again in a scratch folder, and compare the files. The exit code is 0 only if they are identical.",
		prepare: func(in *artifact.ReproduceInput) { in.Execute = !dryRun },
	}.command(app)
	reproduce.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "only show the command, and whether its inputs have changed")
	_ = reproduce.Flags().MarkHidden("execute")
	command.AddCommand(
		operation[artifact.SaveInput, artifact.Shown]{
			def: artifact.ToolSave, use: "save NAME SOURCES...", example: strings.Split(command.Example, "\n")[0], prepare: fromHere, print: printVersion,
		}.command(app),
		operation[lab.At, artifact.Index]{def: artifact.ToolList, use: "list", example: prefix + "list", print: printArtifacts}.command(app),
		operation[artifact.Ref, artifact.Shown]{def: artifact.ToolShow, use: "show NAME", example: prefix + "show de-table", print: printVersion}.command(app),
		operation[artifact.DiffInput, artifact.Difference]{def: artifact.ToolDiff, use: "diff NAME", example: prefix + "diff de-table --from 1", print: printDifference}.command(app),
		operation[artifact.Ref, artifact.Verification]{
			def: artifact.ToolVerify, use: "verify NAME", example: prefix + "verify de-table", print: printVerification, failure: artifact.Verification.Failure,
		}.command(app),
		operation[artifact.DeprecateInput, artifact.Shown]{
			def: artifact.ToolDeprecate, use: "deprecate NAME", example: prefix + "deprecate de-table --version 1 --reason 'two samples were swapped'", print: printVersion,
		}.command(app),
		reproduce,
	)
	return command
}

// fromHere makes paths absolute, as the tool would take them from the root.
func fromHere(in *artifact.SaveInput) {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	files := []string{in.EnvFile, cmp.Or(in.Folder, ".")}
	for _, paths := range [][]string{in.Sources, in.Inputs, files} {
		for i, path := range paths {
			if path != "" && !filepath.IsAbs(path) {
				paths[i] = filepath.Join(here, path)
			}
		}
	}
	in.EnvFile, in.Folder = files[0], files[1]
}

func printArtifacts(index artifact.Index) error {
	table := newTable()
	say(table, "ARTIFACT\tLATEST\tCHANGED\tWHAT IT IS")
	for _, a := range index.Artifacts {
		if a.Deprecated != nil {
			a.Description = "deprecated: " + a.Deprecated.Reason
		}
		say(table, "%s\tv%d\t%.10s\t%s", a.Name, a.LatestVersion, a.UpdatedAt, human.Headline(a.Description, 60))
	}
	return table.Flush()
}

func printVersion(s artifact.Shown) error {
	table := newTable()
	say(table, "%s v%d of %d, in %s", s.Name, s.Version.Version, s.Versions[len(s.Versions)-1], s.Folder)
	if mark := cmp.Or(s.Deprecated, s.AllDeprecated); mark != nil {
		say(table, "deprecated\t%.10s %s", mark.At, mark.Reason)
	}
	say(table, "saved\t%.10s by %s", s.Created, s.Author)
	for _, line := range [][2]string{{"about", s.Description}, {"command", s.Provenance.Command}, {"run in", s.Provenance.Folder}, {"notes", s.Provenance.Notes}} {
		if line[1] != "" {
			say(table, "%s\t%s", line[0], human.Visible(line[1]))
		}
	}
	for _, input := range s.Provenance.InputHashes {
		say(table, "input\t%.12s  %s", input.SHA256, input.Path)
	}
	for _, file := range s.Files {
		say(table, "file\t%.12s  %s, %s", file.SHA256, file.Path, human.Bytes(file.Bytes()))
	}
	for _, warning := range s.Warnings {
		note("%s", warning)
	}
	return table.Flush()
}

func printDifference(d artifact.Difference) error {
	for _, file := range d.Added {
		say(os.Stdout, "added    %s", file.Path)
	}
	for _, file := range d.Removed {
		say(os.Stdout, "removed  %s", file.Path)
	}
	for _, file := range d.Changed {
		say(os.Stdout, "changed  %s", file.Path)
	}
	if d.From != nil {
		say(os.Stdout, "From v%d to v%d, %s unchanged.", *d.From, d.To, human.Count(len(d.Unchanged), "file"))
	}
	return nil
}

func printVerification(v artifact.Verification) error {
	for _, file := range v.Mismatches {
		say(os.Stdout, "changed     %s", file.Path)
	}
	for _, file := range v.Missing {
		say(os.Stdout, "missing     %s", file.Path)
	}
	for _, path := range v.Unrecorded {
		say(os.Stdout, "unrecorded  %s", path)
	}
	say(os.Stdout, "%s v%d: %d of %s as saved.", v.Name, v.Version, v.Checked-len(v.Mismatches)-len(v.Missing), human.Count(v.Checked, "file"))
	return nil
}

func printReproduction(r artifact.Reproduction) error {
	say(os.Stdout, "%s v%d\ncommand    %s", r.Name, r.Version, human.Visible(r.Command))
	for _, input := range r.InputStates {
		say(os.Stdout, "%-10s %s (input)", input.State, input.Path)
	}
	if r.Run == nil {
		return nil
	}
	for _, file := range r.Run.Files {
		say(os.Stdout, "%-10s %s", file.State, file.Path)
	}
	if r.Run.Reproduced {
		say(os.Stdout, "Reproduced.")
	} else if r.Run.Error != "" {
		say(os.Stderr, "%s\n%s. It was given only the declared inputs, and the scripts that it names.", strings.TrimSpace(r.Run.OutputTail), r.Run.Error)
	}
	return nil
}
