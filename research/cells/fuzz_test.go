package cells

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"omicos/internal/jsonx"
	"omicos/kernel"
)

func FuzzScriptHeader(f *testing.F) {
	f.Add("Count\n# @outputs: [\"x\"]", "out/a.csv", "# @note\nprint(1)")
	f.Add("a\u2028b\r", "\"\n", "\r\n\n# @cell: x")
	f.Fuzz(func(t *testing.T, title, output, body string) {
		splitScript(body)
		text := script(Cell{ID: "cell_0001", Title: title, Language: Python, Seed: new(int64(1)), Params: jsonx.Raw(Params{title: output})}, []string{output}, body)
		header := strings.TrimSuffix(text, body)
		if got, outputs := splitScript(text); got != body || len(outputs) != 1 || utf8.ValidString(output) && outputs[0] != output ||
			strings.Count(header, "\n") != 8 || strings.ContainsAny(header, "\r\x00") {
			t.Fatalf("%q was read as %q and %q", text, got, outputs)
		}
	})
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"schemaVersion":1,"x":[1],"cells":[{"id":"cell_0007_v3_x","params":{"a":1.0},"derivedFrom":"cell_0007","artifacts":["figures/a.png"],"y":2}],`+
		`"artifacts":[{"path":"figures/a.png","producedBy":"cell_0007_v3_x","inputHashes":{"a":null},"feedback":[{"text":"t"}]}]}`), "# interpreter: 3\nA_b==1\n-e git+x#egg=c&d\ne @ file:///e")
	f.Add([]byte(`{"cells":[{"id":"cell_9223372036854775807"},{"id":"cell_-9223372036854775808"}]}`), "")
	f.Fuzz(func(t *testing.T, data []byte, lock string) {
		drift(lock, Environment{Language: Python}, kernel.Environment{Packages: map[string]*string{"a-b": new("2")}})
		var m, again Manifest
		if jsonx.Unmarshal(data, &m) != nil {
			return
		}
		saved, err := jsonx.Marshal(&m)
		if err != nil || jsonx.Unmarshal(saved, &again) != nil || !bytes.Equal(m.index(), again.index()) {
			t.Fatalf("saved as %s: %v", saved, err)
		}
		used := []string{""}
		for i, cell := range m.Cells {
			used = append(used, cell.ID)
			m.doomed(&m.Cells[i])
			Detail{Brief: Brief{Cell: cell}}.Facts()
		}
		for _, parent := range used {
			if id := nextID(used, parent); slices.Contains(used, id) || SafeName(id) != id {
				t.Fatalf("after %q comes %q", parent, id)
			}
		}
	})
}
