package tui

import "testing"

func TestOneKeyShowsWhereAFigureCameFrom(t *testing.T) {
	p := python(t, "1")
	p.Write("heights.txt", "3 1 2\n")
	p.Must("exec", "-l", "r", "heights <- scan('heights.txt')")
	p.Must("exec", "-l", "r", "barplot(heights)")
	open(p, small).press("5").sees("barplot(heights)").press("w").sees("used heights from", "read heights.txt", "unchanged")
}

func TestOneKeyShowsWhereThePanelsOfAnAssemblyCameFrom(t *testing.T) {
	const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><rect width="30" height="20"/></svg>`
	p := python(t, "1")
	p.Write("heights.txt", "3 1 2\n")
	p.Write("sketch.txt", svg)
	p.Write("logo.svg", svg)
	p.Must("exec", "-l", "r", "barplot(scan('heights.txt'))")
	p.Must("exec", "open('scheme.svg', 'w').write(open('sketch.txt').read())")
	u := open(p, tall).press("5").sees("barplot(scan").press("A").sees("a  ", "unsaved")
	for _, file := range []string{"scheme.svg", "logo.svg"} {
		u.press("a").sees("Add a figure").paste(file).sees("  file │").press(enter).loses("Add a figure").sees("  " + file)
	}
	traced := []string{"read heights.txt", "b  scheme.svg", "read sketch.txt", "c  logo.svg"}
	u.press("w").sees(append(traced, "Why · New assembly")...).press(esc).loses("Why")
	u.press("s").sees("Title and caption").press("Map", enter).sees("Saved revision 1").press(esc).sees("a review")
	p.Write("logo.svg", svg+"\n")
	u.press("w").sees(append(traced, "Why · Map", "logo.svg has changed since it was placed")...)
}

func TestOneKeyShowsWhatACellOrAStepRestsOn(t *testing.T) {
	p := python(t, "print(open('heights.txt').read().upper())")
	p.Write("heights.txt", "tall\n")
	p.Write("widths.txt", "wide\n")
	p.Write("p.toml", "[[steps]]\nid = 'a'\ncode = 'print(open(\"widths.txt\").read().upper())'\n")
	p.Must("pipeline", "run", "p.toml")
	u := open(p, small).press("w").sees("Only what has finished has a trail.")
	u.press(ctrl('e')).sees("TALL", "✓").press("w").sees("Why · execution", "read heights.txt").press(esc).loses("Why")
	u.press("3").sees("p.toml", "1/1").press(tab).sees("WIDE").press("w").sees("Why · execution", "read widths.txt")
}
