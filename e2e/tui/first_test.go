package tui

import (
	"slices"
	"testing"

	"omicos/internal/testenv"
)

func TestANewUserMakesRunsAndSavesANotebook(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	u := workbench(p, small).sees("New Python notebook", "not a sandbox")
	u.press(enter).sees("untitled.ipynb").press("a", enter).sees("╭ a.ipynb", "ctrl+r runs it", "^R run", "^E run here")
	u.press("x = 6 * 7", enter, "x", ctrl('r')).sees("[1]", "  42", "✓", "MB", "idle")
	u.press("print(x + 1)", alt(enter)).sees("[2]", "  43")
	u.press(esc, "dd").saves(p, "x = 6 * 7\nx", "print(x + 1)").press("q").exits()
	testenv.Eventually(t, "the outputs in the file", func() bool { return p.Notebook("a.ipynb").Cells[1].Text() == "43\n" })
	p.Validate("a.ipynb")

	workbench(p, small).sees("a.ipynb", "kernel alive").press(enter).sees("  42", "  43", "✓")
}

func TestAFailureAndAnInterruptWarnOfPartialChanges(t *testing.T) {
	const warning = "Variables and files may be partly changed."
	p := python(t, "import time\nprint('begun' * 2)\ntime.sleep(1000)", "1 / 0", "print('never' * 2)")
	u := open(p, tall).press(ctrl('r')).sees("begunbegun", "running", "^C interrupt")
	u.press("ii").sees("canceled", warning)
	u.press("B").sees("ZeroDivisionError", "failed").press("00").sees("Restart the kernel?").press("y").sees("not started").loses("nevernever")
}

func TestAFailureOutOfSightIsReported(t *testing.T) {
	p := python(t, append(slices.Repeat([]string{"pass"}, 20), "import pandas\npandas.DataFrame()['nosuch']", "1 +")...)
	u := open(p, small).press("R").sees("KeyError: 'nosuch'", "frames in pandas", "pandas.DataFrame()['nosuch']", "✗ cell 21")
	u.press("gRj").sees("Cell 21 of a.ipynb failed; E goes to it.").press("E").sees("KeyError")
	u.press("dd", "G", ctrl('e')).sees("SyntaxError").loses("partly changed")
}

func TestCodeThatIgnoresAnInterruptIsKilledOnlyOnRequest(t *testing.T) {
	p := python(t, "import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nprint('deaf' * 2)\ntime.sleep(1000)")
	u := open(p, tall).press(ctrl('e')).sees("deafdeaf").press(ctrl('c')).sees("stopping")
	u.press(ctrl('c')).sees("has not stopped yet").press("r").sees("not started", "partly changed")
}

func TestAKernelsDeathIsExplained(t *testing.T) {
	p := python(t, "import os\nos.kill(os.getpid(), 9)", "'back' * 2")
	u := open(p, tall).press(ctrl('r')).sees("SIGKILL", "its variables are gone")
	u.press(ctrl('e')).sees("backback").loses("its variables are gone")
}

func TestMistakesAtStartAreNamed(t *testing.T) {
	p := python(t, "1")
	p.Fails(2, []string{"needs a terminal"}, "tui")
	p.Fails(2, []string{"use en or zh"}, "tui", "--locale", "fr")
	workbench(p, small, "a.ipynb", "--python", "/no/python").sees("^R run").press("R").sees("/no/python", "failed")
	p.Write("broken.ipynb", "{")
	workbench(p, small, "broken.ipynb").sees("broken.ipynb", "JSON", "New Python notebook")
	workbench(p, small, "new.ipynb").sees("new.ipynb does not exist yet").press("r").sees("╭ new.ipynb", "R · not started")
}
