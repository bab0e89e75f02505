package ui

import (
	"image"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// focus is the top dialog's, or else the pane's, with the keys as they work now.
func (a *app) focus() (focus pane.Focus) {
	if dialogs := a.env.Dialogs; len(dialogs) > 0 {
		focus = dialogs[len(dialogs)-1].Focus()
		focus.Scopes = append(focus.Scopes, a.overDialog())
	} else {
		focus = a.env.Panes[a.env.Current].Focus()
		focus.Scopes = append(focus.Scopes, a.scope())
	}
	focus.Scopes = keys.Bindings(a.env.Settings.Keys).Apply(focus.Scopes, focus.Type != nil)
	return focus
}

// press offers a key to the eager actions, then to the text being typed, then to all actions.
func (a *app) press(key tea.KeyPressMsg) {
	focus, pending := a.focus(), a.pending
	a.pending, a.env.Notice = "", pane.Notice{}
	sequence := strings.TrimSpace(pending + " " + key.String())
	if focus.Type != nil && pending == "" {
		eager := slices.DeleteFunc(slices.Clone(focus.Scopes), func(scope keys.Scope) bool { return !scope.Eager })
		if action := keys.Lookup(eager, sequence).Action; action != nil && action.WhyNot() == "" {
			action.Run()
			return
		}
		if focus.Type(key) {
			return
		}
	}
	switch match := keys.Lookup(focus.Scopes, sequence); {
	case match.Action != nil && sequence == "esc" && match.Action.WhyNot() != "": // it is pressed to be sure, and once too often
	case match.Action != nil:
		a.perform(*match.Action)
	case match.Partial:
		a.pending = sequence
	case pending != "":
		a.press(key)
	case key.Mod&^tea.ModShift == tea.ModAlt && !a.exactKeys:
		a.splitEscape(key)
	case focus.Type == nil && len(a.env.Dialogs) == 0:
		if verb := keys.Lookup([]keys.Scope{keys.Vocabulary()}, sequence).Action; verb != nil && !verb.Moves && key.Text != "" {
			a.env.Say("%s does nothing here; %s shows the keys that do.", sequence, a.env.Key(a.scope(), "help"))
		}
	}
}

// splitEscape reads an unbound alt+key as escape and then the key, which is how the two arrive through tmux or a slow link.
func (a *app) splitEscape(key tea.KeyPressMsg) {
	if key.Code < ' ' || key.Code > '~' {
		return
	}
	a.press(tea.KeyPressMsg{Code: tea.KeyEscape})
	if key.Mod, key.Text = key.Mod&^tea.ModAlt, string(key.Code); key.Mod == tea.ModShift {
		key.Text = strings.ToUpper(key.Text)
	}
	a.press(key)
}

func (a *app) perform(action keys.Action) {
	if reason := action.WhyNot(); reason != "" {
		a.env.Notice = pane.Notice{Text: reason}
		return
	}
	action.Run()
}

func (a *app) paste(msg tea.PasteMsg) {
	if focus := a.focus(); focus.Type == nil || !focus.Type(msg) {
		a.env.Say("There is nowhere to paste; start editing first.")
	}
}

// pointer is the last press of the left button.
type pointer struct {
	zone draw.Zone
	at   image.Point
	when time.Time
}

const doubleClickWithin = 400 * time.Millisecond

func (a *app) mouse(msg tea.MouseMsg) {
	event := msg.Mouse()
	at, m := image.Pt(event.X, event.Y), draw.Mouse{Shift: event.Mod.Contains(tea.ModShift)}
	var zone draw.Zone
	for _, candidate := range a.screen.Zones {
		if at.In(candidate.Area) {
			zone = candidate
		}
	}
	switch msg.(type) {
	case tea.MouseWheelMsg:
		m.Gesture, m.Steps = draw.Wheel, 1
		if event.Button == tea.MouseWheelLeft || event.Button == tea.MouseWheelRight {
			m.Gesture = draw.WheelSideways
		}
		if event.Button == tea.MouseWheelUp || event.Button == tea.MouseWheelLeft {
			m.Steps = -1
		}
	case tea.MouseClickMsg:
		if event.Button != tea.MouseLeft {
			return
		}
		if at == a.pointer.at && time.Since(a.pointer.when) < doubleClickWithin {
			m.Gesture = draw.DoubleClick
		}
		a.pointer, a.pending, a.env.Notice = pointer{zone, at, time.Now()}, "", pane.Notice{}
	case tea.MouseMotionMsg:
		m.Gesture, zone = draw.Drag, a.pointer.zone
	default:
		a.pointer.zone = draw.Zone{}
		return
	}
	if zone.On != nil {
		m.X, m.Y = at.X-zone.Area.Min.X, at.Y-zone.Area.Min.Y
		zone.On(m)
	}
}
