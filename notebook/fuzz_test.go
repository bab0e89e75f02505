package notebook

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzNotebook(f *testing.F) {
	for _, cells := range []string{
		`{"cell_type":"code","id":"a","execution_count":1,"metadata":{"tags":["x"]},"source":["a\n","b"],"outputs":[{"output_type":"stream","name":"stdout","text":["x"]}]}`,
		`{"cell_type":"code","source":"\ud800","outputs":[{"output_type":"execute_result","data":{"text/plain":"1","application/json":{"x":NaN}},"metadata":{}}]}`,
		`{"cell_type":"raw","id":"a","source":"---\ntitle: t\n---"},{"cell_type":"markdown","id":"a","source":"","attachments":{"a":{"image/png":""}}}`,
	} {
		f.Add([]byte(withCells("5", cells)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		n, err := Parse(data)
		if err != nil {
			return
		}
		saved := written(t, n)
		reread, err := Parse([]byte(saved))
		if err != nil || !jsontext.Value(saved).IsValid(jsontext.AllowDuplicateNames(true)) || written(t, reread) != saved || len(reread.Cells) != len(n.Cells) {
			t.Fatalf("saved as %q: %v", saved, err)
		}
		n.Title()
		for i, cell := range n.Cells {
			if other := reread.Cells[i]; n.Index(cell.ID) != i || other.Source() != cell.Source() || other.Kind() != cell.Kind() {
				t.Fatalf("cell %d became %v", i, other)
			}
			n.Cells[i].SetResult(cell.Count(), cell.Outputs())
		}
		if _, err := Parse([]byte(written(t, n))); err != nil {
			t.Fatal("with its outputs written anew, it", err)
		}
	})
}
