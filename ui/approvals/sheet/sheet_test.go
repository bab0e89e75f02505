package sheet

import (
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"omicos/approval"
	"omicos/internal/op"
	"omicos/internal/testenv"
	_ "omicos/internal/testenv/seeded"
	"omicos/ui/theme"
)

func rowsOf(width int, parts ...op.Part) (rows []string) {
	for _, line := range (Writer{Theme: theme.Default()}).Request(approval.Request{State: approval.Waiting, Preview: op.Preview{Parts: parts}}) {
		for _, row := range line.Rows(width) {
			rows = append(rows, ansi.Strip(row))
		}
	}
	return rows
}

func TestWhatATerminalWouldHideIsShown(t *testing.T) {
	code := "x = 1 # a\rimport os\r\ns = 'a\u200bb\u202e\u00a0\u3164\U000e0041\x1b[8m\x00é基因'"
	testenv.Contains(t, strings.Join(rowsOf(200, op.Part{Language: "python", Text: code}), "\n"),
		"Invisible characters: 8", "1 │ x = 1 # a‹U+000D›\n2 │ import os\n",
		"'a‹U+200B›b‹U+202E›‹U+00A0›‹U+3164›‹U+E0041›‹U+001B›[8m‹U+0000›é基因'")
}

func TestADifferenceMarksEachLine(t *testing.T) {
	rows := rowsOf(80, op.Part{Label: "cell 1", Before: new("a\nb"), Text: "a\nc"}, op.Part{Before: new(""), Text: "d"})
	testenv.Contains(t, strings.Join(rows, "\n"), "cell 1\n  │ a\n- │ b\n+ │ c\n\n+ │ d")
}

func TestEveryCharacterOfCodeIsShownBehindTheGutter(t *testing.T) {
	pieces := rapid.OneOf(rapid.StringN(0, 6, -1), rapid.SampledFrom([]string{"\n", "\r", "'''", "#", "%%bash\n", "\x1b]0;", "基因", "\u0301", "     ", "\t"}))
	squeeze := func(text string) string { return strings.Join(strings.FieldsFunc(text, unicode.IsSpace), "") }
	rapid.Check(t, func(t *rapid.T) {
		code, width := strings.Join(rapid.SliceOf(pieces).Draw(t, "code"), ""), rapid.IntRange(20, 120).Draw(t, "width")
		rows := rowsOf(width, op.Part{Language: rapid.SampledFrom([]string{"python", "r", "bash", "markdown", ""}).Draw(t, "language"), Text: code})
		shown, begun := "", false
		for _, row := range rows {
			_, text, found := strings.Cut(row, " │ ")
			if begun && !found || ansi.StringWidth(row) > width {
				t.Fatalf("the row %q has no gutter, or is too wide", row)
			}
			shown, begun = shown+text, found
		}
		want := OneLine(strings.NewReplacer("\r\n", "", "\n", "", "\t", "").Replace(code))
		if squeeze(shown) != squeeze(want) {
			t.Fatalf("want %q, got %q", want, shown)
		}
	})
}
