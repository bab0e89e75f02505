package document

import (
	"strings"
	"testing"

	"omicos/kernel"
	"omicos/notebook"
)

func TestCellsWithoutIDsKeepThemThroughAnotherProgramsEdits(t *testing.T) {
	before := []Cell{{"a", notebook.Code, "cutoff = 10\n", nil}, {"b", notebook.Code, "plot(x, size=1)", nil}, {"c", notebook.Code, "n", nil}}
	for sources, want := range map[string]string{
		"n|cutoff = 10|plot(x, size=1)":                   "c a b",
		"import re|cutoff = 11|plot(x, size=2)|n":         "new0 a b c",
		"plot(y, size=2)|plot(x, size=2)|cutoff = 10|n|n": "new0 b a c new4",
		"plot(x, size=2)|n|done()":                        "b c new2",
		"cutoff = 10|other()|n":                           "a b c",
	} {
		content := notebook.New(kernel.Python)
		for i, source := range strings.Split(sources, "|") {
			content.Cells = append(content.Cells, notebook.NewCell("new"+string(rune('0'+i)), notebook.Code, source))
		}
		keepIDs(content, before)
		if got := strings.Join(cellIDs(content), " "); got != want {
			t.Errorf("%s got the IDs %s, want %s", sources, got, want)
		}
	}
}
