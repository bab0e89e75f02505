package research

import (
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/atomicfile"
	"omicos/research/evidence"
	"omicos/research/method"
	"omicos/research/review"
	"omicos/ui/form"
	"omicos/ui/studyreport"
)

// export writes the revision on screen as it is stored, or a method as a pack.
func (p *Pane) export(entry review.Entry) {
	head := entry.Head()
	name, content := fmt.Sprintf("%s-r%d.json", evidence.ShortID(head.ID), head.Revision), any(entry)
	if m, is := entry.(*method.Entry); is {
		name, content = m.Method.Key+"-"+m.Method.Version+".json", method.Export(m)
	}
	form.SaveAs(p.env, p.env.T("Export this revision as JSON"), name, func(path string) error {
		_, err := atomicfile.Write(path, atomicfile.Options{Expect: new(atomicfile.Stamp)}, func(w io.Writer) error {
			return json.MarshalWrite(w, content, jsontext.WithIndent("  "), json.Deterministic(true))
		})
		return err
	})
}

func (p *Pane) writeReport() {
	env, title := p.env, filepath.Base(p.env.Root)
	form.SaveAs(env, env.T("Write a report"), "report-"+time.Now().Format(time.DateOnly)+".html", func(path string) error {
		return studyreport.Write(env.Context, env.Client, title, path)
	}).Note = env.T("Its extension chooses the format: .html or .md.")
}
