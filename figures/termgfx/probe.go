package termgfx

import (
	"image"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"omicos/figures/termgfx/detect"
	"omicos/figures/termgfx/sixel"
)

// replyTimeout is how long a reply is waited for, outside the UI loop.
const replyTimeout = time.Second

// A look is all that decides how a picture is drawn.
type look struct {
	method      detect.Method
	cell        image.Point
	sixelColors int
	colorless   bool
	behindTmux  bool
}

// A setup adds where pictures go. When it changes, they are all sent again.
type setup struct {
	look
	tmuxClient string
	paneOrigin image.Point
	resends    int
}

// probe keeps the knowledge of the terminal current, from inside Bubble Tea.
type probe struct {
	in, out   *os.File
	forced    detect.Method
	terminal  detect.Terminal
	colorless bool
	tmux      tmuxWatch

	unanswered  int // queries
	askedAt     time.Time
	askedColors bool
}

func newProbe(in, out *os.File, protocol Protocol, getenv func(string) string) *probe {
	forced := detect.Method(protocol)
	return &probe{
		in: in, out: out,
		forced:   forced,
		terminal: detect.FromEnvironment(out, getenv),
		tmux:     tmuxWatch{pane: detect.Pane(getenv("TMUX_PANE")), forced: forced},
	}
}

func (p *probe) result() (s setup, hint string) {
	t := p.terminal
	choice := t.Choose(p.forced)
	s = setup{
		look:       look{method: choice.Method, sixelColors: sixel.MaxColors, colorless: p.colorless, behindTmux: t.BehindTmux()},
		tmuxClient: t.Tmux.Client,
		paneOrigin: t.Tmux.Origin,
		resends:    p.tmux.resends,
	}
	s.cell, _ = t.CellSize()
	if t.SixelColors > 0 {
		s.sixelColors = t.SixelColors
	}
	return s, choice.Fix
}

func (p *probe) start() tea.Cmd {
	switch {
	case p.terminal.InScreen:
		return nil
	case p.terminal.InTmux:
		return tea.Batch(p.ask(detect.Query), p.tmux.ask(p.terminal))
	}
	return p.ask(detect.Query)
}

func (p *probe) update(msg tea.Msg, hasFigures bool) tea.Cmd {
	if msg, ok := msg.(tea.ColorProfileMsg); ok {
		p.terminal.FewColors = msg.Profile < colorprofile.ANSI256
		p.colorless = msg.Profile < colorprofile.ANSI
	}
	if p.terminal.Observe(msg) {
		return p.answered()
	}
	if p.terminal.InTmux {
		return p.tmux.update(msg, &p.terminal, hasFigures)
	}
	if _, ok := msg.(tea.WindowSizeMsg); ok {
		return p.resized()
	}
	return nil
}

func (p *probe) answered() tea.Cmd {
	p.unanswered = max(0, p.unanswered-1)
	if p.askedColors || !p.terminal.NeedsColorQuery() {
		return nil
	}
	p.askedColors = true
	return p.ask(detect.ColorQuery)
}

// resized measures the cell again, since the font size may have changed.
func (p *probe) resized() tea.Cmd {
	if cell := detect.CellSize(p.out); cell != (image.Point{}) {
		p.terminal.Cell = cell
	}
	if !p.terminal.Answered {
		return nil
	}
	return p.ask(detect.Query)
}

func (p *probe) ask(query string) tea.Cmd {
	p.unanswered++
	p.askedAt = time.Now()
	return tea.Raw(query)
}

func (p *probe) close() error {
	if p.unanswered > 0 && time.Since(p.askedAt) < 2*replyTimeout {
		// Bubble Tea's own drain stops at the first attributes reply, which may
		// be ours. Where this one fails, there is no shell to protect.
		_ = detect.Drain(p.in, p.out, replyTimeout)
	}
	return p.tmux.close()
}
