package termgfx

import (
	"image"
	"os"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"omicos/figures/termgfx/detect"
	"omicos/figures/termgfx/sixel"
)

const (
	// replyTimeout is how long a reply is waited for, outside the UI loop.
	replyTimeout = time.Second
	// tmuxRecheck spaces out the checks, made on input, for a new tmux client.
	tmuxRecheck = 2 * time.Second
)

// A look is all that decides how a picture is drawn.
type look struct {
	method      detect.Method
	cell        image.Point
	sixelColors int
	colorless   bool
}

// A setup adds how pictures reach the terminal. When it changes, nothing sent
// before can be relied on.
type setup struct {
	look
	behindTmux bool
	tmux       detect.Tmux
}

// probe keeps the knowledge of the terminal current, from inside Bubble Tea.
type probe struct {
	in, out   *os.File
	forced    detect.Method
	terminal  detect.Terminal
	colorless bool

	unanswered  int // queries
	askedAt     time.Time
	askedColors bool

	pane        detect.Pane
	tmuxAskedAt time.Time
	tmuxBusy    bool
	tmuxStale   bool // something changed while tmux was being asked

	mu          sync.Mutex // guards the rest, which commands use
	restoreTmux func() error
	closed      bool
}

type tmuxMsg detect.Tmux

func newProbe(in, out *os.File, protocol Protocol, getenv func(string) string) *probe {
	return &probe{
		in: in, out: out,
		forced:   detect.Method(protocol),
		terminal: detect.FromEnvironment(out, getenv),
		pane:     detect.Pane(getenv("TMUX_PANE")),
	}
}

func (p *probe) result() (s setup, hint string) {
	t := p.terminal
	choice := t.Choose(p.forced)
	s = setup{behindTmux: t.BehindTmux(), tmux: t.Tmux}
	s.method, s.colorless, s.sixelColors = choice.Method, p.colorless, sixel.MaxColors
	s.cell, _ = t.CellSize()
	if t.SixelColors > 0 {
		s.sixelColors = t.SixelColors
	}
	return s, choice.Fix
}

func (p *probe) start() tea.Cmd {
	if p.terminal.InScreen {
		return nil
	}
	return tea.Batch(p.ask(detect.Query), p.askTmux())
}

func (p *probe) update(msg tea.Msg, hasFigures bool) tea.Cmd {
	switch msg := msg.(type) {
	case tea.ColorProfileMsg:
		p.terminal.FewColors = msg.Profile < colorprofile.ANSI256
		p.colorless = msg.Profile < colorprofile.ANSI
	case tmuxMsg:
		p.terminal.Tmux, p.tmuxBusy = detect.Tmux(msg), false
		if p.tmuxStale {
			return p.askTmux()
		}
	case tea.WindowSizeMsg:
		// The font size may have changed.
		if p.terminal.InTmux || !p.terminal.Answered || p.unanswered > 0 {
			return p.askTmux()
		}
		if cell := detect.CellSize(p.out); cell != (image.Point{}) {
			p.terminal.Cell = cell
		}
		return p.ask(detect.Query)
	case tea.FocusMsg, tea.BlurMsg, drawnMsg:
		// What is sent while the pane is hidden or detached is lost.
		return p.askTmux()
	case tea.KeyPressMsg, tea.MouseMsg:
		if hasFigures && time.Since(p.tmuxAskedAt) > tmuxRecheck {
			return p.askTmux()
		}
	default:
		return p.observe(msg)
	}
	return nil
}

func (p *probe) observe(msg tea.Msg) tea.Cmd {
	if !p.terminal.Observe(msg) {
		return nil
	}
	p.unanswered = max(0, p.unanswered-1)
	if p.askedColors || !p.terminal.NeedsColorQuery() {
		return nil
	}
	p.askedColors = true
	return p.ask(detect.ColorQuery)
}

func (p *probe) ask(query string) tea.Cmd {
	p.unanswered++
	p.askedAt = time.Now()
	return tea.Raw(query)
}

func (p *probe) askTmux() tea.Cmd {
	if !p.terminal.InTmux {
		return nil
	}
	if p.tmuxStale = p.tmuxBusy; p.tmuxBusy {
		return nil
	}
	p.tmuxBusy, p.tmuxAskedAt = true, time.Now()
	terminal := p.terminal
	return func() tea.Msg {
		// If tmux fails to answer, what it said last still holds.
		if answer, err := p.pane.Ask(); err == nil {
			terminal.Tmux = answer
		}
		if terminal.Choose(p.forced).WantsPassthrough {
			terminal.Tmux.Passthrough = p.allowPassthrough()
		}
		return tmuxMsg(terminal.Tmux)
	}
}

// allowPassthrough succeeds once at most: a user who turns it off again means it.
func (p *probe) allowPassthrough() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.restoreTmux != nil {
		return false
	}
	var err error
	p.restoreTmux, err = p.pane.AllowPassthrough()
	return err == nil
}

func (p *probe) close() error {
	if p.unanswered > 0 && time.Since(p.askedAt) < 2*replyTimeout {
		// Bubble Tea's own drain stops at the first attributes reply, which may
		// be ours. Where this one fails, there is no shell to protect.
		_ = detect.Drain(p.in, p.out, replyTimeout)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.restoreTmux == nil {
		return nil
	}
	return p.restoreTmux()
}
