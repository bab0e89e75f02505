package e2e

import (
	"fmt"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestParametersFollowTheNotebooksDefaults(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3",
		"#tags: parameters\nsample = \"001\"  # an ID\ncutoff = 0.5\nplot = True\nbatches = ['a']\ntolerance = 1e-3",
		"print(repr(sample), cutoff, plot, batches, tolerance)")
	p.Write("more.yaml", "\ufeffbatches: [007, 010]\r\ntolerance: 1e-5\r\n")
	p.Must("run", "in.ipynb", "-p", "sample", "007", "-p", "cutoff", "nan", "-p", "plot", "false", "-f", "more.yaml")
	output := p.Notebook("in.out.ipynb") // strict JSON, so it has no bare NaN
	equal(t, output.Cells[2].Text(), "'007' nan False ['007', '010'] 1e-05\n")
	equal(t, fmt.Sprint(output.Cells[1].Metadata.Tags), "[injected-parameters]")

	p.Write("empty.yaml", "")
	p.Fails(1, says("empty.yaml", "it is empty"), "run", "in.ipynb", "-f", "empty.yaml")
	p.Fails(1, says(`never uses "cutof"; did you mean "cutoff"?`), "run", "in.ipynb", "-p", "cutof", "-1")
	p.Fails(0, says(`no "cutof"`), "run", "in.ipynb", "-p", "cutof", "-1", "-p", "cutoff", "1")
	p.Fails(0, says(`no "donor"`), "run", "in.ipynb", "-p", "donor", "a")
	testenv.Contains(t, p.Must("run", "in.ipynb", "--help-notebook"), `sample: Unknown type (default "001")`, "an ID")
}

func TestAValueThatAnUntaggedCellWouldReplaceIsRefused(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "samples = 1", "# the sample\nsample = '001'\ndonor = donor.upper()", "print(sample, donor)")
	p.Fails(1, says("cell 2 would replace", "sample", `"parameters"`), "run", "in.ipynb", "-p", "sample", "007", "-p", "donor", "a")
	p.Must("run", "in.ipynb", "-p", "donor", "a")
	equal(t, p.Notebook("in.out.ipynb").Cells[3].Text(), "001 A\n")
}

func TestAValueThatTheDefaultsWouldOutliveIsRefused(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "#tags: injected-parameters\nn = 0", "#tags: parameters\nsample = 'demo'\nout = f'{sample}.csv'\nn = 1\nk = 1",
		"#tags: parameters\nmin_genes = 200", "k = 2\nprint(sample, out, n, k, min_genes)")
	p.Write("samples.csv", "sample\nS1\n")
	p.Fails(1, says("out = f'{sample}.csv'", "default of sample"), "run", "in.ipynb", "--each", "samples.csv")
	p.Fails(1, says("cell 3 would replace", "min_genes"), "run", "in.ipynb", "-p", "min_genes", "500")
	p.Fails(1, says("cell 4 would replace"), "run", "in.ipynb", "-p", "k", "5")
	p.Fails(1, says(`n is "many"`, "-r"), "run", "in.ipynb", "-p", "n", "many")
	p.Must("run", "in.ipynb", "-p", "sample", "demo")
	p.Must("run", "in.ipynb", "-p", "sample", "S1", "-p", "out", "o.csv", "-r", "n", "many")
	equal(t, p.Notebook("in.out.ipynb").Cells[3].Text(), "S1 o.csv many 2 200\n")

	p.Write("samples.csv", "demo\nS2\nS3\n")
	p.Fails(1, says("none of its columns (demo)"), "run", "in.ipynb", "--each", "samples.csv")
}

func TestASweepTellsOfErrorsThatItAllows(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "1 / n", "print(n, file=open('ran', 'a'))")
	p.Write("samples.csv", "n\n1\n0\n")
	sweep := []string{"run", "in.ipynb", "--each", "samples.csv", "--allow-errors", "--summary", "new/summary.csv", "--rerun-failed"}
	p.Fails(0, says("cells failed in 1 of 2 samples"), sweep...)
	testenv.Contains(t, p.Read("new/summary.csv"), "1,completed,", "0,errors,", "cell 2 failed: ZeroDivisionError")
	p.Must(sweep...)
	equal(t, p.Read("ran"), "1\n0\n0\n")
}

