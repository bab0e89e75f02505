package journey

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"omicos/e2e/tui/terminal"
	"omicos/internal/testenv"
)

// Keys. Wait for what esc does before the next one, or tmux may take the two for an Alt key.
const (
	esc   = "\x1b"
	enter = "\r"
	tab   = "\t"
	down  = "\x1b[B"
	right = "\x1b[C"
	left  = "\x1b[D"
)

func ctrl(letter byte) string { return string(rune(letter & 0x1f)) }
func alt(key string) string   { return esc + key }

// window is ada's terminal, with ssh in it.
type window struct {
	*terminal.Terminal
	t testing.TB
}

// logIn opens a window, and in it the tmux session that she always uses.
func (c cluster) logIn() window {
	t := c.laptop.T
	t.Helper()
	term, err := terminal.Start(c.ssh(), terminal.Options{Columns: 100, Rows: 30})
	must(t, err)
	t.Cleanup(term.HangUp)
	return window{term, t}.sees("ada@login1 ~>").press("tmux new -A -s work", enter).sees("[work]")
}

// drop ends the connection with no goodbye.
func (w window) drop() {
	w.t.Helper()
	must(w.t, w.Command.Process.Kill())
	<-w.Exited
}

func (w window) press(keys ...string) window {
	w.Send(strings.Join(keys, ""))
	return w
}

func (w window) paste(text string) window {
	return w.press(ansi.BracketedPasteStart, text, ansi.BracketedPasteEnd)
}

// runs writes code into the cell that is being edited, and runs it.
func (w window) runs(code string) window { return w.paste(code).press(ctrl('r')) }

func (w window) until(what string, done func(screen string) bool) window {
	w.t.Helper()
	// Twice the usual, since some waits are for scanpy to compile its functions.
	if !w.Wait(2*testenv.Patience, done) {
		w.t.Fatalf("never saw %s; the screen is\n%s", what, w.Screen())
	}
	return w
}

func (w window) sees(texts ...string) window {
	w.t.Helper()
	return w.until(fmt.Sprintf("%q", texts), terminal.Shows(texts...))
}

func (w window) loses(text string) window {
	w.t.Helper()
	return w.until(fmt.Sprintf("%q go", text), func(screen string) bool { return !strings.Contains(screen, text) })
}
