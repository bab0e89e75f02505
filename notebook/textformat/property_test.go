package textformat

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "3000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var (
	anyFormat = rapid.SampledFrom([]Format{PythonScript, RScript, RMarkdown, Quarto})
	// harmlessLines can stand in any cell of any format.
	harmlessLines = []string{"", "", "a = 1", "  b", "# note", "é 🧬", "%time f()", "# %off", "!ls", "%%bash", "```", "```{r}", "---", "~~~"}
	anyLines      = append([]string{
		"# %%", "#%% t [markdown]", `# %% tags=["x"]`, "# %% [raw]", `"""`, "'", "(", " ", "# ---", "# jupyter: x", "#!/bin/sh", "title: t",
		"params: {n: 1}", "````", "````{python}", "  ```{r eval=FALSE}", "```{bash}", "#| eval: false", "#| a=1", "<!-- #region -->", "<!-- #endregion -->",
	}, harmlessLines...)
)

func textOf(lines []string, ends ...string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) (text string) {
		for _, line := range rapid.SliceOfN(rapid.SampledFrom(lines), 0, 14).Draw(t, "lines") {
			text += line + rapid.SampledFrom(ends).Draw(t, "end")
		}
		if rapid.Bool().Draw(t, "cut") {
			return strings.TrimSuffix(text, "\n")
		}
		return text
	})
}

func cellOf(lines []string) *rapid.Generator[Cell] {
	return rapid.Custom(func(t *rapid.T) Cell {
		return Cell{
			Kind:   rapid.SampledFrom([]string{code, markdown, raw}).Draw(t, "kind"),
			Source: textOf(lines, "\n").Draw(t, "source"),
			Tags:   rapid.SampledFrom([][]string{nil, nil, {"parameters"}, {`a "b"]`, skipTag}}).Draw(t, "tags"),
		}
	})
}

func drawFile(t *rapid.T) (*File, string) {
	text := textOf(anyLines, "\n", "\n", "\r\n").Draw(t, "text")
	file, err := Parse(anyFormat.Draw(t, "format"), text)
	if err != nil {
		t.Skip("bad front matter")
	}
	return file, text
}

func TestAnyTextIsWrittenBackAsItWas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, text := drawFile(t)
		if got, err := Render(file.format, file, file.Kernel, file.Cells); got != text || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestNewCellsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		format, cells := anyFormat.Draw(t, "format"), rapid.SliceOfN(cellOf(harmlessLines), 0, 4).Draw(t, "cells")
		// A backtick opens a name in R, and a raw cell between rules is front matter.
		if slices.ContainsFunc(cells, func(c Cell) bool {
			return format == RScript && strings.Contains(c.Source, "`") || c.isFrontMatter()
		}) {
			return
		}
		text, err := Render(format, nil, UsualKernelspec(format.language()), cells)
		if err != nil {
			t.Fatalf("%v in %q", err, text)
		}
		file, _ := Parse(format, text)
		for i := range cells {
			for _, cell := range []*Cell{&cells[i], &file.Cells[i]} {
				texts := sourceLines(cell.Source)
				cell.Source = strings.TrimRight(strings.Join(texts[pipeLines(texts):], "\n"), "\n")
			}
		}
		if got, want := describe(file.Cells), describe(cells); got != want {
			t.Fatalf("%q\n got %q\nwant %q", text, got, want)
		}
	})
}

func TestAnEditKeepsTheLinesOfOtherCellsOrIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, _ := drawFile(t)
		if len(file.Cells) == 0 {
			return
		}
		cells, at := slices.Clone(file.Cells), rapid.IntRange(0, len(file.Cells)-1).Draw(t, "at")
		cells[at].Source = textOf(anyLines, "\n").Draw(t, "source")
		text, err := Render(file.format, file, file.Kernel, cells)
		if err != nil {
			return
		}
		reread, _ := Parse(file.format, text)
		isGenerated := func(c Cell) bool { return c.Origin.generated }
		if before, after := slices.DeleteFunc(slices.Clone(cells), isGenerated), slices.DeleteFunc(reread.Cells, isGenerated); len(before) != len(after) {
			t.Fatalf("%d cells became %d in %q", len(before), len(after), text)
		}
		for i, cell := range cells {
			if lines := cell.Origin.head + cell.Origin.body + cell.Origin.foot; i != at && !strings.Contains(text, strings.TrimRight(lines, "\r\n")) {
				t.Fatalf("%q is not in %q", lines, text)
			}
		}
	})
}
