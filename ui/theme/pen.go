package theme

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// A Pen is the escape sequence that starts a style. It is far cheaper than
// lipgloss for text drawn in many small pieces. Pens combine with +, the later
// one winning; the empty Pen is plain text.
type Pen string

// Paint returns text in the pen's style, followed by a reset.
func (p Pen) Paint(text string) string {
	if p == "" || text == "" {
		return text
	}
	return string(p) + text + ansi.ResetStyle
}

// Token is the role of a piece of code or prose.
type Token uint8

// The roles that have a pen.
const (
	Text Token = iota
	Keyword
	Builtin
	Function
	String
	Number
	Comment
	Magic // IPython magics, decorators, shell variables

	Heading
	Emphasis
	Strong
	Struck
	Code
	Math
	Link
	Marker // bullets and fences

	Aside       // captions, addresses, hints
	Rule        // lines in and around tables
	Placeholder // stands for a character that cannot be shown
	Selected
	Matched

	tokenCount
)

// Pen returns the pen for a role.
func (t *Theme) Pen(token Token) Pen { return t.pens[token] }

func (t *Theme) cutPens(colors palette) {
	plain := lipgloss.NewStyle()
	for token, style := range map[Token]lipgloss.Style{
		Keyword:     colors.text("keyword").Bold(!colors.has("keyword")),
		Builtin:     colors.text("builtin"),
		Function:    colors.text("function"),
		String:      colors.text("string"),
		Number:      colors.text("number"),
		Comment:     colors.quiet("comment"),
		Magic:       colors.text("magic").Bold(!colors.has("magic")),
		Heading:     t.Title,
		Emphasis:    plain.Italic(true),
		Strong:      plain.Bold(true),
		Struck:      plain.Strikethrough(true),
		Code:        colors.text("number").Bold(!colors.has("number")),
		Math:        colors.text("builtin"),
		Link:        t.Accent.Underline(true),
		Marker:      t.Accent,
		Aside:       t.Muted,
		Rule:        t.Border,
		Placeholder: t.Warning.Reverse(true),
		Selected:    t.Selection,
		Matched:     t.Match,
	} {
		start, _, _ := strings.Cut(style.Render("x"), "x")
		t.pens[token] = Pen(start)
	}
}
