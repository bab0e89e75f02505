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

func TestAChunksConditionIsEvaluated(t *testing.T) {
	p := testenv.NewProject(t)
	testenv.Program(t, "Rscript")
	p.Write("a.Rmd", "---\nparams: {filter: true, cut: [1, 2]}\n---\n```{r}\nx <- 1:10\n```\n```{r, eval=params$filter}\nx <- x[x > 5]\n```\n"+
		"```{r tags='checkpoint'}\n#| eval: !expr '!file.exists(\"done\")'\nx <- 2 * x\n```\n```{bash}\nexit 1\n```\n```{r}\ncat(mean(x), mean(params$cut))\n```\n")
	check := func(result, statuses string, flags ...string) {
		t.Helper()
		p.Fails(0, []string{"bash chunk"}, append([]string{"run", "a.Rmd"}, flags...)...)
		output := p.Notebook("a.out.ipynb")
		testenv.Contains(t, output.Cells[len(output.Cells)-1].Text()+" "+output.Statuses(), result, statuses+" skipped completed")
	}
	check("16 1.5", "completed completed")
	flags := []string{"-p", "filter", "no", "-y", "cut: [3, 4]", "--resume"}
	check("11 3.5", "skipped completed", flags...)
	check("11 3.5", "skipped completed", flags...)
	p.Write("done", "")
	check("5.5 3.5", "skipped skipped", flags...)
	p.Validate("a.out.ipynb")

	for option, said := range map[string]string{"eval=c(1, 3)": "must be TRUE or FALSE", "eval=gone": "gone", "child='b.Rmd'": "option child"} {
		p.Write("a.Rmd", "```{r "+option+"}\n1\n```\n")
		p.Fails(1, []string{"cell 1", said}, "run", "a.Rmd")
	}
}

func TestAConditionHoldsAsInKnitr(t *testing.T) {
	p := testenv.NewProject(t)
	testenv.Program(t, "Rscript")
	chunk := func(options, code string) string { return "```{r " + options + "}\n" + code + "\n```\n" }
	p.Write("a.Rmd", chunk("setup", `knitr::opts_chunk$set(eval = !file.exists("fit"))`)+chunk("fit", `sink("log"); file.create("fit")`)+
		chunk("table", "sink()")+chunk("eval=length(NULL)", "stop()"))
	p.Must("run", "a.Rmd")
	testenv.Contains(t, p.Notebook("a.out.ipynb").Statuses(), "completed completed completed skipped")
	if log := p.Read("log"); log != "[1] TRUE\n" {
		t.Errorf("the sink got %q", log)
	}

	p.Write("b.Rmd", chunk("tags='checkpoint'", "knitr::opts_chunk$set(eval = 1 > 2)")+chunk("never", "stop()")+chunk("eval=TRUE", "1"))
	for range 2 {
		p.Must("run", "b.Rmd", "--resume")
		testenv.Contains(t, p.Notebook("b.out.ipynb").Statuses(), "skipped completed")
	}
}
