package research

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/atomicfile"
	"omicos/research/evidence"
	"omicos/research/method"
	"omicos/research/review"
	"omicos/ui/form"
	"omicos/ui/shelf"
	"omicos/ui/studyreport"
)

// export writes the revision on screen as it is stored, or a method as a pack.
func (p *Pane) export(entry review.Entry) {
	head := entry.Head()
	name, content := fmt.Sprintf("%s-r%d.json", evidence.ShortID(head.ID), head.Revision), any(entry)
	if m, is := entry.(*method.Entry); is {
		name, content = m.Method.Key+"-"+m.Method.Version+".json", method.Export(m)
	}
	p.saveAs(p.env.T("Export this revision as JSON"), name, "", func(_ shelf.Reader, path string) error {
		_, err := atomicfile.Write(path, atomicfile.Options{Expect: new(atomicfile.Stamp)}, func(w io.Writer) error {
			return json.MarshalWrite(w, content, jsontext.WithIndent("  "), json.Deterministic(true))
		})
		return err
	})
}

func (p *Pane) writeReport() {
	t, title := p.env.T, filepath.Base(p.env.Root)
	p.saveAs(t("Write a report"), "report-"+time.Now().Format(time.DateOnly)+".html", t("Its extension chooses the format: .html or .md."),
		func(r shelf.Reader, path string) error { return studyreport.Write(r.Context, r.Client, title, path) })
}

// saveAs asks for the name of a new file, and writes it in the background.
func (p *Pane) saveAs(title, name, note string, write func(r shelf.Reader, path string) error) {
	env := p.env
	field := p.pathField(env.T("File"), name).Required().Help(env.T("The path is taken from the project's folder."))
	form.Open(env, title, "save", []*form.Field{field}, func(f *form.Form) {
		name := field.Value()
		path := p.absolute(name)
		shelf.Fetch(env, func(r shelf.Reader) (string, error) {
			if _, err := os.Lstat(path); err == nil {
				return "", errors.New(r.T("%s exists already; choose another name.", name))
			} else if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return "", err
			}
			return name, write(r, path)
		}, form.Then(f, func(name string) { env.Say("Saved %s.", name) }))
	}).Note = note
}
