package tui

import (
	"testing"

	"omicos/internal/testenv"
)

func TestACellIsWrittenGivenFeedbackRerunAndMarkedInThePane(t *testing.T) {
	p := python(t, "1")
	u := open(p, tall).press("5").sees("Reproducible cells").press(shiftTab).sees("to make a project for them")
	u.press("N").sees("Make a cell project").press("tss", enter).sees("bio-projects/tss", "No cells yet")
	u.press("n").sees("New cell").press("Profile", tab, tab, "print(params['n'] + 1, file=open('figures/a.txt', 'w'))", tab, "n = 41", tab, tab, "../x", ctrl('s'))
	u.sees("must be a path inside").press(ctrl('u'), ctrl('s')).sees("cell_0001 has finished", `{"n":41}`, "figures/cell_0001_a.txt")
	u.press("f").sees("Feedback on cell_0001").press("Too plain", ctrl('s')).loses("Feedback on").sees("Too plain")
	u.press("e").sees("New version of cell_0001", "“Too plain”").press(ctrl('s')).sees("cell_0001_v2 has finished", "cell_0001_v2  Profile", "Other versions")
	u.press("m").sees("★ final").press("dd").sees("Delete cell_0001_v2?").press("y").loses("0001_v2")
	testenv.Contains(t, p.Read("bio-projects/tss/figures/cell_0001_a.txt"), "42")
}
