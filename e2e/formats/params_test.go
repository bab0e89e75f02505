package formats

import (
	"testing"

	"omicos/internal/testenv"
)

const parameterised = `---
params:
  sample: "007"
  genes: [CD4, CD8A]
  cutoff: {label: Cut-off, value: 0.5}
  n: 3
  save: no
  code: 1e3
  day: !r as.Date("2020-01-31")
  "odd name": 'say "é\"'
  mixed: {value: [1, a]}
  none: ~
---
`

func TestParamsAreThoseThatKnitrReads(t *testing.T) {
	p := testenv.NewProject(t)
	rscript := testenv.Program(t, "Rscript")
	if testenv.Finish(p.Command(rscript, "-e", "library(knitr)")).Code != 0 {
		testenv.Missing(t, "knitr")
	}
	p.Write("a.Rmd", parameterised+"```{r}\n"+
		`theirs <- knitr::knit_params(readLines("a.Rmd"))
for (param in theirs) if (!identical(params[[param$name]], param$value)) stop(param$name)
stopifnot(length(params) == 10, !exists("genes"))`+
		"\n```\n```{r eval=FALSE}\nstop()\n```\n```{bash}\nexit 1\n```\n")
	p.Must("export", "a.Rmd", "a.R")
	testenv.Finish(p.Command(rscript, "a.R")).Expect(t, 0)
}