func TestParametersReachCodeAsData(t *testing.T) {
	const hostile = "\"'); system('touch pwned') # \\ \n$(touch pwned) `touch pwned` {x} é α 😀 \x01"
	for kernelspec, show := range map[string]string{"python3": "print(note, big, end='')", "ir": "cat(note, tolower(big))"} {
		p := quickProject(t)
		p.WriteNotebook("in.ipynb", kernelspec, show)
		p.Must("run", "in.ipynb", "-p", "note", hostile, "-p", "big", "inf")
		equal(t, p.Notebook("in.out.ipynb").Cells[1].Text(), hostile+" inf")
		for _, name := range []string{"x;open('pwned','w');y", "a b", "1st", "if", ""} {
			p.Fails(1, says("cannot be a variable"), "run", "in.ipynb", "-p", name, "1")
		}
		equal(t, p.Exists("pwned"), false)
	}
}

func TestAPathFromTheCallersFolderIsCaught(t *testing.T) {
	p := quickProject(t)
	p.Write("data/counts.csv", "7")
	p.WriteNotebook("notebooks/in.ipynb", "python3", "#tags: parameters\npath = ''", "print(open(path).read())")
	p.Fails(1, says("path is \"data/counts.csv\"", "--cwd ."), "run", "notebooks/in.ipynb", "-p", "path", "data/counts.csv")
	p.Fails(1, says("--cwd ."), "run", "notebooks/in.ipynb", "-p", "path", "data/new.csv")
	p.Must("run", "notebooks/in.ipynb", "-p", "path", "data/counts.csv", "--cwd", ".")
	p.Must("run", "notebooks/in.ipynb", "-p", "path", "../data/counts.csv")
}

func TestBadUsageExitsWithTwo(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "1")
	for want, arguments := range map[string]string{
		"takes a name and a value": "run in.ipynb -p sample",
		"two arguments":            "run in.ipynb -p sample=007 --inplace",
		"unknown flag":             "run in.ipynb --nope",
		"was given 0 arguments":    "run",
		"give seconds":             "run in.ipynb --timeout soon",
		"was given 2 arguments":    "why a b",
		"unknown command":          "runn",
	} {
		p.Fails(2, says(want), strings.Fields(arguments)...)
	}
}

func TestASweepRunsEachRowAndThenOnlyTheFailures(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "#tags: parameters\nsample_id = 'a'\ncutoff = 0.5",
		"import os\nprint(repr(sample_id), cutoff, file=open('ran', 'a'))\nassert cutoff < 1 or os.path.exists('fixed')")
	p.Write("samples.csv", "\ufeffPlate 4;\r\n\r\nSample ID;Cutoff\r\n007;0,25\r\n../up;2\r\n;\r\n\"a;'b\";0.1\r\n")
	sweep := []string{"run", "in.ipynb", "out/{sample_id}.ipynb", "--each", "samples.csv", "-j", "2", "--summary", "summary.csv"}
	result := p.Fails(1, says("1 of 3 samples failed", "--rerun-failed"), sweep...)
	testenv.Contains(t, result.Stdout, "out/007.ipynb", "AssertionError")
	testenv.Contains(t, p.Read("ran"), "'007' 0.25\n", "'../up' 2\n", `"a;'b" 0.1`)
	testenv.Contains(t, p.Read("summary.csv"), "sample_id,cutoff,status,seconds,output,error\n007,0.25,completed,", "out/.._up.ipynb")

	p.Write("fixed", "")
	p.Write("ran", "")
	p.Must(append(sweep, "--rerun-failed")...)
	equal(t, p.Read("ran"), "'../up' 2\n")

	p.Fails(1, says("lines 4 and 5 would both write"), "run", "in.ipynb", "same.ipynb", "--each", "samples.csv")
	p.Write("samples.csv", "sample_id,cutoff\na,0.1\nb,high\n")
	p.Fails(1, says(`line 3: cutoff is "high"`), sweep...)
}
