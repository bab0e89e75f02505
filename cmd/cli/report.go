package cli

import (
	"context"

	"github.com/spf13/cobra"

	"omicos/internal/rpc"
	"omicos/ui/studyreport"
)

func newReport(app *app) *cobra.Command {
	return &cobra.Command{
		Use: "report [FILE]", Short: "Write where the research stands, for a reader without omicos",
		Long: "Write the question, hypotheses, findings, figures, plans, artifacts, methods, data and software, with each\n" +
			"piece of evidence checked now. FILE.html is self-contained; FILE.md gets a folder of figures beside it.\n" +
			"With no FILE, Markdown goes to standard output. Memory and withdrawn records are left out.\n" +
			"An earlier report is replaced, and any other file is not.",
		Example: "  omicos report meeting.html\n  omicos report | less", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			w, err := app.workspace(".")
			if err != nil {
				return err
			}
			return w.withHost(func(client *rpc.Client) error {
				return studyreport.Write(context.Background(), client, w.project.Name(), append(arguments, "-")[0])
			})
		},
	}
}
