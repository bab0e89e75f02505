package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/notebook/textformat"
	"omicos/ui/report"
)

// exportKinds maps an extension to the value of --to that it implies.
var exportKinds = map[string]string{
	".html": "html", ".htm": "html", ".ipynb": "ipynb", ".py": "script", ".r": "script", ".rmd": "rmd", ".qmd": "qmd",
}

type exportOptions struct {
	in, out, to    string
	noInput, force bool
}

func newExport() *cobra.Command {
	var options exportOptions
	command := &cobra.Command{
		Use:   "export NOTEBOOK [OUT]",
		Short: "Write a notebook as an HTML report, a script or another notebook format",
		Long: "Write a notebook (" + notebook.Extensions + ") in another form. Nothing is run.\n\n" +
			"OUT's extension picks the form, and - is standard output. Without OUT the file goes beside\n" +
			"the notebook. A report is one file, with its figures, that needs no network.",
		Example: "  omicos export qc.ipynb                    # qc.html\n  omicos export qc.ipynb report.html --no-input\n" +
			"  omicos export qc.ipynb --to script        # qc.py or qc.R\n  omicos export analysis.Rmd analysis.ipynb\n" +
			"  omicos export qc.ipynb - --to script | less",
		Args: cobra.RangeArgs(1, 2),
		RunE: func(_ *cobra.Command, arguments []string) error {
			if options.in = arguments[0]; len(arguments) > 1 {
				options.out = arguments[1]
			}
			if err := options.chooseForm(); err != nil {
				return err
			}
			return options.run()
		},
	}
	command.Flags().StringVar(&options.to, "to", "", "the `FORM` to write: html (the default), script, ipynb, rmd or qmd")
	command.Flags().BoolVar(&options.noInput, "no-input", false, "leave the code out of a report")
	command.Flags().BoolVar(&options.force, "force", false, "replace a notebook or script that exists")
	return command
}

func (o *exportOptions) chooseForm() error {
	implied := exportKinds[strings.ToLower(filepath.Ext(o.out))]
	if o.to == "" && implied == "" && o.out != "" && o.out != "-" {
		return usageErrorf("cannot tell the form from the name %s; end it in .html, %s, or give --to", o.out, notebook.Extensions)
	}
	switch o.to = strings.ToLower(cmp.Or(o.to, implied, "html")); {
	case o.to != "script" && exportKinds["."+o.to] != o.to:
		return usageErrorf("--to takes html, script, ipynb, rmd or qmd, not %q", o.to)
	case implied != "" && implied != o.to:
		return usageErrorf("--to %s does not fit the name %s", o.to, o.out)
	case o.noInput && o.to != "html":
		return usageErrorf("--no-input is for HTML reports")
	}
	return nil
}

func (o exportOptions) run() error {
	content, err := notebook.Read(o.in)
	if err != nil {
		return err
	}
	extension, write, err := o.writer(content)
	if err != nil {
		return fmt.Errorf("cannot export %s: %w", o.in, err)
	}
	if o.out == "-" {
		return writeToStdout(write)
	}
	out := cmp.Or(o.out, strings.TrimSuffix(o.in, filepath.Ext(o.in))+extension)
	source, _ := os.Stat(o.in)
	existing, _ := os.Stat(out)
	switch {
	case os.SameFile(source, existing):
		return usageErrorf("%s is the notebook itself; name another file", out)
	case !o.force && atomicfile.StampOf(out).Size > 0 && (o.to != "html" || !report.Wrote(out)):
		return fmt.Errorf("%s exists and may hold other work; replace it with --force", out)
	}
	stamp, err := atomicfile.Write(out, atomicfile.Options{}, write)
	if err == nil {
		note("wrote %s (%s)", out, human.Bytes(stamp.Size))
	}
	return err
}

// writer returns the usual extension of the chosen form, and the function that writes it.
func (o exportOptions) writer(content *notebook.Notebook) (string, func(io.Writer) error, error) {
	extension := "." + o.to
	switch o.to {
	case "html":
		options := report.Options{Path: o.in, NoInput: o.noInput, Warn: func(problem string) { note("%s", problem) }}
		return extension, func(w io.Writer) error { return report.Write(w, content, options) }, nil
	case "ipynb":
		return extension, content.Write, nil
	case "rmd":
		extension = ".Rmd"
	case "script":
		language, err := content.Language()
		if err != nil {
			return "", nil, fmt.Errorf("scripts are for Python and R, and the notebook is in %s; try --to qmd", content.LanguageName())
		}
		if extension = ".py"; language == kernel.R {
			extension = ".R"
		}
	}
	format, named := textformat.Of(o.out)
	if !named {
		format, _ = textformat.Of(extension)
	}
	text, err := content.Text(format)
	return extension, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}, err
}

// writeToStdout keeps a notebook's text from steering the terminal.
func writeToStdout(write func(io.Writer) error) error {
	if isTerminal(os.Stdout) {
		var text strings.Builder
		err := write(&text)
		fmt.Print(human.Text(text.String()))
		return err
	}
	buffered := bufio.NewWriter(os.Stdout)
	return cmp.Or(write(buffered), buffered.Flush())
}
