package formats

import (
	"os"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestExportWritesEachFormBesideTheNotebook(t *testing.T) {
	p := testenv.NewProject(t)
	p.WriteNotebook("qc.ipynb", "python3", "#markdown\n# QC\n![](gone.png)", "#tags: parameters\nn = 6",
		"%matplotlib inline\nprint(n * 7)", "%%bash\nexit 1", "#tags: skip-execution\nraise SystemExit(1)")
	p.Run("export", "qc.ipynb").Expect(t, 0, "wrote qc.html", "gone.png is not embedded")
	p.Must("export", "qc.ipynb")
	p.Write("knit.html", "<p>knit</p>")
	p.Fails(1, []string{"may hold other work"}, "export", "qc.ipynb", "knit.html")
	testenv.Contains(t, p.Read("qc.html"), "<title>QC</title>", "matplotlib")
	if report := p.Must("export", "qc.ipynb", "-", "--no-input"); !strings.Contains(report, "<h1") || strings.Contains(report, "matplotlib") {
		t.Errorf("got %s", report)
	}

	p.Must("export", "qc.ipynb", "--to", "script")
	if ran := testenv.Finish(p.Command("python3", "qc.py")); ran.Code != 0 || ran.Stdout != "42\n" {
		t.Errorf("the script gave %s", ran)
	}
	p.Must("export", "qc.py", "qc.qmd")
	p.Must("export", "qc.qmd", "back.IPYNB")
	p.Validate("back.IPYNB")
	if back := p.Notebook("back.IPYNB"); back.Minor != 5 || len(back.Cells) != 5 || back.Cells[3].Source != "%%bash\nexit 1" {
		t.Errorf("got %+v", back)
	}
}

func TestExportRefusals(t *testing.T) {
	p := testenv.NewProject(t)
	p.WriteNotebook("a.ipynb", "ir", "x <- 1")
	p.WriteNotebook("split.ipynb", "python3", "a\n# %%\nb")
	p.Write("a.R", "my work\n")
	if err := os.Symlink("a.ipynb", p.Path("link.html")); err != nil {
		t.Fatal(err)
	}
	before := p.Read("a.ipynb")
	for _, c := range []struct {
		arguments, says string
		code            int
	}{
		{"a.ipynb --to ipynb --force", "the notebook itself", 2},
		{"a.ipynb link.html", "the notebook itself", 2},
		{"a.ipynb --to script", "a.R exists", 1},
		{"a.ipynb a.py", "the notebook is in R", 1},
		{"a.ipynb a.pdf", "cannot tell the form", 2},
		{"a.ipynb --to pdf", "--to takes", 2},
		{"a.ipynb b.html --to script", "does not fit", 2},
		{"a.ipynb b.R --no-input", "for HTML", 2},
		{"a.ipynb none/a.html", "the folder none does not exist", 1},
		{"split.ipynb b.py", "line 2 of cell 1", 1},
		{"gone.ipynb", "cannot read gone.ipynb", 1},
	} {
		p.Fails(c.code, []string{c.says}, append([]string{"export"}, strings.Fields(c.arguments)...)...)
	}
	if p.Read("a.ipynb") != before || p.Read("a.R") != "my work\n" || p.Exists("b.py") {
		t.Error("a refused export wrote something")
	}
	p.Must("export", "a.ipynb", "a.R", "--force")
	testenv.Contains(t, p.Read("a.R"), "# %%\nx <- 1\n")
}

func TestShowIsPlainOnAPipeAndUnderNoColor(t *testing.T) {
	p := testenv.NewProject(t)
	p.Write("a.Rmd", "---\ntitle: Study\n---\n**Counts**\n```{r}\nif (a) b\n```\n")
	const plain = "Study\n\nCounts\n\n[ ]\n│ if (a) b\n\n"
	for _, c := range []struct {
		variable string
		isPlain  bool
	}{{"CLICOLOR=1", true}, {"CLICOLOR_FORCE=1", false}, {"NO_COLOR=any", true}} {
		p.Env = append(p.Env, c.variable)
		if got := p.Must("show", "a.Rmd"); (got == plain) != c.isPlain {
			t.Errorf("with %s: %q", c.variable, got)
		}
	}
}

func TestChunkOptionsSurviveATripThroughIpynbAndHideWhatKnitrHides(t *testing.T) {
	p := testenv.NewProject(t)
	document := strings.ReplaceAll(`---
execute:
  message: false
---

~~~{r setup}
knitr::opts_chunk$set(eval=FALSE, echo=FALSE)
~~~

~~~{r real, eval=TRUE, echo=TRUE, fig.width=3}
cat(6 * 7); message("PATIENT", 1)
~~~

~~~{r, eval=1 < 2, results='hide'}
print(paste0("PATIENT", 2)); plot(1)
~~~

~~~{bash}
exit 1
~~~

~~~{r}
#| eval: true
#| output: false
cat("PATIENT3")
~~~
`, "~", "`")
	p.Write("a.Rmd", document)
	p.Must("export", "a.Rmd", "a.ipynb")
	p.Validate("a.ipynb")
	if back := p.Must("export", "a.ipynb", "-", "--to", "rmd"); back != document {
		t.Errorf("got %s", back)
	}
	p.Must("run", "a.Rmd")
	testenv.Contains(t, p.Read("a.out.ipynb"), "PATIENT1", "PATIENT2")
	if report := p.Must("export", "a.out.ipynb", "-", "--no-input"); strings.Contains(report, "PATIENT") || !strings.Contains(report, "<img") || !strings.Contains(report, "\n42\n") {
		t.Errorf("got %s", report[strings.Index(report, "<main>"):])
	}
}
