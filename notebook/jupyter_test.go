package notebook

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	"omicos/kernel"
)

func written(t interface{ Fatal(...any) }, n *Notebook) string {
	var out strings.Builder
	if err := n.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func sameText(t *testing.T, name, got, want string) {
	t.Helper()
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	if start := max(at-40, 0); got != want {
		t.Errorf("%s differs at byte %d:\n got %.100q\nwant %.100q", name, at, got[start:], want[start:])
	}
}

func python(t *testing.T, arguments ...string) {
	t.Helper()
	if said, err := exec.Command(testenv.Python(t, testenv.Full), arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
}

func TestFilesOfJupyterAndOtherEditors(t *testing.T) {
	folder := t.TempDir()
	python(t, "testdata/write_notebooks.py", folder)
	paths, _ := filepath.Glob(filepath.Join(folder, "*.ipynb"))
	if len(paths) != 12 {
		t.Fatalf("got %v", paths)
	}
	for _, path := range paths {
		n, original := mustRead(t, path), readFile(t, path)
		sameText(t, filepath.Base(path), written(t, n), original)
		if !strings.HasPrefix(filepath.Base(path), "jupyter") {
			continue
		}
		// Setting every source and output anew must give what nbformat wrote.
		for i := range n.Cells {
			cell := &n.Cells[i]
			source := cell.Source()
			cell.SetSource("other")
			cell.SetSource(source)
			cell.SetResult(cell.Count(), cell.Outputs())
		}
		sameText(t, "rewritten "+filepath.Base(path), written(t, n), original)
	}
}

func TestNbformatChangesNothingInWhatWeWrite(t *testing.T) {
	// As another language's kernel might spell it.
	const foreign = `{"z":[1e3,1.50,2E-7,0.00001,1e+16,100000000000000000000,0e0],"\ud83e\uddec":"\u00e9\/","\uffee":1,"a":1,"a":2}`
	n, cell := New(kernel.R), NewCell("one", Code, "a\fb\rc")
	cell.SetResult(1, []kernel.Output{
		{Type: kernel.Stream, Name: kernel.Stdout, Text: "s\xff.bam\r50%\r\n"},
		{Type: kernel.DisplayData, DisplayID: "transient", Metadata: jsonx.Object{{Name: "z", Value: []byte("1e0")}, {Name: "a", Value: []byte("{}")}},
			Data: kernel.Bundle{"application/json": jsontext.Value(foreign), "text/plain": []byte(`["a","b\ud800\n"]`), "image/png": []byte(`"a\/k="`)}},
		{Type: kernel.Error, ErrorName: "E"},
	})
	n.Cells = []Cell{cell, NewCell("two", Markdown, "")}
	ours := written(t, n)
	path := writeFile(t, "a.ipynb", ours)
	python(t, "-c", "import nbformat, sys; n = nbformat.read(sys.argv[1], 4); nbformat.validate(n); nbformat.write(n, sys.argv[1])", path)
	sameText(t, "ours", ours, readFile(t, path))
}

func TestLargeOutputsSurvive(t *testing.T) {
	n := New(kernel.Python)
	for i := range 81 {
		size := 1_000_000
		if i == 40 {
			size = 20_000_000
		}
		cell := NewCell(NewID(), Code, "plot()")
		cell.SetResult(i+1, []kernel.Output{{Type: kernel.DisplayData, Data: kernel.Bundle{"image/png": jsonx.Raw(strings.Repeat("QUJD", size/4))}}})
		n.Cells = append(n.Cells, cell)
	}
	original := written(t, n)
	path := writeFile(t, "large.ipynb", original)
	reread := mustRead(t, path)
	if image, _ := reread.Cells[40].Outputs()[0].Data.Bytes("image/png"); !bytes.Equal(image, bytes.Repeat([]byte("ABC"), 5_000_000)) {
		t.Errorf("the large image has %d bytes", len(image))
	}
	mustSave(t, reread, path)
	sameText(t, "the file", readFile(t, path), original)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
