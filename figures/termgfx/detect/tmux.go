package detect

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

const tmuxTimeout = 2 * time.Second

// Passthrough is a value of tmux's allow-passthrough.
type Passthrough int

// The values, from the strictest.
const (
	PassthroughOff Passthrough = iota
	PassthroughOn              // but not while the pane is hidden or awaits a redraw
	PassthroughAll             // since tmux 3.4
)

// String returns the value as tmux spells it.
func (p Passthrough) String() string { return [...]string{"off", "on", "all"}[p] }

func parsePassthrough(value string) Passthrough {
	switch value {
	case "off", "0":
		return PassthroughOff
	case "all":
		return PassthroughAll
	}
	return PassthroughOn // also in versions that predate the option
}

// Tmux is what a tmux server says about itself, our pane and its client. Asking
// the server needs no passthrough, and no reply can end up in another pane.
type Tmux struct {
	Version      string
	Client       string // differs after each attach; empty when detached
	Outer        string // the client terminal's reported name, else its TERM
	OuterSixel   bool
	Cell         image.Point
	Passthrough  Passthrough
	Discarded    int // bytes that the client was too slow to take
	EscapeTime   int // milliseconds
	ExtendedKeys bool
	SilentAttach bool        // a pane may get no focus event when a client attaches
	Visible      bool        // our window is the current one
	Origin       image.Point // our pane's top left cell in the client terminal
}

// tmuxFormat expands to the fields that parseTmux reads. A version that lacks
// one leaves it empty.
const tmuxFormat = "#{version}|#{client_pid}|#{client_termfeatures}|#{client_cell_width}|#{client_cell_height}|" +
	"#{allow-passthrough}|#{extended-keys}|#{window_active}|#{pane_left}|#{pane_top}|#{status}|#{status-position}|" +
	"#{client_discarded}|#{escape-time}|#{?client_termtype,#{client_termtype},#{client_termname}}"

func parseTmux(line string) (Tmux, error) {
	const fieldCount = 15
	f := strings.SplitN(printable(line), "|", fieldCount)
	if len(f) < fieldCount || f[0] == "" {
		return Tmux{}, errors.New("tmux gave an unexpected answer")
	}
	number := func(s string) int {
		n, _ := strconv.Atoi(s) // an empty field counts as zero
		return n
	}
	isOn := func(s string) bool { return s != "" && s != "0" && s != "off" }
	t := Tmux{
		Version:      f[0],
		Client:       f[1],
		OuterSixel:   slices.Contains(strings.Split(f[2], ","), "sixel"),
		Cell:         plausibleCell(number(f[3]), number(f[4])),
		Passthrough:  parsePassthrough(f[5]),
		ExtendedKeys: isOn(f[6]),
		Visible:      isOn(f[7]),
		Origin:       image.Pt(number(f[8]), number(f[9])),
		Discarded:    number(f[12]),
		EscapeTime:   number(f[13]),
		Outer:        f[14],
		SilentAttach: f[0] < "3.6",
	}
	if isOn(f[10]) && f[11] == "top" {
		t.Origin.Y += max(1, number(f[10]))
	}
	return t, nil
}

// Pane is our tmux pane, named as in TMUX_PANE. Its methods run tmux.
type Pane string

// Ask returns tmux's view of the pane.
func (p Pane) Ask() (Tmux, error) {
	line, err := p.run("display-message", "-p", tmuxFormat)
	if err != nil {
		return Tmux{}, err
	}
	return parseTmux(line)
}

// AllowPassthrough raises the setting for this pane alone, to level or as near
// as this tmux allows. It returns the function that puts the setting back.
func (p Pane) AllowPassthrough(level Passthrough) (restore func() error, err error) {
	const option = "allow-passthrough"
	previous, err := p.run("show-options", "-pqv", option)
	if err != nil {
		return nil, err
	}
	_, err = p.run("set-option", "-p", option, level.String())
	if err != nil && level == PassthroughAll {
		_, err = p.run("set-option", "-p", option, PassthroughOn.String())
	}
	if err != nil {
		return nil, err
	}
	return func() error {
		args := []string{"-p", option, previous}
		if previous == "" {
			args = []string{"-pu", option}
		}
		_, err := p.run("set-option", args...)
		return err
	}, nil
}

func (p Pane) run(command string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tmuxTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "tmux", append([]string{command, "-t", string(p)}, args...)...)
	// A stuck server holds on to the pipe that its client handed over.
	cmd.WaitDelay = tmuxTimeout / 10
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("tmux %s: %w", command, err)
	}
	return strings.TrimSpace(string(out)), nil
}
