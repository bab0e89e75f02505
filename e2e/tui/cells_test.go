package tui

import (
	"slices"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestJupytersCommandKeys(t *testing.T) {
	p := python(t, "one", "two", "three")
	u := open(p, tall)
	u.press("xv").saves(p, "two", "one", "three")
	u.press("\x1b[1;3B").saves(p, "two", "three", "one") // alt+down
	u.press("gJM").saves(p, "two\n\nthree", "one")
	u.press(enter, down, down, ctrl('\\')).saves(p, "two", "three", "one")
	u.press(esc, "dd").saves(p, "two", "one")
	u.press(enter, "still ", esc, "z").saves(p, "two", "three", "still one")
	u.press("Z").saves(p, "two", "still one")
	u.press("g#2", "jcv", "a").saves(p, "## two", "still one", "", "still one")
	u.press("t").sees("Tags").press("parameters, slow", enter).sees("#parameters #slow").saves(p, "## two", "still one", "", "still one")
	cells := p.Notebook("a.ipynb").Cells
	if cells[0].Kind != "markdown" || !slices.Equal(cells[2].Metadata.Tags, []string{"parameters", "slow"}) {
		t.Errorf("the cells are %+v", cells)
	}
	u.press(ctrl('a'), "dd").sees("has no cells").press("M").sees("no cell below").press("z").sees("still one")
}

func TestADeletedCellComesBackWithItsOutput(t *testing.T) {
	p := python(t, "6 * 7", "pass")
	u := open(p, small).press(ctrl('e')).sees("  42", "✓").press("dd").saves(p, "pass").loses("  42")
	u.press("z").saves(p, "6 * 7", "pass").sees("  42")
}

func TestOnlyStaleCellsAreRunAgain(t *testing.T) {
	p := python(t, "a = 1", "b = a + 100", "print('apart')", "print('b is', b)")
	u := open(p, tall).press("R").sees("b is 101", "idle")
	u.press(enter, end, "0").sees("stale: edited").press(ctrl('z')).loses("stale")
	u.press(ctrl('y'), ctrl('e')).sees("[5]").until("two stale cells", func(screen string) bool { return strings.Count(screen, "inputs changed") == 2 })
	u.press("S").sees("b is 110", "[3]", "[6]", "[7]").loses("stale")
	u.press(enter, end, "0", esc, "S").sees("b is 200", "[3]", "[10]")
}

func TestTheOutlineAndFolding(t *testing.T) {
	sources := []string{"#markdown\n# Load *data*", "first = 1\nsecond = 2"}
	for range 30 {
		sources = append(sources, "filler")
	}
	p := python(t, append(sources, "#markdown\n# Cluster", "last")...)
	u := open(p, small).sees("Load data", "second = 2")
	u.press("jf").sees("first = 1 ⋯").loses("second")
	u.press("kf").sees("cells folded: 31", "last").loses("filler").press("f").sees("filler")
	u.press("T").sees("Outline").press("j", enter).sees("33/34", "last")
}

func TestSeveralNotebooksHaveTheirOwnKernelsUntilShared(t *testing.T) {
	p := python(t, "secret = 6 * 7")
	p.WriteNotebook("deep/er/markers.ipynb", "python3", "secret")
	u := open(p, tall).press(ctrl('e')).sees("✓")
	u.press(ctrl('o')).sees("deep/er/markers.ipynb").press("dmrk", enter).sees("a.ipynb │ deep/er/markers.ipynb")
	u.press(ctrl('e')).sees("NameError")
	u.press(ctrl('k')).sees("The kernel of a.ipynb").press("of a.ipynb").sees("It is shared with a.ipynb").press(enter).sees("· shared")
	u.press(ctrl('e')).sees("  42").press("[").sees("secret = 6 * 7").press("W").sees("╭ deep/er/markers.ipynb")
}

func TestANotebookChangesToAnotherLanguagesKernel(t *testing.T) {
	p := python(t, "6 * 7", "paste0('R', 'ok')")
	p.Write("../home/.local/share/jupyter/kernels/ir/kernel.json",
		`{"argv": ["R", "--slave", "-e", "IRkernel::main()", "--args", "{connection_file}"], "display_name": "Our R", "language": "R"}`)
	u := open(p, tall).press(ctrl('r')).sees("  42", "idle").press(ctrl('k')).sees("Our R").press("our r ir", enter)
	u.sees("Restart the kernel?").press("y").sees("R · not started").press(ctrl('e')).sees("Rok")
}

func TestAJupyterKernelOfAnotherLanguageRuns(t *testing.T) {
	p := python(t)
	p.WriteNotebook("a.ipynb", "bash", "x=21")
	open(p, tall).press(ctrl('e')).sees("✓", "Bash").press("C", "echo $((x * 2))", enter).sees("  42")
}

func TestAScriptIsANotebookToo(t *testing.T) {
	p := python(t)
	p.Write("steps.py", "# %%\nx = 6\n\n# %%\nx * 7\n")
	u := workbench(p, small, "steps.py").sees("1/2").press("R").sees("  42")
	u.press("j", enter, end, "0", ctrl('e')).sees("  420", "✓").press(ctrl('s')).sees("Saved steps.py", "  420")
	if text := p.Read("steps.py"); text != "# %%\nx = 6\n\n# %%\nx * 70\n" {
		t.Errorf("the script is %q", text)
	}
	p.Write("steps.py", "# %%\nx = 6  # edited\n\n# %%\nx * 70\n")
	u.sees("# edited", "  420").HangUp()
	p.Must("stop", "--force")
	workbench(p, small, "steps.py").sees("  420").command("clear all outputs").loses("  420").HangUp()
	p.Must("stop", "--force")
	workbench(p, small, "steps.py").sees("x * 70").press("jp").sees("This cell has no output.")
}

func TestWhatFollowsFromADocumentsTextFollowsItsEdits(t *testing.T) {
	testenv.Program(t, "Rscript")
	p := python(t)
	p.Write("a.Rmd", "---\ntitle: x\n---\n\n```{r}\ncat('cutoff is', params$cutoff)\n```\n\n```{r}\ncat('slow', 'part')\n```\n")
	u := workbench(p, tall, "a.Rmd").sees("1/3")
	u.press(enter, ctrl('a')).paste("---\nparams:\n  cutoff: 0.05\n---").press(esc, "R").sees("cutoff is 0.05", "slow part", "1/5", "idle")
	u.press(enter, ctrl('a')).paste("---\nparams:\n  cutoff: 0.01\n---").press(esc, "R").sees("cutoff is 0.01", "[8]", "idle").loses("stale")
	u.press(enter, ctrl('a')).paste("---\nparams:\n  cutoff: 0.2\n---").press(ctrl('s')).sees("stale: edited", "inputs changed")
	u.press(esc, "S").sees("cutoff is 0.2", "[11]", "idle").loses("stale")
	u.press("U").sees("first opened").press(down, enter).sees("+   cutoff: 0.01").press(enter).sees("Restored").press(ctrl('s')).sees("Saved a.Rmd")
	testenv.Contains(t, p.Read("a.Rmd"), "cutoff: 0.01")

	u.press("G", enter, ctrl('a')).paste("#| eval: false\nfile.create('ran')\n").press(esc, "R").sees("[14]", "idle", "skip-execution")
	if p.Exists("ran") || strings.Contains(u.Screen(), "a.Rmd *") {
		t.Errorf("the chunk ran, or the notebook is not saved:\n%s", u.Screen())
	}
}

func TestAChunkThatWasSavedAsTextGetsItsOptionsBack(t *testing.T) {
	p := python(t)
	const document = "```{r slow, eval=FALSE, fig.width=9}\nunlink('res')\n```\n"
	p.Write("a.Rmd", document)
	u := workbench(p, tall, "a.Rmd").sees("skip-execution")
	u.press("m").sees("a.Rmd *").press(ctrl('s')).loses("a.Rmd *")
	u.press("z").sees("a.Rmd *").press(ctrl('s')).loses("a.Rmd *")
	if got := p.Read("a.Rmd"); got != document {
		t.Errorf("the file is\n%s", got)
	}
}
