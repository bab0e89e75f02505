package sheet

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"omicos/internal/lcs"
	"omicos/internal/op"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/syntax"
	"omicos/ui/theme"
)

// mostHighlighted is the size, in bytes, past which code is shown plain.
const mostHighlighted = 500_000

// part shows all of a text behind a gutter: numbered, or marked as a difference.
func (w Writer) part(text *revealer, part op.Part) (lines []Line) {
	after := split(part.Text)
	language := syntax.Named(part.Language)
	if len(part.Text) > mostHighlighted {
		language = syntax.Plain
	}
	spans := new(syntax.Highlighter).Spans(language, after, 0, len(after))
	highlighted := func(row int) string {
		var line strings.Builder
		start := 0
		for _, span := range spans[row] {
			line.WriteString(text.paint(w.Theme.Pen(span.Token), after[row][start:span.End]))
			start = span.End
		}
		return line.String()
	}
	if part.Before == nil {
		digits := len(strconv.Itoa(len(after)))
		rest := w.paint(theme.Rule, draw.Spaces(digits)+" │ ")
		for row := range after {
			lines = append(lines, Line{w.paint(theme.Aside, fmt.Sprintf("%*d", digits, row+1)) + w.paint(theme.Rule, " │ "), rest, highlighted(row)})
		}
		return lines
	}
	bar, removed, row := w.paint(theme.Rule, " │ "), w.Theme.Failed.UnsetBold(), 0
	for _, step := range lcs.Steps(split(*part.Before), after) {
		line := Line{Gutter: " " + bar, Rest: " " + bar}
		switch step.Change {
		case lcs.Removed:
			line.Gutter, line.Text = removed.Render("-")+bar, removed.Render(text.paint("", step.Text))
		case lcs.Added:
			line.Gutter = w.Theme.OK.Render("+") + bar
			fallthrough
		default:
			line.Text, row = highlighted(row), row+1
		}
		lines = append(lines, line)
	}
	return lines
}

// split ends a line after a lone carriage return too, as Python does: else code could pose as the rest of a comment.
func split(text string) []string {
	if text == "" {
		return nil
	}
	return dialog.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\r\n").Replace(text))
}

// revealer writes text with a mark for each character that a terminal would hide or obey, and counts them.
type revealer struct {
	theme  *theme.Theme
	hidden int
}

func (r *revealer) paint(pen theme.Pen, text string) string {
	var shown strings.Builder
	for text = strings.ReplaceAll(text, "\t", "    "); ; r.hidden++ {
		at := strings.IndexFunc(text, invisible)
		if at < 0 {
			return shown.String() + pen.Paint(text)
		}
		character, size := utf8.DecodeRuneInString(text[at:])
		shown.WriteString(pen.Paint(text[:at]) + r.theme.Pen(theme.Placeholder).Paint(mark(character)))
		text = text[at+size:]
	}
}

// OneLine is text for a title or a list, with the same marks.
func OneLine(text string) string {
	var shown strings.Builder
	for _, character := range text {
		if invisible(character) {
			shown.WriteString(mark(character))
		} else {
			shown.WriteRune(character)
		}
	}
	return shown.String()
}

func mark(character rune) string { return fmt.Sprintf("‹%U›", character) }

// invisible holds for controls, bidirectional and zero-width characters, spaces other than the plain one, and what is not assigned.
func invisible(character rune) bool {
	const blankBraille = '\u2800'
	return !unicode.IsPrint(character) || character > unicode.MaxASCII &&
		(character == blankBraille || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, character) || ansi.StringWidth(string(character)) == 0)
}
