package document

import (
	"fmt"
	"strings"
	"testing"

	"omicos/internal/human"
	"omicos/kernel"
	"omicos/notebook"
)

func TestAToolsEditAndItsPreview(t *testing.T) {
	for _, c := range []struct {
		cells        string
		patch        bool
		gives, shows string
	}{
		{`[{"id":"c"},{"id":"a"},{"id":"b"}]`, false, "C A B", "cell 1: moved from 3; 2 cells unchanged"},
		{`[{"id":"a","source":"A2"},{"id":"c","kind":"markdown"}]`, false, "A2 C",
			"cell 1: changed; cell 2: from code to markdown; the present cell 2: removed, with any outputs"},
		{`[{"source":"last"},{"id":"a"},{"source":"N"},{"id":"c","source":"","tags":["x"]}]`, true, "A N B  last",
			`cell 2: new code; cell 4: changed, tags from [] to ["x"]; cell 5: new code; 2 cells unchanged`},
		{`[{"id":"typo"}]`, true, "is not that of a cell", ""},
		{`[{"id":"a"},{"id":"a"}]`, true, "two cells have the ID", ""},
		{fmt.Sprintf(`[{"id":"a","source":%q}]`, human.Cut(strings.Repeat("x", 999), 10)), true, "is a shortened copy", ""},
	} {
		before := notebook.New(kernel.Python)
		for _, id := range []string{"a", "b", "c"} {
			before.Cells = append(before.Cells, notebook.NewCell(id, notebook.Code, strings.ToUpper(id)))
		}
		after := before.Clone()
		if err := (UpdateInput{Cells: c.cells, Patch: c.patch}).apply(after); err != nil {
			if c.shows != "" || !strings.Contains(err.Error(), c.gives) {
				t.Errorf("%s: %v", c.cells, err)
			}
			continue
		}
		var sources, labels []string
		for _, cell := range after.Cells {
			sources = append(sources, cell.Source())
		}
		for _, part := range differences(before, after) {
			labels = append(labels, part.Label)
		}
		if gives, shows := strings.Join(sources, " "), strings.Join(labels, "; "); gives != c.gives || shows != c.shows {
			t.Errorf("%s gives %q and shows %q", c.cells, gives, shows)
		}
	}
}
