package textformat

import (
	"slices"
	"strings"
	"testing"
)

type edit func(cells []Cell) []Cell

func setSource(i int, source string) edit {
	return func(cells []Cell) []Cell { cells[i].Source = fenced(source); return cells }
}

func setKind(i int, kind string) edit {
	return func(cells []Cell) []Cell { cells[i].Kind = kind; return cells }
}

func setTags(i int, tags ...string) edit {
	return func(cells []Cell) []Cell { cells[i].Tags = tags; return cells }
}

func insert(i int, cell Cell) edit {
	return func(cells []Cell) []Cell { return slices.Insert(cells, i, cell) }
}

func remove(i int) edit {
	return func(cells []Cell) []Cell { return slices.Delete(cells, i, i+1) }
}

func edited(t *testing.T, format Format, text string, change edit) (string, error) {
	t.Helper()
	file := parse(t, format, text)
	return Render(format, file, file.Kernel, change(slices.Clone(file.Cells)))
}

func TestEditsChangeOnlyTheirOwnLines(t *testing.T) {
	const script = "#%% Load  x=1\na\n\n\n# %% [md]\n#b\n# %%\nc\n\n\n"
	const document = "One\n´´´{r load, eval = F}\na\n´´´\nTwo\n"
	for _, c := range []struct {
		format Format
		text   string
		change edit
		want   string
	}{
		{PythonScript, script, setSource(0, "%time a\n!ls\n"), "#%% Load  x=1\n# %time a\n# !ls\n\n\n# %% [md]\n#b\n# %%\nc\n\n\n"},
		{PythonScript, script, setKind(0, markdown), "#%% Load [markdown] x=1\n# a\n\n\n# %% [md]\n#b\n# %%\nc\n\n\n"},
		{PythonScript, script, setTags(1, "t"), "#%% Load  x=1\na\n\n\n# %% [markdown] tags=[\"t\"]\n#b\n# %%\nc\n\n\n"},
		{PythonScript, script, remove(2), "#%% Load  x=1\na\n\n\n# %% [md]\n#b\n\n\n"},
		{PythonScript, "# %% tags=[\"t\"]\r\na", setTags(0), "# %%\r\na"},
		{PythonScript, "# %%\r\na", insert(1, Cell{Kind: code, Source: "%%bash -e\nls"}), "# %%\r\na\r\n\r\n# %% magic_args=\"-e\" language=\"bash\"\r\n# ls"},
		{PythonScript, "a\n", setSource(0, "b"), "b\n"},
		{PythonScript, "a\n", setSource(0, ""), "# %%\n"},
		{PythonScript, "#!/bin/python\na\n", insert(0, Cell{Kind: raw, Source: "r"}), "#!/bin/python\n# %% [raw]\n# r\n\n# %%\na\n"},
		{RScript, "", insert(0, Cell{Kind: code, Source: "ls -l", Tags: []string{skipTag}}), "# %% tags=[\"skip-execution\"] active=\"ipynb\"\n# ls -l\n"},
		{RMarkdown, document, setSource(1, "b"), "One\n´´´{r load, eval = F}\nb\n´´´\nTwo\n"},
		{RMarkdown, document, setSource(1, "'\n´´´\n'"), "One\n´´´´{r load, eval = F}\n'\n´´´\n'\n´´´´\nTwo\n"},
		{RMarkdown, document, setTags(1, "p", "raises-exception"), "One\n´´´{r load, eval = TRUE, error=TRUE, tags=c(\"p\")}\na\n´´´\nTwo\n"},
		{RMarkdown, document, remove(1), "One\n\n\nTwo\n"},
		{RMarkdown, document, setKind(1, markdown), "One\n\n\na\n\n\nTwo\n"},
		{RMarkdown, document, setKind(2, code), "One\n´´´{r load, eval = F}\na\n´´´\n´´´{r}\nTwo\n´´´\n"},
		{RMarkdown, "One\n", setSource(0, "a\n\n\nb"), "<!-- #region -->\na\n\n\nb\n<!-- #endregion -->\n"},
		{RMarkdown, "´´´{bash}\na\n´´´\n´´´{r}\n´´´\n", setSource(0, "b"), "´´´{bash}\nb\n´´´\n´´´{r}\n´´´\n"},
		{RMarkdown, "> ´´´{r}\n> a\n> ´´´\n", setSource(0, "a\n\nb"), "> ´´´{r}\n> a\n>\n> b\n> ´´´\n"},
		{RMarkdown, "´´´{r}\na\n", insert(1, Cell{Kind: markdown, Source: "End"}), "´´´{r}\na\n´´´\n\nEnd\n"},
		{RMarkdown, "---\na: 1\n---\n", insert(0, Cell{Kind: markdown, Source: "Top"}), "---\na: 1\n---\n\nTop\n"},
		{RMarkdown, "---\njupyter: {jupytext: {}}\n---\n´´´{python}\n´´´\n", setSource(1, "!ls"), "---\njupyter: {jupytext: {}}\n---\n´´´{python}\n# !ls\n´´´\n"},
		{Quarto, "´´´{python}\n#| label: a\n#| tags:\n#|  - p\nb\n´´´\n", setTags(0, "q", skipTag), "´´´{python}\n#| label: a\n#| tags: [\"q\"]\n#| eval: false\nb\n´´´\n"},
		{RMarkdown, "---\nparams: {n: 1}\n---\n´´´{r}\na\n´´´\n", setSource(3, "b"), "---\nparams: {n: 1}\n---\n´´´{r}\nb\n´´´\n"},
	} {
		if got, err := edited(t, c.format, c.text, c.change); got != fenced(c.want) || err != nil {
			t.Errorf("%q\n got %q, %v\nwant %q", c.text, got, err, fenced(c.want))
		}
	}
}

