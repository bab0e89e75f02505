package cli

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"omicos/agent/capability"
	"omicos/host"
	"omicos/internal/human"
	"omicos/internal/rpc"
	"omicos/kernel"
)

func newCapabilities(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "capabilities [KEYWORD...]", Short: "Say what this omicos can do, or search for a way to do something",
		Long: "Say what this omicos can do. With keywords, in English or Chinese, search the skills, the tools\n" +
			"and the functions of scanpy and omicverse. Only --index starts an interpreter.",
		Example: "  omicos capabilities --json\n  omicos capabilities --index\n  omicos capabilities highly variable genes",
	}
	asJSON := addJSONFlag(command)
	index := command.Flags().Bool("index", false, "import scanpy and omicverse from the project's Python, and note their functions")
	limit := command.Flags().Int("limit", 8, "show up to `N` hits, at most 20")
	command.RunE = func(_ *cobra.Command, keywords []string) error {
		w, err := app.workspace(".")
		switch {
		case err != nil:
			return err
		case *index:
			launcher := kernel.Launcher{Settings: w.config.Kernels, Env: os.Environ()}
			return printResult(*asJSON, printIndex)(capability.BuildIndex(context.Background(), w.project, launcher))
		case len(keywords) > 0:
			in, show := capability.Input{Query: strings.Join(keywords, " "), Limit: *limit}, printResult(*asJSON, printHits)
			if !w.used() {
				return show(capability.Search(w.project, host.Operations(), in))
			}
			return w.withHost(func(client *rpc.Client) error { return show(capability.Tool.Call(command.Context(), client, in)) })
		}
		return printResult(*asJSON, printFeatures)(host.Describe(w.config.Kernels, w.config.Personal), nil)
	}
	return command
}

func printFeatures(described host.Capabilities) error {
	table := newTable()
	say(table, "FEATURE\tSTATE\tWHAT IT IS")
	for _, feature := range described.Features {
		say(table, "%s\t%s\t%s", feature.ID, feature.State, feature.Description)
	}
	return table.Flush()
}

func printIndex(index capability.Index) error {
	var packages []string
	for _, name := range slices.Sorted(maps.Keys(index.Packages)) {
		packages = append(packages, name+" "+index.Packages[name])
	}
	for _, skipped := range index.Skipped {
		note("could not import %s", human.Headline(skipped, 160))
	}
	say(os.Stdout, "Indexed %s of %s.", human.Count(len(index.Functions), "function"), strings.Join(packages, " and "))
	return nil
}

func printHits(result capability.Result) error {
	for _, hit := range result.Hits {
		say(os.Stdout, "%-9s %s\n          %s", hit.Kind, human.Headline(hit.Title, 90), hit.Description)
	}
	if len(result.Hits) == 0 {
		note("nothing fits; try other keywords")
	}
	if result.Note != "" {
		note("%s", result.Note)
	}
	return nil
}
