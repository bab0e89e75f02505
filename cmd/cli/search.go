package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"omicos/feature"
	"omicos/host"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/research/evidence"
	"omicos/research/search"
)

func newSearch(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "search TEXT...", Short: "Find text in records, notebooks and history",
		Long: "Find text, in any letter case and any language, in dossiers, memory, plans, methods, the research\n" +
			"loop, figures, artifacts, the cells of notebooks, and past executions. Other projects are only read: nothing\n" +
			"is started or changed in them. No agent sees the hits.",
		Example: "  omicos search leiden\n  omicos search --all batch effect\n  omicos search 线粒体 --kind memory,dossier --private",
		Args:    cobra.MinimumNArgs(1),
	}
	var in search.Input
	flags, asJSON := command.Flags(), addJSONFlag(command)
	flags.BoolVarP(&in.All, "all", "a", false, "search every project that you have opened")
	flags.BoolVar(&in.Private, "private", false, "also search the notes of sessions, and memory that is only proposed")
	flags.StringSliceVar(&in.Kinds, "kind", nil, "only these `KINDS`: "+strings.Join(search.Kinds(), ", "))
	flags.IntVarP(&in.Limit, "limit", "n", 10, "at most `N` hits of each kind in each project, up to 50")
	flags.StringVar(&in.Cursor, "before", "", "continue from this `CURSOR`, which the page before gave")
	command.RunE = func(command *cobra.Command, words []string) error {
		in.Query = strings.Join(words, " ")
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		show := printResult(*asJSON, func(result search.Result) error { return printFound(result, in.All) })
		if w.used() {
			return w.withHost(func(client *rpc.Client) error { return show(search.OpSearch.Call(command.Context(), client, in)) })
		}
		caller := rpc.Relayed(w.caller())
		if err := caller.Reserved(search.OpSearch.Class); err != nil {
			return err
		}
		return show(search.Service{Host: feature.Host{Project: w.project}, Attach: host.AttachIfRunning}.Search(op.Call{Context: command.Context(), Caller: &caller}, in))
	}
	return command
}

func printFound(result search.Result, all bool) error {
	for i, hit := range result.Hits {
		if all && (i == 0 || result.Hits[i-1].Workspace != hit.Workspace) {
			say(os.Stdout, "%s%s", strings.Repeat("\n", min(i, 1)), hit.Workspace)
		}
		line := evidence.ShortID(hit.ID) + "  " + human.Headline(hit.Title, 60)
		if hit.Kind == search.Notebook {
			line = hit.ID + hit.Title[strings.LastIndexByte(hit.Title, ','):]
		} else if hit.State != "" {
			line += " (" + hit.State + ")"
		}
		if say(os.Stdout, "%-10s %s", hit.Kind, line); hit.Preview != hit.Title && hit.Preview != "" {
			say(os.Stdout, "           %s", human.Headline(hit.Preview, 69))
		}
	}
	if len(result.Hits) == 0 {
		say(os.Stdout, "Nothing found among %s records, executions and notebooks.", human.Thousands(result.Scanned))
	} else if result.Next != "" {
		say(os.Stdout, "\nFor more, add --before %s", result.Next)
	}
	for _, problem := range result.Unavailable {
		note("not searched: %s", problem)
	}
	return nil
}
