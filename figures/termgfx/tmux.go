package termgfx

import (
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"omicos/figures/termgfx/detect"
)

const (
	// inputRecheck spaces out the checks, made on input, for a new tmux client.
	inputRecheck = 2 * time.Second
	// auditDelay outlasts the 100 ms after which tmux counts what it discarded.
	auditDelay = 300 * time.Millisecond
	// pollInterval is for a tmux that hides a change of client, after which
	// kitty's placeholders would stay blank.
	pollInterval = 3 * time.Second
)

// tmuxWatch follows the state of tmux, by asking after each event that may
// have changed it.
type tmuxWatch struct {
	pane    detect.Pane
	forced  detect.Method
	askedAt time.Time
	busy    bool
	polling bool
	stale   bool // something changed while tmux was being asked

	auditing   bool
	unaudited  bool // something was drawn since the audit under way began
	discarded  int  // tmux's count at the last audit
	outputLost bool
	resends    int

	mu      sync.Mutex // guards the rest, which commands use
	restore func() error
	tried   bool
}

type (
	tmuxMsg  detect.Tmux
	auditMsg struct{ discarded int }
	pollMsg  struct{}
)

func (w *tmuxWatch) update(msg tea.Msg, t *detect.Terminal, hasFigures bool) tea.Cmd {
	switch msg := msg.(type) {
	case tmuxMsg:
		return w.answered(detect.Tmux(msg), t, hasFigures)
	case auditMsg:
		return tea.Batch(w.ask(*t), w.finishAudit(msg.discarded))
	case pollMsg:
		w.polling = false
		return w.ask(*t)
	case drawnMsg:
		if msg.picture.look.usesPassthrough() {
			return tea.Batch(w.ask(*t), w.audit())
		}
	case tea.WindowSizeMsg, tea.FocusMsg, tea.BlurMsg:
		return w.ask(*t)
	case tea.KeyPressMsg, tea.MouseMsg:
		if hasFigures && time.Since(w.askedAt) > inputRecheck {
			return w.ask(*t)
		}
	}
	return nil
}

func (w *tmuxWatch) ask(t detect.Terminal) tea.Cmd {
	if w.stale = w.busy; w.busy {
		return nil
	}
	w.busy, w.askedAt = true, time.Now()
	return func() tea.Msg {
		w.refresh(&t)
		if want := t.Choose(w.forced).WantPassthrough; want > t.Tmux.Passthrough && w.allowPassthrough(want) {
			w.refresh(&t)
		}
		return tmuxMsg(t.Tmux)
	}
}

func (w *tmuxWatch) answered(answer detect.Tmux, t *detect.Terminal, hasFigures bool) tea.Cmd {
	var cmds []tea.Cmd
	if answer.Client != "" && answer.Client != t.Tmux.Client {
		// A client that has just attached is yet to say what it is, and to take images.
		w.outputLost = t.Tmux.Version != ""
		cmds = append(cmds, w.audit())
	}
	t.Tmux, w.busy = answer, false
	if w.stale {
		cmds = append(cmds, w.ask(*t))
	}
	if answer.SilentAttach && hasFigures && !w.polling && t.Choose(w.forced).Method == detect.Kitty {
		w.polling = true
		cmds = append(cmds, tea.Tick(pollInterval, func(time.Time) tea.Msg { return pollMsg{} }))
	}
	return tea.Batch(cmds...)
}

// refresh keeps what tmux said last if it fails to answer.
func (w *tmuxWatch) refresh(t *detect.Terminal) {
	if answer, err := w.pane.Ask(); err == nil {
		t.Tmux = answer
	}
}

// audit checks whether an image just sent may have been lost. When its client
// falls behind, tmux discards output and later redraws only the text.
func (w *tmuxWatch) audit() tea.Cmd {
	if w.unaudited = w.auditing; w.auditing {
		return nil
	}
	w.auditing = true
	return tea.Tick(auditDelay, func(time.Time) tea.Msg {
		answer, _ := w.pane.Ask() // a failure counts as nothing discarded
		return auditMsg{answer.Discarded}
	})
}

// finishAudit has the images sent again once tmux has stopped discarding.
func (w *tmuxWatch) finishAudit(discarded int) tea.Cmd {
	w.auditing = false
	switch {
	case discarded != w.discarded:
		w.discarded, w.outputLost = discarded, true
	case w.outputLost:
		w.outputLost = false
		w.resends++
	case !w.unaudited:
		return nil
	}
	return w.audit()
}

// allowPassthrough tries once: a user who turns it off again means it.
func (w *tmuxWatch) allowPassthrough(level detect.Passthrough) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.tried {
		return false
	}
	w.tried = true
	var err error
	w.restore, err = w.pane.AllowPassthrough(level)
	return err == nil
}

func (w *tmuxWatch) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tried = true
	if w.restore == nil {
		return nil
	}
	return w.restore()
}
