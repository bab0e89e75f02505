package textformat

import (
	"fmt"
	"strings"
	"testing"
)

// fenced lets a raw string hold backticks, written as acute accents.
func fenced(text string) string { return strings.ReplaceAll(text, "´", "`") }

func parse(t *testing.T, format Format, text string) *File {
	t.Helper()
	file, err := Parse(format, fenced(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func describe(cells []Cell) string {
	var parts []string
	for _, cell := range cells {
		tags := ""
		if len(cell.Tags) > 0 {
			tags = fmt.Sprint(cell.Tags)
		}
		parts = append(parts, cell.Kind+tags+":"+cell.Source)
	}
	return strings.Join(parts, " ¦ ")
}

var readings = []struct {
	name       string
	format     Format
	text, want string
}{
	{"empty", PythonScript, "", ""},
	{"no markers", PythonScript, "#!/usr/bin/env python\n\nimport os\n# !important\n", "code:import os\n# !important"},
	{"markers", PythonScript, "import os\n#%%\na\n\n\n# %% Fit k=5 clusters\nb\n# In[3]:\nc\n# %%%\n", "code:import os ¦ code:a ¦ code:b ¦ code:c ¦ code:"},
	{"markdown", PythonScript, "# %% Intro [markdown]\n# # Title\n#\n#text\n\n# %% [md]\n\"\"\"\nquoted\n\"\"\"\n# %% [raw]\n# r\n", "markdown:# Title\n\ntext ¦ markdown:quoted ¦ raw:r"},
	{"tags", RScript, "# %% Set up tags=[\"parameters\", 'a b'] x={\"y\": 1}\nn <- 1\n# %% {\"tags\": [\"j\"]}\n", "code[parameters a b]:n <- 1 ¦ code[j]:"},
	{"magics", PythonScript, "# %%\n# %%time\n# %matplotlib inline\n# # %off\nif a:\n    # !ls \\\n    # -l\n# n = !wc\n# why?\n", "code:%%time\n%matplotlib inline\n# %off\nif a:\n    !ls \\\n    -l\nn = !wc\n# why?"},
	{"not magics", PythonScript, "# %%\ns = '''\n# %d\n'''\nt = (s\n# %n\n)\n", "code:s = '''\n# %d\n'''\nt = (s\n# %n\n)"},
	{"foreign magic", PythonScript, "# %% magic_args=\"-i df\" language=\"R\"\n# head(df)\n", "code:%%R -i df\nhead(df)"},
	{"marker in a string", PythonScript, "# %%\ns = \"\"\"\n# %%\n\"\"\"\n", "code:s = \"\"\"\n# %%\n\"\"\""},
	{"marker in an R string", RScript, "# %%\n# it's\ns <- 'a\n# %%\n'\n# %%\nb\n", "code:# it's\ns <- 'a\n# %%\n' ¦ code:b"},
	{"string never closed", PythonScript, "# %%\ns = \"\"\"\n# %%\nb\n", "code:s = \"\"\" ¦ code:b"},
	{"header", PythonScript, "# ---\n# jupyter:\n#   kernelspec:\n#     name: sc\n# ---\n\n# %%\na\n", "code:a"},
	{"comment between rules", PythonScript, "# ---\n# Notes: a: b\n# ---\na\n", "code:# ---\n# Notes: a: b\n# ---\na"},
	{"document", RMarkdown, "---\ntitle: T\n---\nOne\n\nmore\n\n\nTwo\n´´´{r load, fig.cap=\"a, eval=FALSE\"}\nx\n´´´\nEnd\n", "raw:---\ntitle: T\n--- ¦ markdown:One\n\nmore ¦ markdown:Two ¦ code:x ¦ markdown:End"},
	{"options", RMarkdown, "´´´{r eval = F}\na\n´´´\n´´´{r b, error=TRUE, echo=FALSE, tags=c(\"p\", \"q\")}\nb\n´´´\n´´´{r, eval=n > 1}\nc\n´´´\n´´´{r,eval=T}\nd\n´´´\n", "code[skip-execution]:a ¦ code[p q raises-exception remove-input]:b ¦ code[skip-execution]:c ¦ code:d"},
	{"option lines", Quarto, "´´´{python}\n#| eval: false # slow\n#| tags:\n#|   - p\na\n´´´\n´´´{python}\nb\n#| eval: false\n´´´\n", "code[p skip-execution]:#| eval: false # slow\n#| tags:\n#|   - p\na ¦ code:b\n#| eval: false"},
	{"option lines in R", RMarkdown, "´´´{r}\n#| x, echo=TRUE,\n#| eval=FALSE\na\n´´´\n", "code[skip-execution]:#| x, echo=TRUE,\n#| eval=FALSE\na"},
	{"other engines", RMarkdown, "´´´{bash}\na\n´´´\n´´´{python}\nb\n´´´\n´´´{R}\nc\n´´´\n´´´{r engine='sh'}\nd\n´´´\n", "code[skip-execution]:a ¦ code[skip-execution]:b ¦ code:c ¦ code[skip-execution]:d"},
	{"defaults in code", RMarkdown, "´´´{r}\nknitr::opts_chunk$set(\n  eval = FALSE # slow\n)\n´´´\n´´´{r}\na\n´´´\n´´´{r eval=TRUE}\nb\n´´´\n", "code:knitr::opts_chunk$set(\n  eval = FALSE # slow\n) ¦ code[skip-execution]:a ¦ code:b"},
	{"defaults in front matter", Quarto, "---\nexecute: {eval: false}\n---\n´´´{r}\na\n´´´\n", "raw:---\nexecute: {eval: false}\n--- ¦ code[skip-execution]:a"},
	{"jupytext's magics", RMarkdown, "---\njupyter: {jupytext: {}}\n---\n´´´{python}\n# %time a\n´´´\n", "raw:---\njupyter: {jupytext: {}}\n--- ¦ code:%time a"},
	{"long fence", RMarkdown, "´´´´{r}\n´´´{r}\n´´´\n´´´´\n", "code:´´´{r}\n´´´"},
	{"listings", RMarkdown, "´´´´md\n´´´{r}\na\n´´´\n´´´´\n´´´r\nb\n\n\nc\n´´´\n", "markdown:´´´´md\n´´´{r}\na\n´´´\n´´´´\n´´´r\nb\n\n\nc\n´´´"},
	{"stray fence", RMarkdown, "´´´\n´´´{r}\na\n´´´\n", "markdown:´´´ ¦ code:a"},
	{"chunk in a list", RMarkdown, "1. Step\n   ´´´{r}\n   a\n\n     b\n   ´´´\n", "markdown:1. Step ¦ code:a\n\n  b"},
	{"chunks never closed", RMarkdown, "´´´{r}\na\n´´´{r}\nb\n", "code:a ¦ code:b"},
	{"regions", RMarkdown, "<!-- #region tags=[\"t\"] -->\na\n\n\nb\n<!-- #endregion -->\n<!-- #raw -->\nr\n<!-- #endraw -->\n", "markdown[t]:a\n\n\nb ¦ raw:r"},
}

func TestCellsAreRead(t *testing.T) {
	for _, c := range readings {
		if got, want := describe(parse(t, c.format, c.text).Cells), fenced(c.want); got != want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, want)
		}
	}
}

func TestEverySpellingOfAFileReadsAlikeAndIsWrittenBackAsItWas(t *testing.T) {
	for _, c := range readings {
		text := fenced(c.text)
		for _, spelled := range []string{
			text, byteOrderMark + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
			strings.TrimSuffix(text, "\n"), strings.Replace(text, "\n", "\r\n", 1), "\n" + strings.TrimPrefix(text, "#!/usr/bin/env python\n"),
		} {
			file := parse(t, c.format, spelled)
			if got := describe(file.Cells); got != fenced(c.want) {
				t.Errorf("%q is read as %q", spelled, got)
			}
			if got, err := Render(c.format, file, file.Kernel, file.Cells); got != spelled || err != nil {
				t.Errorf("%q is written as %q, %v", spelled, got, err)
			}
		}
	}
}

func TestKernel(t *testing.T) {
	for _, c := range []struct {
		format     Format
		text, want string
	}{
		{PythonScript, "a\n", "python3 python"},
		{RScript, "a\n", "ir R"},
		{PythonScript, "# ---\n# jupyter:\n#   kernelspec: {name: sc, language: python}\n# ---\n", "sc python"},
		{RMarkdown, "text\n", "ir R"},
		{RMarkdown, "´´´{python}\n´´´\n", "python3 python"},
		{Quarto, "´´´{python}\n´´´\n´´´{r}\n´´´\n", "ir R"},
		{Quarto, "---\njupyter: sc\n---\n´´´{python}\n´´´\n´´´{r}\n´´´\n", "sc python"},
		{Quarto, "---\njupyter: ir\n---\n", "ir R"},
	} {
		if kernel := parse(t, c.format, c.text).Kernel; kernel.Name+" "+kernel.Language != c.want {
			t.Errorf("%q asks for %+v, want %s", c.text, kernel, c.want)
		}
	}
}

func TestBadFrontMatterIsRefusedWithItsLine(t *testing.T) {
	_, err := Parse(RMarkdown, "---\nauthor: A\ntitle: a: b\n---\n")
	if err == nil || !strings.Contains(err.Error(), "not valid YAML (line 3") {
		t.Errorf("got %v", err)
	}
}

func TestParamsGoAroundInjectedParameters(t *testing.T) {
	cells := parse(t, RMarkdown, "---\nparams:\n  n: 1\n---\n´´´{r tags=c(\"injected-parameters\")}\nn = 2\n´´´\n").Cells
	if len(cells) != 4 || !strings.HasSuffix(cells[1].Source, "n <- 1L") || cells[2].Source != "n = 2" || !strings.Contains(cells[3].Source, "mget") {
		t.Errorf("got %s", describe(cells))
	}
}
