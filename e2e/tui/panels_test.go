package tui

import (
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestVariablesOpenAsTables(t *testing.T) {
	p := python(t, "import pandas\ncounts = pandas.DataFrame({'reads': range(0, 50_000, 10)})\nlabel = 'pbmc'")
	u := open(p, small).press("V").sees("Variables appear here").press(esc, ctrl('e')).sees("✓")
	u.press("V").sees("DataFrame", "5000×1", "'pbmc'").press(enter).sees("reads", "row 1 of 5,000")
	u.press("G").sees("49990", "row 5,000 of 5,000").press("q", esc).loses("Variables")
}

func TestASeuratObjectIsSummarised(t *testing.T) {
	p := python(t)
	p.WriteNotebook("a.ipynb", "ir", "n <- 1\npbmc <- SeuratObject::pbmc_small")
	open(p, sixel).press(ctrl('e')).sees("230×80", "reductions pca, tsne")
}

func TestTheConsoleSharesTheNotebooksKernel(t *testing.T) {
	p := python(t, "print(double(x))")
	u := open(p, tall).press("C").sees("Console").press("x = 21; 'set' * 2", enter).sees("setset").loses("interrupt")
	u.press("def double(n):", enter, "return 2 * n", enter, enter, "double(222)", enter).sees("  444").loses("interrupt")
	u.press(esc, ctrl('e')).sees("  42", "idle").press("C", "x = int(input('New' + '? '))", enter).sees("New?", "enter send")
	u.press("50", enter).sees("stale: inputs changed").loses("interrupt")
	u.press("import time; print('zz' * 2); time.sleep(1000)", enter).sees("zzzz").press(ctrl('c')).sees("partly changed")
	u.press(up, up).until("the recalled line", func(screen string) bool { return strings.Count(screen, "x = int(input") == 2 })
	if len(p.Notebook("a.ipynb").Cells) != 1 {
		t.Error("the console changed the notebook")
	}
}

func TestHistoryIsSearchedAndShowsReceipts(t *testing.T) {
	p := python(t, "alpha = 1", "print('be' + 'ta')")
	p.Must("exec", "gamma = 3")
	u := open(p, tall).press("R").sees("beta", "idle").press("H").sees("gamma = 3", "1/3")
	u.press("beta").sees("1/1").press(enter).sees("Receipt", "succeeded", "Interpreter", "Environment", "does not vouch")
}

func TestMemoryIsShownAgainstTheUsersLimit(t *testing.T) {
	p := python(t, "import mmap\nsize = int(open('/proc/self/statm').read().split()[0]) * mmap.PAGESIZE", "big = mmap.mmap(-1, 15_000_000_000 - size, mmap.MAP_PRIVATE, mmap.PROT_READ)")
	u := start(p, tall, p.Command("prlimit", "--as=16000000000", testenv.Binary, "tui", "a.ipynb"))
	u.sees("╭ a.ipynb").press(ctrl('r')).sees("/ 16 GB").press(ctrl('e')).sees("Memory is nearly full", "! 15 GB / 16 GB")
}

func TestHelpThePaletteAndCapabilities(t *testing.T) {
	p := python(t, "6 * 7")
	u := open(p, small).press("?").sees("not a sandbox", "ctrl+r, shift+enter", "alt+enter").press("q")
	u.press("2?").sees("the one that holds", "│"+strings.Repeat(" ", 28)+"this").press("q1")
	u.command("run all").sees("  42").command("paste cells").sees("Cut or copy some cells first.")
	u.command("capabilities").sees("science.python", "unverified")
}

func TestASavedLanguageWinsOverTheFlag(t *testing.T) {
	p := python(t, "1")
	u := workbench(p, small, "--locale", "zh").sees("笔记本", "新建 Python 笔记本", "命令")
	u.press(ctrl('p'), "language", enter).sees("English").press("e").sees("New Python notebook")
	testenv.Eventually(t, "the choice to be saved", func() bool { return strings.Contains(p.Read(settingsFile), "locale") })
	workbench(p, small, "--locale", "zh").sees("New Python notebook")
}

func TestTheProjectSwitcherAsksAboutChanges(t *testing.T) {
	p := python(t, "mine")
	p.WriteNotebook("../second/b.ipynb", "python3", "theirs")
	p.Must("-C", "../second", "exec", "1")
	t.Cleanup(func() { p.Run("-C", "../second", "stop", "--force") })
	u := open(p, tall).press(enter, "x", esc, "P").sees("Projects", "second").press("second", enter).sees("Unsaved changes")
	u.press("s").sees("second ·", "b.ipynb").press(enter).sees("theirs")
	if sources := sourcesOf(p, "a.ipynb"); sources[0] != "xmine" {
		t.Errorf("saved %q", sources)
	}
}

func TestAnySizeAndNoColour(t *testing.T) {
	p := python(t, "#markdown\n# Title", "print('\\x1b[31m' + 'red' * 2)")
	p.Env = append(p.Env, "NO_COLOR=1")
	u := open(p, small).press("R").sees("redred", "✓", "┏").press("CV")
	for _, step := range []struct {
		columns, rows int
		text          string
	}{{20, 5, "terminal is too"}, {40, 12, "Console"}, {200, 60, "Outline"}} {
		if err := u.Resize(step.columns, step.rows); err != nil {
			t.Fatal(err)
		}
		u.sees(step.text)
	}
	if received := u.Received(); strings.Contains(received, "38;5;") || strings.Contains(received, "\x1b[31m") {
		t.Error("a colour was sent")
	}
}

func TestAKeptRunOpensAtItsFailedCellWithItsVariables(t *testing.T) {
	p := python(t, "x = 41", strings.Repeat("# filler\n", 60), "x / 0", "print('answer', x + 1)")
	p.Fails(1, []string{"omicos tui a.out.ipynb"}, "run", "a.ipynb", "--keep")
	workbench(p, small).sees("a.out.ipynb", "ZeroDivisionError", "3/4", "idle").press("j", ctrl('e')).sees("answer 42")
}

func TestVariablesAreSavedAndRestoredAfterARestart(t *testing.T) {
	p := python(t, "x = 41; handle = open('a.ipynb')", "print('answer', x + 1)")
	u := open(p, tall).press(ctrl('r')).sees("✓", "idle")
	u.command("Save the kernel's variables").sees("Variables saved: 1", "again: handle").press("q")
	u.press("0", "0").sees("Restart the kernel?").press("y").sees("not started")
	u.command("Restore the kernel's saved").sees("Variables restored: 1", "handle").press("q").press(ctrl('e')).sees("answer 42")
}
