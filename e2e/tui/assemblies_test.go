package tui

import (
	"testing"

	"omicos/internal/testenv"
)

func TestAssemblingAndExportingAFigure(t *testing.T) {
	p := python(t, "1")
	for _, name := range []string{"one.svg", "two.svg"} {
		p.Write(name, `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><rect width="30" height="20"/></svg>`)
	}
	u := open(p, small)
	u.command("Figures").sees("Assemblies").click("Assemblies").sees("Press n").press("n").sees("Add a figure")
	u.paste("one.svg").sees("  file │").press(enter).sees("a  one.svg", "183 ×")
	u.press("a").sees("Add a figure").paste("two.svg").sees("  file │").press(enter).sees("b  two.svg", "@ 728, 0")
	u.press("J").sees("@ 728, 16").press("u").sees("@ 728, 0").press("[").sees("a  two.svg", "unsaved")
	u.press("q").sees("New assembly", "Save").press(esc).loses("Discard")
	u.press("X").sees("Title and caption").press("Map", enter).sees("figures/map.pdf").press(ctrl('s')).sees("Export this?", "b  SVG, vector").press(enter).sees("Saved figures/map.pdf")
	testenv.Contains(t, p.Read("figures/map.pdf"), "%PDF-1.7")
	u.press(esc).sees("draft", "a review")
	u.press("e").sees("HJKL", "a  two.svg", "▀").press("dd").sees("a  one.svg") // it is still a grid
}
