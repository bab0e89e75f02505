package tui

import "testing"

func TestOneKeyShowsWhereAFigureCameFrom(t *testing.T) {
	p := python(t, "1")
	p.Write("heights.txt", "3 1 2\n")
	p.Must("exec", "-l", "r", "heights <- scan('heights.txt')")
	p.Must("exec", "-l", "r", "barplot(heights)")
	open(p, small).press("5").sees("barplot(heights)").press("w").sees("used heights from", "read heights.txt", "unchanged")
}
