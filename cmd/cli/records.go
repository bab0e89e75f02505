package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
	"omicos/store"
)

// recordBook makes the commands that plans, methods, memory and dossiers share.
type recordBook[R review.Entry] struct {
	review.Kind[R]
	app *app
	// empty says how to make the first record.
	empty string
	// exported, if set, is what export prints in place of the record.
	exported func(R) any
	// remarks, if set, adds to what show prints, and is noted after a change.
	remarks func(recordSession[R], R) ([]op.Part, error)
}

// recordSession is one run of such a command.
type recordSession[R review.Entry] struct {
	context.Context
	*rpc.Client
	workspace
	kind      recordBook[R]
	arguments []string
	asJSON    bool
}

// recordUsage describes a command. Its example is written without "omicos KIND".
type recordUsage struct{ use, short, long, example string }

// command makes a command that takes the arguments which its usage names.
func (b recordBook[R]) command(usage recordUsage, run func(recordSession[R]) error) *cobra.Command {
	named, prefix := strings.Fields(usage.use)[1:], "  omicos "+b.Kind.Kind+" "
	command := &cobra.Command{
		Use: usage.use, Short: usage.short, Long: strings.TrimSpace(usage.short + ".\n" + usage.long),
		Example: prefix + strings.ReplaceAll(usage.example, "\n", "\n"+prefix), Args: cobra.RangeArgs(len(named)-strings.Count(usage.use, "["), len(named)),
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		w, err := b.app.workspace(".")
		if err != nil {
			return err
		}
		s := recordSession[R]{command.Context(), nil, w, b, arguments, *asJSON}
		// What only reads starts no host in a folder where omicos has never been used.
		switch {
		case w.used():
		case len(arguments) > 0 && strings.Contains(named[0], "ID"):
			return op.Errorf(op.NotFound, "there is no %s %q", b.Kind.Kind, arguments[0])
		case command.Name() == "list" || command.Name() == "check" || command.Name() == "context":
			return run(s)
		}
		return w.withHost(func(client *rpc.Client) error {
			s.Client = client
			return run(s)
		})
	}
	return command
}

// argument is empty if it was left out.
func (s recordSession[R]) argument(i int) string { return append(s.arguments, "", "")[i] }

// named reads the record that the first argument names, at its latest revision unless one is given.
func (s recordSession[R]) named(revision int) (r R, _ error) {
	if s.argument(0) == "" {
		return r, usageErrorf("the ID is empty")
	}
	page, err := s.kind.OpRead.Call(s, s.Client, review.Query{Query: record.Query{ID: s.argument(0), Revision: revision}})
	if err != nil {
		return r, err
	}
	return page.Items[0], nil
}

// report prints what became of a record.
func (s recordSession[R]) report(r R, err error) error {
	return printResult(s.asJSON, func(r R) error {
		line := s.kind.Summarize(r)
		say(os.Stdout, "%s %s, revision %d, %s: %s (%s)", line.Kind, evidence.ShortID(line.ID), line.Revision, line.State, human.Headline(line.Title, 200), line.Detail)
		if s.kind.remarks != nil && line.State != review.Withdrawn {
			remarks, _ := s.kind.remarks(s, r)
			for _, remark := range remarks {
				note("%s: %s", remark.Label, remark.Text)
			}
		}
		return nil
	})(r, err)
}

// parent gathers a kind's own commands and the shared ones.
func (b recordBook[R]) parent(usage recordUsage, own ...*cobra.Command) *cobra.Command {
	prefix := "  omicos " + b.Kind.Kind + " "
	command := &cobra.Command{Use: usage.use, Short: usage.short, Long: usage.long, Example: prefix + strings.ReplaceAll(usage.example, "\n", "\n"+prefix)}
	command.AddCommand(append(own, b.list(), b.show(), b.history(), b.export())...)
	return command
}

func (b recordBook[R]) list() *cobra.Command {
	var query review.Query
	command := b.command(recordUsage{"list", "List them, newest first", "An ID may be cut to its first characters.", "list\nlist --state " + b.Proposed + " -q leiden"},
		func(s recordSession[R]) error {
			empty := b.empty
			if query != (review.Query{}) {
				empty = "None found."
			}
			return s.printPage(query, empty, "ID\tSTATE\tCHANGED\tTITLE\tABOUT", func(r R, line review.Summary) string {
				return fmt.Sprintf("%s\t%s\t%s\t%s\t%s", evidence.ShortID(line.ID), line.State, line.UpdatedAt.Local().Format("Jan 02 15:04"),
					human.Headline(line.Title, 50), human.Headline(line.Detail, 40))
			})
		})
	command.Flags().StringVarP(&query.Query.Query, "query", "q", "", "only those with this `TEXT`")
	command.Flags().StringVar(&query.State, "state", "", "only those in this `STATE`")
	command.Flags().StringVar(&query.Before, "before", "", "continue from this `CURSOR`, which the page before gave")
	return command
}

func (b recordBook[R]) history() *cobra.Command {
	var before string
	command := b.command(recordUsage{"history ID", "List the revisions of one", "Old revisions never change; show --revision prints one.", "history 3f2a9c1e"},
		func(s recordSession[R]) error {
			query := review.Query{Query: record.Query{ID: s.argument(0), History: true, Before: before}}
			return s.printPage(query, "There are no older ones.", "REVISION\tSTATE\tWHEN\tAUTHOR\tABOUT\tREVIEW", func(r R, line review.Summary) string {
				return fmt.Sprintf("%d\t%s\t%s\t%s\t%s\t%s", line.Revision, line.State, line.UpdatedAt.Local().Format("Jan 02 15:04"),
					human.Headline(line.Author.String(), 40), human.Headline(line.Detail, 30), human.Headline(cmp.Or(r.Head().Review, &record.Review{}).Note, 40))
			})
		})
	command.Flags().StringVar(&before, "before", "", "continue from this `CURSOR`, which the page before gave")
	return command
}