func TestWhatWouldBeMisreadIsRefused(t *testing.T) {
	for _, c := range []struct {
		format Format
		text   string
		change edit
		want   string
	}{
		{PythonScript, "# %%\na\n# %%\nb\n", setSource(1, "b\n# %%\nc"), "line 2 of cell 2"},
		{RScript, "# %% [md]\n", setSource(0, "%% done"), "line 1 of cell 1"},
		{PythonScript, "# %%\n", setSource(0, "a\n# %%"), "line 2 of cell 1"},
		{PythonScript, "# %%\na\n# %%\n'''b'''\n", setSource(0, "'''"), "cell 1 would run into the next"},
		{RMarkdown, "a\n", setSource(0, "a\n\n\nb\n<!-- #endregion -->\nc"), "line 5 of cell 1"},
		{RMarkdown, "---\nparams: {n: 1}\n---\n", setSource(1, "n <- 2"), "cell 2 only mirrors params"},
		{RMarkdown, "---\na: 1\n---\n", setSource(0, "---\na: [\n---"), "not valid YAML"},
	} {
		if _, err := edited(t, c.format, c.text, c.change); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestAnotherKernelIsWrittenBesideTheRestOfTheHeader(t *testing.T) {
	spec := Kernelspec{"Single cell", "python", "sc"}
	for text, format := range map[string]Format{
		"#!/bin/python\n# ---\n# title: kept\n# jupyter:\n#   kernelspec: {name: old}\n# ---\n# %%\na\n": PythonScript,
		"# kept\n": PythonScript,
		"---\ntitle: kept\njupyter: python3\n---\n´´´{python}\n´´´\n": Quarto,
		"kept\n": RMarkdown,
	} {
		file := parse(t, format, text)
		got, err := Render(format, file, spec, file.Cells)
		if err != nil || parse(t, format, got).Kernel != spec || !strings.Contains(got, "kept") {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}

func TestAScriptMustBeInTheNotebooksLanguage(t *testing.T) {
	if _, err := Render(PythonScript, nil, UsualKernelspec("r"), nil); err == nil || !strings.Contains(err.Error(), "is in R") {
		t.Errorf("got %v", err)
	}
}

func TestATagThatFollowsFromADefaultIsNotWritten(t *testing.T) {
	document := func(value string) string {
		return "```{r}\nknitr::opts_chunk$set(eval = " + value + ")\n```\n\n```{r a}\n1\n```\n"
	}
	for now, restored := range map[string]string{"TRUE": "FALSE", "FALSE": "TRUE"} {
		file, _ := Parse(RMarkdown, document(now))
		earlier, _ := Parse(RMarkdown, document(restored))
		for i, cell := range earlier.Cells {
			file.Cells[i].Source, file.Cells[i].Tags = cell.Source, cell.Tags
		}
		if got, err := Render(RMarkdown, file, file.Kernel, file.Cells); got != document(restored) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}
