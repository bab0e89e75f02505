package cli

import (
	"cmp"
	"os"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/research/method"
	"omicos/research/review"
)

const methodFields = "A method has a key (a-z, 0-9, . _ -), a version, a title, a description, a body in Markdown,\n" +
	"authors, sources (https addresses) and a [license] with an id and a text."

type methodSession = recordSession[*method.Entry]

func newMethod(app *app) *cobra.Command {
	book := recordBook[*method.Entry]{
		Kind: method.Kind, app: app, empty: "No methods yet; omicos method new writes one, and omicos method checklists adds four.",
		exported: func(e *method.Entry) any { return method.Export(e) },
	}
	write := func(s methodSession, path string, start method.Method) error {
		return compose(path, method.File{Method: start}, methodFields, "method import", func(file method.File) error { return importMethods(s, file.Pack()) })
	}
	return book.parent(
		recordUsage{"method COMMAND", "Keep written methods, which pipelines can pin",
			"A method never changes: another text needs another version. Name one as KEY@VERSION, or by its ID.\n" +
				`Once you have published it, methods = ["KEY@VERSION"] pins it in a pipeline's file.`,
			"new\npublish qc@1.0.0 -m 'our standard'\nexport qc@1.0.0 > qc.json"},
		book.command(recordUsage{"new", "Draft a method in your editor", methodFields, "new"}, func(s methodSession) error {
			return write(s, "", method.Method{Version: "1.0.0", Body: "\n", Authors: []string{os.Getenv("USER")}, Sources: []string{}, License: method.License{ID: "CC-BY-4.0"}})
		}),
		book.command(recordUsage{"edit ID", "Draft a new version of a method in your editor", "Change its version as well as its text.", "edit qc@1.0.0"}, func(s methodSession) error {
			e, err := s.named(0)
			if err != nil {
				return err
			}
			return write(s, "", e.Method)
		}),
		book.command(recordUsage{"import FILE", "Draft the methods in a TOML file or an exported pack",
			methodFields + "\nSeveral go under [[methods]], and are imported all or not at all.", "import qc.toml\nimport pack.json"},
			func(s methodSession) error { return write(s, s.argument(0), method.Method{}) }),
		book.command(recordUsage{"checklists", "Draft the four built-in checklists as methods", "Their keys are builtin.NAME.", "checklists"},
			func(s methodSession) error { return importMethods(s, method.Checklists()) }),
		book.decision("publish", method.Published, "Let this project's pipelines pin a method"),
		book.decision("withdraw", review.Withdrawn, "Withdraw a method, which stops the next step of each pipeline that pins it"),
	)
}

func importMethods(s methodSession, pack method.Pack) error {
	return printResult(s.asJSON, func(entries []*method.Entry) (err error) {
		for _, e := range entries {
			err = cmp.Or(err, s.report(e, nil))
		}
		return err
	})(method.OpImport.Call(s, s.Client, method.ImportInput{OperationID: uuid.NewString(), Pack: pack}))
}
