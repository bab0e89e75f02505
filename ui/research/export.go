package research

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/atomicfile"
	"omicos/research/evidence"
	"omicos/research/method"
	"omicos/research/review"
	"omicos/ui/form"
	"omicos/ui/pane"
)

// export writes the revision on screen as it is stored, or a method as a pack.
func (p *Pane) export(entry review.Entry) {
	head := entry.Head()
	name, content := fmt.Sprintf("%s-r%d.json", evidence.ShortID(head.ID), head.Revision), any(entry)
	if m, is := entry.(*method.Entry); is {
		name, content = m.Method.Key+"-"+m.Method.Version+".json", method.Export(m)
	}
	p.saveAs(p.env.T("Export this revision as JSON"), name, func(w io.Writer, _ string) error {
		return json.MarshalWrite(w, content, jsontext.WithIndent("  "), json.Deterministic(true))
	})
}

// saveAs asks for the name of a new file, and fills it in the background.
func (p *Pane) saveAs(title, name string, fill func(w io.Writer, path string) error) {
	env := p.env
	field := p.pathField(env.T("File"), name).Required().Help(env.T("The path is taken from the project's folder."))
	form.Open(env, title, "save", []*form.Field{field}, func(f *form.Form) {
		name := field.Value()
		path, exists := p.absolute(name), errors.New(env.T("%s exists already; choose another name.", name))
		pane.Go(env, func() (string, error) {
			err := os.MkdirAll(filepath.Dir(path), 0o777)
			if err == nil {
				_, err = atomicfile.Write(path, atomicfile.Options{Expect: new(atomicfile.Stamp)}, func(w io.Writer) error { return fill(w, path) })
			}
			if errors.Is(err, atomicfile.ErrChanged) {
				err = exists
			}
			return name, err
		}, form.Then(f, func(name string) { env.Say("Saved %s.", name) }))
	})
}
