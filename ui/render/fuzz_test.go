package render

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"omicos/ui/theme"
)

func fuzzRows(f *testing.F, draw func(t *testing.T, text string, width int) []string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed, uint8(20))
	}
	f.Fuzz(func(t *testing.T, text string, columns uint8) {
		width := 1 + int(columns)%100
		for _, row := range draw(t, text, width) {
			checkRow(t, row, width)
		}
	})
}

func FuzzStream(f *testing.F) {
	fuzzRows(f, func(t *testing.T, text string, width int) []string {
		rows := Stream(text, width)
		isPlain := !strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') })
		letters := func(text string) string { return strings.Join(strings.Fields(text), "") }
		if got := ansi.Strip(strings.Join(rows, "")); isPlain && letters(got) != letters(text) {
			t.Fatalf("%q became %q", text, got)
		}
		return append(rows, Plain(text, width))
	}, "true difference in means is not equal to 0\n", " 10%|#\r 20%|##\x1b[K\n\x1b[A\x1b[38;2;1;2;3m基\b\t\x1b]0;t\a", "👨‍👩‍👧\x1b[3De\u0301\u009b1K")
}

func FuzzMarkdown(f *testing.F) {
	styles := theme.Default()
	fuzzRows(f, func(_ *testing.T, text string, width int) []string { return Markdown(text, width, styles) },
		"# A\n\n- *b* `c` [d](e)\n  1. $x_1$ &#27;\n\n> ```r\n> x <- 1\n> ```\n", "|a|b|\n|-|-:|\n|基|<br>|\n\n$$\nx\n$$\n\\begin{a}\n", "<div><table><tr><td>1</table></div>")
}

func FuzzTable(f *testing.F) {
	styles := theme.Default()
	fuzzRows(f, func(_ *testing.T, text string, width int) []string {
		table, ok := ParseTable(text)
		if !ok {
			return nil
		}
		return append(table.Rows(width, 0, styles), table.Rows(width, table.MaxOffset(width), styles)...)
	}, "<table><thead><tr><th><th colspan=2>g<tr><th>i<th><th><tbody><tr><th rowspan=2>a<td>1<td>NA<tr><td colspan=9>基</table><p>2 rows", "<table><caption>c<tr><td>x")
}
