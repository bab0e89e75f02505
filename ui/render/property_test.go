package render

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
	"omicos/ui/theme"
)

func awkwardText(markup ...string) *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.StringN(0, 2, -1), rapid.SampledFrom(markup), rapid.SampledFrom([]string{
		"a", "word ", "1", "\n", "\r", "\t", "\b", "\a", "\x00", "\x1b", "\x1b[31m", "\x1b]0;", "\u009b", "\x9b", "\xe5",
		"基", "e\u0301", "\u0301", "👨‍👩‍👧", "🇩", "1\ufe0f\u20e3", "❤", "\ufe0f", "\u200d", "\u202e", "&#27;", "&#x202e;",
	}))
	return rapid.Map(rapid.SliceOfN(piece, 20, 120), func(parts []string) string { return strings.Join(parts, "") })
}

func TestRowsAreSafe(t *testing.T) {
	styles := theme.Default()
	terminal := awkwardText("\x1b[", "38;", "5;", "4:", "m", "\x1b[A", "\x1b[B", "\x1b[K", "\x1b[1K", "\x1b[J", "\x1b[3C", "\x1b[D", "\x1bP", "\x1b\\")
	markdown := awkwardText("\n# ", "\n- ", "\n> ", "\n1. ", "\n```py\n", "**", "`", "$", "\n$$\n", "[a](", ")", "\n\n|a|b|\n|-|-:|\n|", "|", "\n\n<div>", "<br>")
	table := awkwardText("<tr>", "<td>", "<th>", "<td colspan=3>", "<th rowspan=2>", "<th colspan=2 rowspan=9>", "<thead>", "<tbody>", "<caption>")
	for name, draw := range map[string]func(*rapid.T, int) []string{
		"plain":    func(t *rapid.T, width int) []string { return []string{Plain(terminal.Draw(t, "text"), width)} },
		"stream":   func(t *rapid.T, width int) []string { return Stream(terminal.Draw(t, "text"), width) },
		"markdown": func(t *rapid.T, width int) []string { return Markdown(markdown.Draw(t, "text"), width, styles) },
		"table": func(t *rapid.T, width int) []string {
			parsed, ok := ParseTable("<table><tr><th>" + table.Draw(t, "text"))
			if !ok {
				t.Skip("no table")
			}
			return parsed.Rows(width, rapid.IntRange(-1, 9).Draw(t, "offset"), styles)
		},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			width := rapid.IntRange(1, 40).Draw(t, "width")
			for _, row := range draw(t, width) {
				checkRow(t, row, width)
			}
		}))
	}
}

var sgr = regexp.MustCompile(`\x1b\[[0-9;:]*m`)

func checkRow(t rapid.TB, row string, width int) {
	if ansi.StringWidth(row) > width {
		t.Fatalf("%q is too wide", row)
	}
	isControl := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
	if !utf8.ValidString(row) || strings.ContainsFunc(sgr.ReplaceAllString(row, ""), isControl) {
		t.Fatalf("%q holds a control", row)
	}
	if styles := sgr.FindAllString(row, -1); len(styles) > 0 && styles[len(styles)-1] != ansi.ResetStyle {
		t.Fatalf("%q leaks its style", row)
	}
}
