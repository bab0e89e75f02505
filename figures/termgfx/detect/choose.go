package detect

import (
	"fmt"
	"image"
	"slices"
	"strings"
)

// Method is a way to put an image on the screen.
type Method int

// The methods. Auto is only ever asked for, never chosen.
const (
	Auto Method = iota
	Blocks
	Kitty       // Unicode placeholders, which move with the text
	KittyDirect // placed at a position, for kitty before 0.28
	Sixel
	ITerm2
)

// String returns the method's name for people.
func (m Method) String() string {
	return [...]string{"auto", "half blocks", "kitty", "kitty (direct placement)", "sixel", "iTerm2"}[m]
}

// Choice is the method to use, and the reason.
type Choice struct {
	Method Method
	Why    string
	// Fix is one line that tells the user how to get real images, if they can.
	Fix string
	// WantPassthrough is the tmux setting that the best method works best with.
	WantPassthrough Passthrough
}

// Choose picks the best method that is known to work, unless one is forced.
func (t Terminal) Choose(forced Method) Choice {
	var c Choice
	switch {
	case forced != Auto:
		c = Choice{Method: forced, Why: "chosen by name"}
		if forced == Kitty && !t.BehindTmux() && (t.FewColors || isOldKitty(t.Name)) {
			c.Method = KittyDirect
		}
	case t.InScreen:
		c = fallback("GNU screen passes no images", "For sharp figures, use tmux in place of GNU screen")
	case t.InTmux:
		c = t.chooseInTmux()
	case t.BehindTmux():
		c = fallback("tmux runs on another machine and cannot be asked",
			"For sharp figures, run tmux on this machine or force a graphics protocol")
	default:
		c = t.chooseDirect()
	}

	if c.Method == Kitty && t.FewColors {
		return fallback("kitty images in tmux are named by text colours",
			"For sharp figures, unset NO_COLOR and use a 256-colour TERM")
	}
	if (c.Method == Kitty || c.Method == ITerm2) && t.Tmux.Version != "" {
		return t.Tmux.checkPassthrough(c)
	}
	return c
}

func (t Tmux) checkPassthrough(c Choice) Choice {
	// A kitty upload draws nothing by itself, so it is safe from a hidden pane.
	want := PassthroughOn
	if c.Method == Kitty {
		want = PassthroughAll
	}
	switch {
	case t.Passthrough == PassthroughOff:
		c = fallback("tmux's passthrough is off", "For sharp figures, run: tmux set -g allow-passthrough on")
	case !t.Visible && min(want, t.Passthrough) < PassthroughAll:
		// Without focus events we are not told when the user comes back, who
		// should then find a coarse figure rather than none.
		c = fallback("the tmux window is hidden", "")
	}
	c.WantPassthrough = want
	return c
}

func fallback(why, fix string) Choice { return Choice{Method: Blocks, Why: why, Fix: fix} }

func (t Terminal) chooseDirect() Choice {
	name := t.Name
	if name == "" {
		name = t.EnvName
	}
	why := "the terminal is " + name
	switch {
	case !t.Answered:
		return fallback("the terminal did not answer", "")
	case speaksKitty(name) && (t.FewColors || isOldKitty(name)):
		return Choice{Method: KittyDirect, Why: why}
	case speaksKitty(name):
		return Choice{Method: Kitty, Why: why}
	case speaksITerm2(name):
		return Choice{Method: ITerm2, Why: why}
	case t.Sixel && t.Cell == image.Point{}:
		return fallback("the terminal has sixel but gives no cell size", "")
	case t.Sixel:
		return Choice{Method: Sixel, Why: "the terminal reports sixel"}
	}
	return fallback("the terminal reports no image protocol", "")
}

func (t Terminal) chooseInTmux() Choice {
	outer := t.Tmux.Outer
	why := "tmux is attached to " + outer
	switch {
	case t.Tmux.Version == "":
		return fallback("tmux did not answer", "")
	case t.Tmux.Client == "":
		return fallback("tmux is detached", "")
	case isOldKitty(outer):
		return fallback(why+", which lacks Unicode placeholders", "For sharp figures in tmux, use kitty 0.28 or later")
	case speaksKitty(outer):
		return Choice{Method: Kitty, Why: why}
	case t.Sixel && t.Tmux.OuterSixel && t.Tmux.Cell != image.Point{}:
		// With any of the three missing, tmux would draw a text box instead.
		return Choice{Method: Sixel, Why: why + ", and both have sixel"}
	case speaksITerm2(outer):
		return Choice{Method: ITerm2, Why: why}
	case !t.Answered:
		return fallback("tmux did not answer", "")
	case !t.Sixel && !t.Tmux.OuterSixel && !drawsSixel(outer):
		return fallback("this tmux has no sixel", "")
	case !t.Sixel:
		return fallback("this tmux has no sixel", "For sixel figures, use tmux 3.4 or later, built with --enable-sixel")
	case !t.Tmux.OuterSixel:
		return fallback(why+", which reports no sixel",
			"If your terminal has sixel: tmux set -as terminal-features '*:sixel'")
	}
	return fallback(why+", which gives no cell size", "")
}

// CellSize returns a cell's pixels, and whether they are known or assumed.
func (t Terminal) CellSize() (size image.Point, known bool) {
	size = t.Cell
	if t.Tmux.Client != "" {
		// tmux makes up a size for its panes when the client gives none.
		size = t.Tmux.Cell
	}
	if size == (image.Point{}) {
		return image.Pt(10, 20), false
	}
	return size, true
}

func speaksKitty(name string) bool  { return mentions(name, "kitty") || mentions(name, "ghostty") }
func speaksITerm2(name string) bool { return mentions(name, "iterm2") || mentions(name, "wezterm") }

// drawsSixel goes by name, since a tmux without sixel does not ask its terminal.
func drawsSixel(name string) bool {
	return slices.ContainsFunc([]string{"foot", "mlterm", "contour", "konsole", "mintty", "xterm("}, func(word string) bool { return mentions(name, word) })
}

func mentions(name, word string) bool { return strings.Contains(strings.ToLower(name), word) }

func isOldKitty(name string) bool {
	var minor int
	_, err := fmt.Sscanf(name, "kitty(0.%d", &minor)
	return err == nil && minor < 28
}
