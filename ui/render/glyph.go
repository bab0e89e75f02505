// Package render turns untrusted text into rows for the screen.
//
// Its functions are pure. No row is wider than the width asked for, holds a
// control character, or has any escape sequence but SGR, and every row ends in
// the plain style. Rows are not padded. A width under 1 counts as 1.
package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const ellipsis = "…"

// A Glyph is what a reader takes for one character.
type Glyph struct {
	Text   string // safe to send to a terminal
	Size   int    // bytes of the source that it stands for
	Width  int    // columns, at least 1
	Hidden bool   // Text is a placeholder for a control or invisible character
}

// FirstGlyph returns the glyph at the start of s, which must not be empty.
func FirstGlyph(s string) Glyph {
	if isPrintableASCII(s[0]) && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return Glyph{Text: s[:1], Size: 1, Width: 1}
	}
	first, size := utf8.DecodeRuneInString(s)
	switch {
	case first == utf8.RuneError && size == 1:
		return placeholder(fmt.Sprintf(`\x%02x`, s[0]), size)
	case first < ' ' || first == ansi.DEL:
		return placeholder("^"+string(first^0x40), size)
	case !isInvisible(first):
		if cluster, width := visibleCluster(s, first); width > 0 {
			return Glyph{Text: cluster, Size: len(cluster), Width: width}
		}
	}
	return placeholder(fmt.Sprintf("<%U>", first), size)
}

func placeholder(text string, size int) Glyph {
	return Glyph{Text: text, Size: size, Width: len(text), Hidden: true}
}

// visibleCluster returns the first grapheme cluster, cut before anything that
// would hide in it. Emoji and some scripts need their joiners.
func visibleCluster(s string, first rune) (string, int) {
	const nonJoiner, joiner, blackFlag = 0x200c, 0x200d, 0x1f3f4
	cluster, width := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
	for i, r := range cluster {
		needed := first >= utf8.RuneSelf && (r == joiner || r == nonJoiner) || first == blackFlag && r >= 0xe0020
		if i > 0 && (r == utf8.RuneError || isInvisible(r) && !needed) {
			return cluster[:i], ansi.StringWidth(cluster[:i])
		}
	}
	return cluster, width
}

func isPrintableASCII(b byte) bool { return b >= ' ' && b < ansi.DEL }

func isInvisible(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point)
}

// Plain makes any string safe for one row, cutting it with an ellipsis if it
// is too wide. Tabs and line breaks become spaces, and other controls and
// invisible characters become placeholders such as ^[ and <U+202E>.
func Plain(s string, width int) string {
	// Read only enough to overflow; a CRLF is two glyphs in one column.
	end := 0
	for glyphs := 0; end < len(s) && glyphs/2 <= max(width, 1); glyphs++ {
		end += FirstGlyph(s[end:]).Size
	}
	return clip(visible(s[:end]), width)
}

// visible is Plain without a limit on the width.
func visible(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for s != "" {
		glyph := FirstGlyph(s)
		switch {
		case strings.HasPrefix(s, "\r\n"):
		case s[0] == '\n' || s[0] == '\t':
			out.WriteByte(' ')
		default:
			out.WriteString(glyph.Text)
		}
		s = s[glyph.Size:]
	}
	return out.String()
}

// clip cuts a safe row, styled or not, to a width.
func clip(row string, width int) string {
	width = max(width, 1)
	// Truncate counts a keycap emoji as one column, so it may need a second go.
	for limit := width; ansi.StringWidth(row) > width; limit-- {
		row = ansi.Truncate(row, limit, ellipsis)
	}
	return row
}

// pad fills a row to a width, with the given share of the spaces on its left.
func pad(row string, width int, leftShare float64) string {
	spare := max(width-ansi.StringWidth(row), 0)
	left := int(float64(spare) * leftShare)
	return strings.Repeat(" ", left) + row + strings.Repeat(" ", spare-left)
}

const (
	alignLeft   = 0.0
	alignCenter = 0.5
	alignRight  = 1.0
)
