package tui

import (
	"fmt"
	"testing"

	"omicos/internal/testenv"
	"omicos/store"
)

func TestAFigureIsCaptionedReviewedComparedAndExported(t *testing.T) {
	p := python(t, "1")
	u := open(p, small).press("5").sees("No figure yet")
	p.Must("exec", "-l", "r", "hist(islands, col = 'red')")
	p.Must("exec", "-l", "r", "barplot(1:3)")
	u.sees("hist(islands", "barplot(1:3)", "▀")
	u.press(" ", "l", "=").sees("Two figures side by side").press("q").loses("side by side").press(esc)
	u.press("/", "hist", enter).sees("1/1").press("s").sees("Save the figure").press("Islands", ctrl('s')).sees("Saved revision 1")
	u.press(tab).sees("╭ Saved figures", "? Islands").press(enter).sees("revision 1 of 1")
	u.press("a").sees("Review Islands").press(tab, "Axes checked", ctrl('s')).sees("approved · revision 2 of 2")
	u.press("=").sees("Revision 1: Islands").press(down, enter).sees("Revision 1: Islands", "Revision 2: Islands", "side by side").press("q").loses("side by side")
	u.press("X").sees("Export Islands").press(ctrl('s')).sees("Exported figures/islands.png")
	testenv.Contains(t, p.Read("figures/islands.png.provenance.json"), "Axes checked", "hist(islands")
	u.press(esc).sees("╭ Saved figures", "approved")
}

func TestAFigureIsKnownAsSavedHoweverManyWereSavedSince(t *testing.T) {
	p := python(t, "1")
	draw := func(code string) string {
		var receipt struct {
			ID string `json:"id"`
		}
		p.JSON(&receipt, "exec", "-l", "r", code, "--json")
		return receipt.ID + "/figure-1"
	}
	first, second := draw("barplot(1:3)"), draw("barplot(1:4)")
	p.Must("figure", "save", first, "--title", "Earliest")
	for n := range store.PageSize {
		p.Must("figure", "save", second, "--title", fmt.Sprint("Later ", n+1))
	}
	open(p, small).press("5").sees("? Earliest", fmt.Sprint("? Later ", store.PageSize))
}
