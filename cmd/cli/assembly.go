package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/figures/assembly"
	"omicos/figures/page"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/record"
	"omicos/store"
)

func figureAssemblyCommands(app *app) []*cobra.Command {
	group := &cobra.Command{
		Use: "assembly", Short: "List, review and export figures of several panels",
		Long:    "An assembly is a page of lettered panels. Make one with omicos figure assemble,\nor in the Figures pane.",
		Example: "  omicos figure assembly list",
	}
	group.AddCommand(newAssemblyList(app), newAssemblyShow(app), newAssemblyReview(app), newAssemblyExport(app))
	return []*cobra.Command{newAssemble(app), group, newPreference(app)}
}

// assemblyCall is what a command on assemblies or preferences works with.
type assemblyCall struct {
	context.Context
	workspace
	host      op.Client
	arguments []string
	asJSON    bool
}

// onAssemblies gives a command --json and a host. A list starts none where omicos has never run.
func onAssemblies(app *app, command *cobra.Command, run func(assemblyCall) error) *cobra.Command {
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		} else if !w.used() && command.Name() == "list" {
			return printResult(*asJSON, printAssemblies)(store.Page[*assembly.Assembly]{}, nil)
		}
		return w.withHost(func(client *rpc.Client) error {
			return run(assemblyCall{context.Background(), w, client, arguments, *asJSON})
		})
	}
	return command
}

func newAssemble(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "assemble FILE.toml", Short: "Make or revise an assembly from a file, and export it",
		Long: "Save the assembly that a TOML file describes. The same file always revises the same assembly,\nwith its sources as they are now. With -o, also export it.\n\n" +
			"  title = \"Figure 1\"\n  width = \"183 mm\"\n  columns = 2\n  [[panels]]\n  file = \"umap.pdf\"\n  [[panels]]\n  figure = \"7be04d11\"",
		Example: "  omicos figure assemble figure1.toml\n  omicos figure assemble figure1.toml -o figure1.pdf", Args: cobra.ExactArgs(1),
	}
	output := command.Flags().StringP("output", "o", "", "export to this `FILE`: .pdf, .svg or .png")
	export := addExportFlags(command)
	return onAssemblies(app, command, func(c assemblyCall) error {
		a, err := assembly.Assemble(c, c.host, c.project.Root, c.arguments[0])
		if err != nil || *output == "" {
			return printResult(c.asJSON, printAssemblyState)(a, err)
		}
		return export(c, a.Ref(), *output)
	})
}

func printAssemblyState(a *assembly.Assembly) error {
	say(os.Stdout, "Assembly %.8s, revision %d: %s.", a.ID, a.Revision, a.Review.State)
	return nil
}

// addListFlags makes a command list records or, given an ID, the revisions of one.
func addListFlags(command *cobra.Command) func(arguments []string) record.Query {
	var query record.Query
	command.Args = cobra.MaximumNArgs(1)
	command.Flags().StringVarP(&query.Query, "query", "q", "", "only those with this `TEXT`")
	command.Flags().StringVar(&query.Before, "before", "", "continue from this `CURSOR`, which the page before gave")
	return func(arguments []string) record.Query {
		if len(arguments) > 0 {
			query.ID, query.History = arguments[0], true
		}
		return query
	}
}

func newAssemblyList(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "list [ID]", Short: "List assemblies, or the revisions of one", Long: "List assemblies, newest first and 50 at a time. With an ID, list its revisions.",
		Example: "  omicos figure assembly list\n  omicos figure assembly list 5c1d09aa",
	}
	query := addListFlags(command)
	return onAssemblies(app, command, func(c assemblyCall) error {
		return printResult(c.asJSON, printAssemblies)(assembly.OpList.Call(c, c.host, query(c.arguments)))
	})
}

func printRevisions[R any](found store.Page[R], header string, row func(R) string) error {
	table := newTable()
	if len(found.Items) == 0 {
		header = "None found."
	}
	say(table, "%s", header)
	for _, item := range found.Items {
		say(table, "%s", row(item))
	}
	if found.Next != "" {
		say(table, "\nFor older ones, add --before %s", found.Next)
	}
	return table.Flush()
}

func printAssemblies(found store.Page[*assembly.Assembly]) error {
	return printRevisions(found, "ASSEMBLY\tREVISION\tPANELS\tREVIEW\tTITLE", func(a *assembly.Assembly) string {
		return fmt.Sprintf("%.8s\t%d\t%d\t%s\t%s", a.ID, a.Revision, len(a.Layout.Panels), a.Review.State, human.Headline(a.Title, 60))
	})
}

func newAssemblyShow(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "show ID", Short: "Show an assembly, and check its sources", Long: "Show an assembly's panels, and whether the source of each is intact and current.",
		Example: "  omicos figure assembly show 5c1d09aa", Args: cobra.ExactArgs(1),
	}
	revision := command.Flags().Int("revision", 0, "show an earlier revision")
	return onAssemblies(app, command, func(c assemblyCall) error {
		return printResult(c.asJSON, printAssembly)(assembly.OpDetail.Call(c, c.host, assembly.Ref{ID: c.arguments[0], Revision: *revision}))
	})
}

func printAssembly(d assembly.Detail) error {
	a, table := d.Assembly, newTable()
	width, height := page.Page{Size: a.Layout.Size}.Millimetres()
	say(table, "Assembly\t%s, revision %d\nTitle\t%s\nAuthor\t%s", a.ID, a.Revision, human.Headline(a.Title, 400), a.Author)
	say(table, "Review\t%s %s\nSources\t%s", a.Review.State, human.Headline(a.Review.Note, 200), d.Integrity.State)
	say(table, "Page\t%.5g × %.5g mm, %d×%d pixels\n\nPANEL\tPLACE\tSOURCE\tSTATE", width, height, a.Layout.Width, a.Layout.Height)
	for i, source := range d.Integrity.Sources {
		p := a.Layout.Panels[i]
		say(table, "%s\t%d×%d at %d, %d\t%s\t%s %s", p.Label, p.Width, p.Height, p.X, p.Y, human.Headline(source.Title, 60), source.State, source.Problem)
	}
	err := table.Flush()
	if a.Caption != "" {
		say(os.Stdout, "\n%s", a.Caption)
	}
	return err
}

func newAssemblyReview(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "review ID DECISION", Short: "Approve an assembly, request changes, or withdraw it",
		Long:    "DECISION is approved, changes-requested or withdrawn. Approval needs every source to be intact,\nand every figure to be approved and current. It needs a terminal.",
		Example: "  omicos figure assembly review 5c1d09aa approved --revision 2 --note 'Checked at print size.'", Args: cobra.ExactArgs(2),
	}
	decision := record.Decision{}
	command.Flags().StringVar(&decision.Note, "note", "", "why (required)")
	command.Flags().IntVar(&decision.Revision, "revision", 0, "the revision that you saw (default: the latest)")
	return onAssemblies(app, command, func(c assemblyCall) error {
		found, err := assembly.OpList.Call(c, c.host, record.Query{ID: c.arguments[0], Revision: decision.Revision})
		if err != nil || c.arguments[0] == "" {
			return cmp.Or(err, usageErrorf("name an assembly"))
		}
		decision.Edit, decision.State = nextEdit(found.Items[0].Header), c.arguments[1]
		return printResult(c.asJSON, printAssemblyState)(assembly.OpReview.Call(c, c.host, decision))
	})
}

func nextEdit(of store.Header) record.Edit {
	return record.Edit{OperationID: uuid.NewString(), ID: of.ID, Revision: of.Revision}
}
