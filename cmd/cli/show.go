package cli

import (
	"os"

	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"omicos/notebook"
	"omicos/ui/show"
)

func newShow() *cobra.Command {
	var options show.Options
	command := &cobra.Command{
		Use:   "show NOTEBOOK",
		Short: "Print a notebook in the terminal",
		Long: "Print a notebook (" + notebook.Extensions + ") with its saved outputs. Nothing is run.\n\n" +
			"On a pipe and under NO_COLOR the text is plain, and each figure is one line.",
		Example: "  omicos show qc.ipynb\n  omicos show qc.ipynb --no-input | grep -i warning\n" +
			"  CLICOLOR_FORCE=1 omicos show qc.ipynb | less -R",
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			content, err := notebook.Read(arguments[0])
			if err != nil {
				return err
			}
			options.Width, options.Height, _ = term.GetSize(int(os.Stdout.Fd()))
			options.Width, options.Height = max(options.Width, 0), max(options.Height, 0)
			options.Profile = coloursOf(os.Stdout)
			return show.Write(os.Stdout, content, options)
		},
	}
	command.Flags().BoolVar(&options.NoInput, "no-input", false, "leave out the code")
	return command
}

func coloursOf(file *os.File) colorprofile.Profile {
	if os.Getenv("NO_COLOR") != "" {
		return colorprofile.NoTTY
	}
	return colorprofile.Detect(file, os.Environ())
}
