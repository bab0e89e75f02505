package pipeline

import (
	"strings"
	"testing"

	"omicos/internal/jsonx"
)

// A file is refused with its name, or gives a definition that keeps its ID through JSON and can be laid out or refused.
func FuzzFile(f *testing.F) {
	f.Add(firstStep + "outputs = ['{k}']\ncheckpoint = { files = ['s'], restore_code = 'x' }\n[parameters]\nk = 1.0\nt = { a = [1e30, 'é'] }\n" +
		"[[steps]]\nid = 'b'\nshell = 'y'\neach = 's.csv'\nresources = { time = '2h' }\n[[references]]\nid = 'r'")
	f.Add(`{"steps": [{"id": "a", "code": "1", "gate": true, "language": "R"}], "parameters": {"k": -0.0}, "observe": false}`)
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse(root, "qc.toml", []byte(text), nil)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "qc.toml") {
				t.Fatal(err)
			}
			return
		}
		if again, err := Parse(root, "other.json", jsonx.Raw(d), nil); err != nil || again.ID != d.ID {
			t.Fatalf("%s came back as %s, %v", jsonx.Raw(d), jsonx.Raw(again), err)
		}
		d.columnsOf("s.csv")
		_, _ = newLayout(d, Options{}, nil)
	})
}
