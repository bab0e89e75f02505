// Package detect finds out how a terminal can show images.
package detect

import (
	"fmt"
	"image"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
)

// Query asks for the terminal's name, cell size and attributes. It holds only
// CSI sequences, which a terminal ignores if it does not know them; kitty's own
// query would be printed by some, and taken for a title by GNU screen. Every
// terminal answers the last part, which so marks the end of the replies.
const Query = ansi.RequestNameVersion + "\x1b[16t" + ansi.RequestPrimaryDeviceAttributes

// ColorQuery asks for the number of sixel colours. Other terminals may take it
// for "scroll up", so it is sent only if [Terminal.NeedsColorQuery].
const ColorQuery = "\x1b[?1;1;0S" + ansi.RequestPrimaryDeviceAttributes

const sixelAttribute = 4

// Terminal is what is known about the terminal so far.
type Terminal struct {
	Name        string      // as the terminal reports it, such as "kitty(0.41.1)"
	EnvName     string      // a guess, for terminals that report none
	Answered    bool        // it has answered a [Query]
	Sixel       bool        // it claims to draw sixel
	SixelColors int         // zero if unknown
	Cell        image.Point // in pixels; zero if unknown
	FewColors   bool        // fewer than 256 text colours may be used
	InScreen    bool        // inside GNU screen
	InTmux      bool        // inside a tmux on this machine
	Tmux        Tmux        // zero until that tmux has answered
}

// FromEnvironment returns what can be known without asking the terminal.
func FromEnvironment(tty *os.File, getenv func(string) string) Terminal {
	t := Terminal{InTmux: getenv("TMUX") != "", Cell: CellSize(tty)}
	t.InScreen = getenv("STY") != "" && !t.InTmux
	// Unlike TERM_PROGRAM, this one crosses SSH, and so also into multiplexers.
	if term := getenv("TERM"); strings.HasPrefix(term, "xterm") {
		t.EnvName = getenv("LC_TERMINAL")
	}
	return t
}

// CellSize returns a cell's pixels as the tty driver knows them, or zero.
func CellSize(tty *os.File) image.Point {
	size, err := unix.IoctlGetWinsize(int(tty.Fd()), unix.TIOCGWINSZ)
	if err != nil || size.Col == 0 || size.Row == 0 {
		return image.Point{}
	}
	return plausibleCell(int(size.Xpixel/size.Col), int(size.Ypixel/size.Row))
}

func plausibleCell(width, height int) image.Point {
	if width < 2 || height < 4 || width > 100 || height > 200 {
		return image.Point{}
	}
	return image.Pt(width, height)
}

// Observe records a reply to a query and ignores any other event. It reports
// whether the event was a query's last reply.
func (t *Terminal) Observe(event any) (last bool) {
	switch e := event.(type) {
	case tea.TerminalVersionMsg:
		t.Name = printable(e.Name)
	case uv.TerminalVersionEvent:
		t.Name = printable(e.Name)
	case uv.CellSizeEvent:
		if cell := plausibleCell(e.Width, e.Height); cell != (image.Point{}) {
			t.Cell = cell
		}
	case uv.UnknownCsiEvent:
		var colors int
		if _, err := fmt.Sscanf(string(e), "\x1b[?1;0;%dS", &colors); err == nil && colors > 1 {
			t.SixelColors = colors
		}
	case uv.PrimaryDeviceAttributesEvent:
		// The first number is the terminal's class, not an attribute.
		t.Answered, t.Sixel = true, len(e) > 1 && slices.Contains(e[1:], sixelAttribute)
		return true
	}
	return false
}

// NeedsColorQuery reports whether this is xterm, which may have only 16 colours.
func (t Terminal) NeedsColorQuery() bool {
	return t.Sixel && strings.HasPrefix(t.Name, "XTerm")
}

// BehindTmux reports whether a tmux, here or across SSH, reads our output.
func (t Terminal) BehindTmux() bool { return t.InTmux || strings.HasPrefix(t.Name, "tmux") }

// printable makes a reported name safe to show in a hint.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return -1
		}
		return r
	}, name)
}