func (s recordSession[R]) printPage(query review.Query, empty, header string, row func(R, review.Summary) string) (err error) {
	var page store.Page[R]
	if s.Client != nil {
		page, err = s.kind.OpRead.Call(s, s.Client, query)
	}
	return printResult(s.asJSON, func(page store.Page[R]) error {
		if len(page.Items) == 0 {
			say(os.Stdout, "%s", empty)
			return nil
		}
		table := newTable()
		say(table, "%s", header)
		for _, r := range page.Items {
			say(table, "%s", row(r, s.kind.Summarize(r)))
		}
		if page.Next != "" {
			say(table, "\nFor older ones, add --before %s", page.Next)
		}
		return table.Flush()
	})(page, err)
}

func (b recordBook[R]) show() *cobra.Command {
	var revision int
	command := b.command(recordUsage{"show ID", "Show one", "", "show 3f2a9c1e\nshow 3f2a9c1e --revision 1"}, func(s recordSession[R]) error {
		return printResult(s.asJSON, func(r R) error { return b.print(os.Stdout, s, r) })(s.named(revision))
	})
	command.Flags().IntVar(&revision, "revision", 0, "an earlier revision (`N`)")
	return command
}

func (b recordBook[R]) print(w io.Writer, s recordSession[R], r R) (err error) {
	line, parts := b.Summarize(r), r.Parts()
	say(w, "%s\n%s %s, revision %d, %s\nBy %s; last changed %s", line.Title, line.Kind, line.ID, line.Revision, line.State, line.Author, line.UpdatedAt.Local().Format(timeLayout))
	if decision := r.Head().Review; decision != nil {
		parts = append(parts, op.Part{Label: fmt.Sprintf("%s by %s, %s", decision.State, decision.Actor, decision.At.Local().Format(timeLayout)), Text: decision.Note})
	}
	if b.remarks != nil {
		var more []op.Part
		more, err = b.remarks(s, r)
		parts = append(parts, more...)
	}
	for _, part := range parts {
		say(w, "%s", strings.TrimRight("\n"+strings.ToUpper(part.Label[:1])+part.Label[1:]+"\n  "+strings.ReplaceAll(part.Text, "\n", "\n  "), " \n"))
	}
	return err
}

func (b recordBook[R]) export() *cobra.Command {
	var revision int
	command := b.command(recordUsage{"export ID", "Print one as JSON, to keep or to pass on", "Nothing is redacted, run or uploaded.", "export 3f2a9c1e > " + b.Kind.Kind + ".json"},
		func(s recordSession[R]) error {
			r, err := s.named(revision)
			if err != nil {
				return err
			} else if b.exported != nil {
				return printJSON(b.exported(r))
			}
			return printJSON(r)
		})
	command.Flags().IntVar(&revision, "revision", 0, "an earlier revision (`N`)")
	return command
}

// decision makes the command by which the owner puts a record in a state.
func (b recordBook[R]) decision(verb, state, short string) *cobra.Command {
	var note string
	var revision int
	usage := recordUsage{verb + " ID", short, "Without --note it shows the " + b.Kind.Kind + ", and asks for one. It needs a terminal.", verb + " 3f2a9c1e\n" + verb + " 3f2a9c1e -m 'agreed at the lab meeting'"}
	command := b.command(usage, func(s recordSession[R]) error {
		r, err := s.named(revision)
		if err == nil && note == "" && isTerminal(os.Stdin) {
			if err = b.print(os.Stderr, s, r); err == nil {
				note, err = askNote(s, "\nYour note, to "+verb+" it (empty leaves it as it is): ")
			}
		}
		if err != nil {
			return err
		}
		return s.report(b.OpDecide.Call(s, s.Client, record.Decision{Edit: r.Head().Edit(uuid.NewString()), State: state, Note: note}))
	})
	command.Flags().StringVarP(&note, "note", "m", "", "say why (`TEXT`)")
	command.Flags().IntVar(&revision, "revision", 0, "only if it is still at the revision that you read (`N`)")
	return command
}

func askNote(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(os.Stderr, prompt)
	if note, _ := typedLine(ctx); note != "" {
		return note, nil
	}
	return "", errors.New("left as it is, since this needs a note")
}

// citedSources reads evidence as a person names it, with paths from the working directory.
func citedSources(names []string) (sources []evidence.Source) {
	for _, name := range names {
		source := evidence.Parse(name)
		if _, err := os.Stat(source.ID); err == nil && source.Kind == evidence.Notebook {
			source.ID = inRealFolder(source.ID)
		}
		sources = append(sources, source)
	}
	return sources
}

// brokenEvidence is the remarks of a record that cites evidence.
func brokenEvidence[R interface {
	review.Entry
	Pins() []evidence.Pin
}](s recordSession[R], r R) ([]op.Part, error) {
	statuses, err := evidence.OpCheck.Call(s, s.Client, r.Pins())
	var broken []evidence.Status
	for _, status := range statuses {
		if status.State != evidence.Intact {
			broken = append(broken, status)
		}
	}
	return review.Labelled("evidence that no longer holds", review.Lines(broken)), err
}
