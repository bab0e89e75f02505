package tui

import (
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestCodeThatReadsIsAnsweredFromTheWorkbench(t *testing.T) {
	p := python(t,
		"import getpass\nname = input('Name? ')\nword = getpass.getpass()\nprint(name.upper(), len(word))",
		"!echo $((6 * 7)); read x; echo got:$x",
		"!echo $((6 * 8)); cat | rev",
		"x = 7\nbreakpoint()\nprint('past' * 2)")
	u := open(p, tall).press(ctrl('e')).sees("waiting for input", "send").press("ada", enter).sees("Password:")
	u.press("hunter2").sees("•••••••").press(enter).sees("ADA 7", "✓").loses("end of input")
	if strings.Contains(u.Received(), "hunter2") {
		t.Error("the password was shown")
	}
	u.press("j", ctrl('e')).sees("  42", "I input").press("I", "this", enter).sees("got:this").loses("end of input")
	u.press("j", ctrl('e')).sees("  48", "I input").press("I", "stressed", enter, ctrl('d')).sees("desserts").loses("end of input")
	u.press("j", ctrl('e')).sees("-> ", "waiting for input", "send").press("p x * 111", enter).sees("  777").press("c", enter).sees("pastpast")
	testenv.Eventually(t, "the outputs in the file", func() bool { return strings.Contains(p.Read("a.ipynb"), "pastpast") })
	if strings.Contains(p.Read("a.ipynb"), "hunter2") {
		t.Error("the password was saved")
	}
}

func TestAProgressBarStaysOnOneLine(t *testing.T) {
	p := python(t, "for i in range(1, 5001):\n    print(f'\\rstep {i}/5000', end='', flush=True)")
	u := open(p, small).press(ctrl('e')).sees("step 5000/5000", "✓")
	if screen := u.Screen(); strings.Count(screen, "step ") != 2 {
		t.Errorf("the screen is\n%s", screen)
	}
}

func TestLongOutputIsFoldedAndThePagerHasAllOfIt(t *testing.T) {
	p := python(t, "for i in range(200_000):\n    print('gene', i, 'end')")
	u := open(p, tall).press(ctrl('e')).sees("gene 199999 end", "✓", "p shows all of it")
	u.press("p").sees("gene 0 end", "/200000").press("/123456 end", enter).sees("gene 123456 end")
	u.press("G").sees("200000/200000").press("q", "o").sees("output folded")
}

func TestArrowsReadThroughATallCell(t *testing.T) {
	p := python(t, "for i in range(35):\n    print(f'<{i}>')", "below")
	u := open(p, small).press(ctrl('e')).sees("<34>", "idle").press("g").sees("<0>").loses("<20>")
	u.press(down).sees("<20>", "1/2").press(down, down, down, down).sees("below", "2/2").press("\x1bk").sees("<0>") // escape and k, arriving together
}

func TestAWideFrameScrollsSideways(t *testing.T) {
	p := python(t, "import pandas\npandas.DataFrame({f'column_{i}_of_the_frame': [i] for i in range(12)}, index=['row' * 2])")
	u := open(p, small).press(ctrl('e')).sees("column_0_of_the_frame", "more →", "columns")
	u.press(strings.Repeat(right, 12)).sees("column_11_of_the_frame", "rowrow").press(strings.Repeat(left, 12)).sees("column_0_of")
}

func TestNoTextControlsTheTerminal(t *testing.T) {
	const title = "\x1b]0;taken\a"
	p := python(t, "#tags: x"+title+"\n"+
		`evil = '\x1b]0;taken\a\x1b]52;c;AAAA\a\x1b[?1049l'`+"\n"+
		`globals()[evil] = 1; print('\x1b[31m' + 'red' * 2, evil)  # `+title+"\nraise ValueError(evil)",
		"#markdown\n# Heading "+title)
	p.WriteNotebook("b"+title+".ipynb", "python3", "")
	options := tall
	options.Columns = 140
	u := open(p, options).press(ctrl('e')).sees("redred", "failed", "evil ", "Heading")
	u.press("p").sees("Output of cell").press("q", "H").sees("1/1").press(enter).sees("Receipt", "Environment").press("q", esc)
	u.press(ctrl('o')).sees("b^[]0;taken").press("taken", enter).sees("a.ipynb │ b^[")
	for _, sequence := range []string{title, "\x1b]52", "\x1b[?1049l"} {
		if strings.Contains(u.Received(), sequence) {
			t.Errorf("%q reached the terminal", sequence)
		}
	}
	u.receives("31mredred")
}

func TestTheEndOfLongWorkRingsTheBell(t *testing.T) {
	p := python(t, "input()")
	p.Write(settingsFile, "[ui]\nnotify_after = 0.001\n")
	open(p, small).press(ctrl('e')).sees("send", "waiting for input").until("the kernel's state", func(screen string) bool {
		return strings.Contains(screen, " / ")
	}).press(enter).sees("The work in a.ipynb ended").receives("\x1b]9;omicos: The work in a.ipynb ended")
}

func TestTheScreenIsFilledAgainWhenOutputGoes(t *testing.T) {
	p := python(t, "above = 1", "print('row\\n' * 30)", "below = 1")
	u := open(p, small).press("R").sees("[2]", "row").press("G").sees("[3]", "idle").loses("above = 1")
	u.command("Clear all outputs").sees("above = 1", "below = 1")
}
