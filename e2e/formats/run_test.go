package formats

import (
	"testing"

	"omicos/internal/testenv"
)

func TestAScriptRunsWithParametersAndIsLeftAsItWas(t *testing.T) {
	p := testenv.NewProject(t)
	const script = "\ufeff# %% [markdown]\r\n# Text\r\n\r\n# %% tags=[\"parameters\"]\r\nn = 1\r\n\r\n# %%\r\n# %env SAMPLE=7\r\nprint(n * 2)"
	p.Write("qc.py", script)
	p.Must("run", "qc.py", "out.ipynb", "-p", "n", "21")
	p.Validate("out.ipynb")
	cells := p.Notebook("out.ipynb").Cells
	testenv.Contains(t, cells[len(cells)-1].Text(), "SAMPLE=7", "42")
	if p.Read("qc.py") != script {
		t.Errorf("the script is now %q", p.Read("qc.py"))
	}
}

func TestRMarkdownRunsTheChunksThatKnitrWould(t *testing.T) {
	p := testenv.NewProject(t)
	testenv.Program(t, "Rscript")
	p.Write("a.Rmd", parameterised+"```{r eval=FALSE}\nstop()\n```\n```{bash}\nexit 1\n```\n```{r error=TRUE}\nstop('allowed')\n```\n"+
		"```{r}\ncat(params$sample, params$genes, params$n)\n```\n")
	p.Must("run", "a.Rmd", "out.ipynb", "-p", "sample", "012", "-p", "n", "9")
	p.Validate("out.ipynb")
	cells := p.Notebook("out.ipynb").Cells
	testenv.Contains(t, cells[len(cells)-2].Text(), "allowed")
	testenv.Contains(t, cells[len(cells)-1].Text(), "012 CD4 CD8A 9")
}
