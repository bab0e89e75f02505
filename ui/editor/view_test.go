package editor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"omicos/ui/syntax"
	"omicos/ui/theme"
)

func TestRowsAndCursor(t *testing.T) {
	for _, c := range []struct {
		name    string
		options Options
		text    string
		rows    string
		x, y    int
	}{
		{"wraps after a space", Options{}, "alpha beta ‸gamma", "alpha |beta |gamma", 0, 2},
		{"wide characters", Options{}, "基因表达量‸", "基因表达|量", 2, 1},
		{"tabs and CRLF", Options{}, "a\t‸b\r\nc", "a   b|c", 4, 0},
		{"controls", Options{}, "\x1b[2J‸\r\xff\n\u202e", "^[[2J^M|\\xff|<U+202E>", 5, 0},
		{"a prompt scrolls", Options{SingleLine: true}, "0123456789abc‸", "456789abc", 9, 0},
		{"a password", Options{Masked: true}, "pé基‸", "•••", 3, 0},
		{"a hint", Options{Placeholder: "Search"}, "‸", "Search", 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := open(c.text, c.options)
			e.SetWidth(10)
			rows := ansi.Strip(strings.Join(e.Rows(0, 99, theme.Default()), "|"))
			if x, y := e.Cursor(); rows != c.rows || x != c.x || y != c.y {
				t.Errorf("got %q at %d,%d, want %q at %d,%d", rows, x, y, c.rows, c.x, c.y)
			}
		})
	}
}

func TestMouse(t *testing.T) {
	e := New("基因 one\ntwo", Options{})
	e.Click(3, 0)
	if e.Drag(99, 99); marked(e) != "基«因 one\ntwo‸" {
		t.Errorf("a drag gave %q", marked(e))
	}
	if e.DoubleClick(6, 0); marked(e) != "基因 «one‸\ntwo" {
		t.Errorf("a double click gave %q", marked(e))
	}
}

func TestSelectionAndMatchesShow(t *testing.T) {
	styles := theme.Default()
	e := open("x a«b\n‸c", Options{})
	e.SetQuery(NewQuery("x"))
	selected := styles.Pen(theme.Selected)
	want := styles.Pen(theme.Matched).Paint("x") + " a" + selected.Paint("b") + selected.Paint(" ")
	if got := e.Rows(0, 1, styles)[0]; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkKeystrokeInLongCell(b *testing.B) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "result_%d = sc.tl.score(adata, genes[%d], name=\"set\")  # note\n", i, i)
	}
	styles := theme.Default()
	e := New(text.String(), Options{Language: syntax.Python})
	e.Click(0, 1990)
	start := e.Offset()
	for i := 0; b.Loop(); i++ {
		// A line that was never seen, so that it has to be lexed.
		e.Replace(start, start+len("result"), fmt.Sprintf("x%05d", i%100_000))
		e.Rows(1950, 2000, styles)
	}
}
