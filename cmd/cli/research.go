package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/research/loop"
)

func loopStep[In any](app *app, def op.Def[In, loop.Done], use, example string) *cobra.Command {
	return operation[In, loop.Done]{def: def, use: use, example: "  omicos research " + example, print: printDone}.command(app)
}

func printDone(done loop.Done) error {
	say(os.Stdout, "%s", strings.TrimSpace(strings.TrimSpace(done.ID+" "+done.Path)+"\nRound "+roundOf(done.Iteration, done.Phase)+"\n"+strings.Join(done.Next, "\n")))
	return nil
}

// newFindings takes evidence as plans and dossiers do: with --cite, and paths from the working directory.
func newFindings(app *app) *cobra.Command {
	command := operation[loop.FindingsInput, loop.Done]{
		def: loop.ToolFindings, use: "findings EXPERIMENT FINDING", print: printDone,
		example: `  omicos research findings E01 "ISG15 rises 9-fold" --conclusion supported --cite de.ipynb`,
		prepare: func(in *loop.FindingsInput) {
			for i, source := range citedSources(in.Evidence) {
				in.Evidence[i] = source.String()
			}
		},
	}.command(app)
	command.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "evidence", "cite", 1))
	})
	return command
}

func newResearch(app *app) *cobra.Command {
	state := operation[loop.StateInput, loop.State]{def: loop.ToolState, use: "research", print: printLoop, example: "  omicos research\n  omicos research --json --detail"}
	command := state.command(app)
	command.Short = "Keep the question, hypotheses, experiments and findings"
	state.use, state.example = "state", "  omicos research state"
	command.AddCommand(
		loopStep(app, loop.ToolInit, "init", `init --title "Interferon in monocytes" --question "Which genes respond?"`),
		state.command(app),
		loopStep(app, loop.ToolHypothesis, "hypothesis TEXT", `hypothesis "ISG15 rises at least twofold"`),
		loopStep(app, loop.ToolExperiment, "experiment TITLE", `experiment "Pseudobulk test" --hypothesis H1 --plan "sum by donor" --plan "DESeq2"`),
		newFindings(app),
		loopStep(app, loop.ToolReview, "review TARGET", `review "the claim on ISG15" --verdict needs-work --issues "only three donors"`),
		loopStep(app, loop.ToolPhase, "phase PHASE", "phase manuscript"),
	)
	return command
}

func roundOf(iteration int, phase string) string {
	return human.Thousands(iteration+1) + ", phase " + phase + "."
}

func printLoop(s loop.State) error {
	const width = 70
	table := newTable()
	say(table, "%s\n%s\nRound %s\n", s.Project.Title, cmp.Or(s.Question.Text, "No question yet."), roundOf(s.Loop.Iteration, s.Loop.Phase))
	for _, h := range s.Hypotheses {
		say(table, "%s\t%s\t%s", h.ID, h.Status, human.Headline(h.Text, width))
	}
	for _, e := range s.Experiments {
		say(table, "%s\t%s\t%s", e.ID, e.Status, strings.TrimSuffix(human.Headline(e.Title, width)+" ("+*cmp.Or(e.Hypothesis, new(""))+")", " ()"))
		for i, finding := range e.Findings {
			say(table, "\t%s\t  %d. %s", finding.Standing(), i+1, human.Headline(finding.Text, width))
		}
	}
	for _, r := range s.Reviews {
		say(table, "%s\t%s\t%s", r.ID, r.Verdict, human.Headline(r.Target, width))
	}
	for _, a := range s.Artifacts {
		say(table, "v%d\tartifact\t%s", a.LatestVersion, a.Name)
	}
	return table.Flush()
}
