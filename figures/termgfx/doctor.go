package termgfx

import (
	"fmt"
	"os"

	"github.com/charmbracelet/colorprofile"

	"omicos/figures/termgfx/detect"
)

// Finding is one result of [Diagnose].
type Finding struct {
	// Name is the subject: terminal, graphics, cell size, sixel, tmux,
	// tmux passthrough, tmux extended-keys or tmux escape-time.
	Name string `json:"name"`
	// Value is what was found.
	Value string `json:"value"`
	// Problem says what is wrong, and Fix what to do. Both are empty if all is well.
	Problem string `json:"problem,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// Diagnose asks the controlling terminal, and tmux, what they can show, and
// changes nothing. It waits at most a second for the terminal, and must not run
// beside Bubble Tea. With no terminal, its one finding says so.
func Diagnose(protocol Protocol) []Finding {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return noTerminal("there is no terminal")
	}
	defer func() { _ = tty.Close() }()

	t := detect.FromEnvironment(tty, os.Getenv)
	t.FewColors = colorprofile.Env(os.Environ()) < colorprofile.ANSI256
	if !t.InScreen {
		if err := t.Ask(tty, replyTimeout); err != nil {
			return noTerminal(err.Error())
		}
	}
	if t.InTmux {
		t.Tmux, _ = detect.Pane(os.Getenv("TMUX_PANE")).Ask() // tmuxFindings reports a failure
	}
	return findings(t, detect.Method(protocol))
}

func noTerminal(reason string) []Finding {
	return []Finding{{
		Name: "terminal", Value: "none",
		Problem: "graphics were not checked: " + reason,
		Fix:     "Run this in the terminal that you work in (with ssh -t, or srun --pty)",
	}}
}

func findings(t detect.Terminal, forced detect.Method) []Finding {
	all := []Finding{graphicsFinding(t, forced)}
	if t.InScreen {
		return all
	}
	cell, known := t.CellSize()
	size := Finding{Name: "cell size", Value: fmt.Sprintf("%d×%d pixels", cell.X, cell.Y)}
	if !known {
		size.Value += " (assumed)"
		size.Problem = "the terminal gives no size in pixels, so figures may be stretched"
		size.Fix = "Use a terminal and an SSH client that report it; mosh does not"
	}
	sixel := Finding{Name: "sixel", Value: yesNo(t.Sixel)}
	if t.InTmux {
		sixel.Value = fmt.Sprintf("tmux: %s, terminal: %s", yesNo(t.Sixel), yesNo(t.Tmux.OuterSixel))
		return append(append(all, size, sixel), tmuxFindings(t.Tmux)...)
	}
	return append(all, size, sixel)
}

func graphicsFinding(t detect.Terminal, forced detect.Method) Finding {
	t.Tmux.Passthrough, t.Tmux.Visible = detect.PassthroughOn, true // as it will be while figures are shown
	choice := t.Choose(forced)
	f := Finding{Name: "graphics", Value: fmt.Sprintf("%s (%s)", choice.Method, choice.Why)}
	if choice.Method == detect.Blocks && forced != detect.Blocks {
		f.Problem, f.Fix = "figures are coarse", choice.Fix
		if f.Fix == "" {
			f.Fix = "Use a terminal with kitty, sixel or iTerm2 images, or force its protocol"
		}
	}
	return f
}

func tmuxFindings(t detect.Tmux) []Finding {
	if t.Version == "" {
		return []Finding{{
			Name: "tmux", Value: "unknown",
			Problem: "TMUX is set, but the tmux command gave no answer",
			Fix:     "Put the tmux that runs this session on PATH; outside tmux, unset TMUX",
		}}
	}
	passthrough := Finding{Name: "tmux passthrough", Value: t.Passthrough.String()}
	if t.Passthrough == detect.PassthroughOff {
		passthrough.Value += " (turned on for this pane when figures need it)"
	}
	keys := Finding{Name: "tmux extended-keys", Value: "on"}
	if !t.ExtendedKeys {
		keys.Value = "off"
		keys.Problem = "Shift+Enter and Ctrl+Enter arrive as plain Enter"
		keys.Fix = "With tmux 3.2 or later, add to ~/.tmux.conf: set -s extended-keys on"
	}
	escape := Finding{Name: "tmux escape-time", Value: fmt.Sprint(t.EscapeTime, " ms")}
	if t.EscapeTime > 100 {
		escape.Problem = "Esc is slow, and a letter soon after it arrives as Alt and that letter"
		escape.Fix = "Add to ~/.tmux.conf: set -s escape-time 10"
	}
	return []Finding{{Name: "tmux", Value: t.Version}, passthrough, keys, escape}
}

func yesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}
