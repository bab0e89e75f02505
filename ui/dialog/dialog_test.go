package dialog

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestWholeWordsRankBeforeScatteredLetters(t *testing.T) {
	items := []Item{{Label: "quality/cells.ipynb"}, {Label: "umap.ipynb"}, {Label: "fastqc.ipynb"}, {Label: "steps/QC.ipynb"}, {Label: "质控", Alias: "qc"}}
	var labels []string
	for _, item := range rank(items, "qc") {
		labels = append(labels, item.Label)
	}
	if want := []string{"质控", "steps/QC.ipynb", "fastqc.ipynb", "quality/cells.ipynb"}; !slices.Equal(labels, want) {
		t.Errorf("got %q", labels)
	}
}

func TestAVeryLongLineIsBrokenBetweenCharacters(t *testing.T) {
	text := strings.Repeat("基因x", 20_000)
	lines := Lines(text + "\n")
	if len(lines) < 2 || strings.Join(lines, "") != text || slices.ContainsFunc(lines, func(line string) bool { return !utf8.ValidString(line) }) {
		t.Errorf("%d lines do not make up the text", len(lines))
	}
}
