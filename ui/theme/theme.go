// Package theme holds the colours and styles of the terminal interface.
//
// Ordinary text keeps the terminal's own foreground and background. Nothing
// depends on colour alone: without it, styles fall back on bold, faint,
// reverse and underline, and each cell state has its own symbol.
package theme

import (
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
)

// Options describe the terminal and the user's choices. The zero value is a
// dark terminal with at least 256 colours.
type Options struct {
	Light   bool                 // the background is light
	Profile colorprofile.Profile // from tea.ColorProfileMsg
	Colors  map[string]string    // overrides, keyed by ColorNames
}

// Theme is the set of styles that every pane draws with. Treat it as read-only.
type Theme struct {
	// Light says that the background is.
	Light bool

	Title, Accent, Muted lipgloss.Style
	Warning, Error       lipgloss.Style

	Tab, ActiveTab, Badge lipgloss.Style

	// Pane and ActivePane draw a whole box. Border and ActiveBorder only
	// colour text, for rules and for frames that carry a title.
	Pane, ActivePane     lipgloss.Style
	Border, ActiveBorder lipgloss.Style

	StatusBar, Key, KeyHelp lipgloss.Style

	// Selection marks chosen text or a chosen row, and Match a search hit.
	Selection, Match lipgloss.Style

	OK, Failed, Running, Stale State

	pens [tokenCount]Pen
}

// State is how a cell in one state is marked.
type State struct {
	lipgloss.Style
	Symbol string // one column wide
}

// Default returns the theme for the zero Options.
func Default() *Theme {
	theme, _ := New(Options{}) // only overrides can fail
	return theme
}

// New builds a theme. It fails only on a wrong name or value in Options.Colors.
func New(options Options) (*Theme, error) {
	colors, err := newPalette(options)
	if err != nil {
		return nil, err
	}
	plain := lipgloss.NewStyle()
	accent, muted := colors.text("accent"), colors.quiet("muted")
	activeBox := lipgloss.RoundedBorder()
	if !colors.has("accent") {
		activeBox = lipgloss.ThickBorder()
	}
	theme := &Theme{
		Light: options.Light,

		Title:   accent.Bold(true),
		Accent:  accent,
		Muted:   muted,
		Warning: colors.text("stale"),
		Error:   colors.text("failed").Bold(true),

		Tab:       muted.Padding(0, 1),
		ActiveTab: accent.Bold(true).Reverse(true).Padding(0, 1),
		Badge:     colors.text("stale").Bold(true),

		Pane:         plain.Border(lipgloss.RoundedBorder()).BorderForeground(colors["border"]),
		ActivePane:   plain.Border(activeBox).BorderForeground(colors["accent"]),
		Border:       colors.quiet("border"),
		ActiveBorder: accent.Bold(!colors.has("accent")),

		StatusBar: muted,
		Key:       accent.Bold(true),
		KeyHelp:   muted,

		Selection: colors.behind("selection", plain.Reverse(true)),
		Match:     colors.behind("match", plain.Underline(true).Bold(true)),

		OK:      State{colors.text("ok"), "✓"},
		Failed:  State{colors.text("failed").Bold(true), "✗"},
		Running: State{colors.text("running"), "●"},
		Stale:   State{colors.text("stale"), "◌"},
	}
	theme.cutPens(colors)
	return theme, nil
}
