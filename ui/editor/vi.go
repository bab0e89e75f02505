package editor

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// Mode is the state of vi editing. Without Options.Vi it is always Insert.
type Mode uint8

// The modes.
const (
	Insert Mode = iota
	Normal
	Visual
	VisualLine
)

// String returns the mode's name for a status bar.
func (m Mode) String() string {
	return [...]string{"INSERT", "NORMAL", "VISUAL", "V-LINE"}[m]
}

func (m Mode) isVisual() bool { return m == Visual || m == VisualLine }

// Mode returns the current mode.
func (e *Editor) Mode() Mode {
	if e.vi == nil {
		return Insert
	}
	return e.vi.mode
}

type vi struct {
	mode    Mode
	pending string // the keys of an unfinished command

	// What "." needs: the keys since the editor was last at rest, whether
	// they changed the text, and the last such keys that did.
	recording  []tea.KeyPressMsg
	changed    bool
	lastChange []tea.KeyPressMsg
}

// newVi starts as if i had been pressed, so that "." can repeat the first typing.
func newVi() *vi {
	return &vi{recording: []tea.KeyPressMsg{{Code: 'i', Text: "i"}}}
}

func (e *Editor) viKey(key tea.KeyPressMsg) bool {
	v := e.vi
	if v.atRest() {
		v.recording, v.changed = nil, false
		e.history.seal()
	}
	v.recording = append(v.recording, key)
	before := e.text
	// A command and the typing that follows it are one undo step.
	e.history.held = true
	handled := e.viDispatch(key)
	e.history.held = false

	// Undo and redo leave no step open, and are not changes to repeat.
	v.changed = v.changed || e.text != before && e.history.open
	if v.atRest() && v.changed {
		v.lastChange = v.recording
	}
	if v.mode == Normal && e.anchor == e.cursor && e.cursor == e.lineEnd(e.cursor) {
		e.cursor = e.leftInLine(e.cursor)
		e.anchor = e.cursor
	}
	return handled
}

func (v *vi) atRest() bool { return v.mode == Normal && v.pending == "" }

func (e *Editor) viDispatch(key tea.KeyPressMsg) bool {
	v := e.vi
	if key.Keystroke() == "esc" {
		return e.viEscape()
	}
	if v.mode == Insert {
		return e.key(key)
	}
	text := typed(key)
	if text == "" {
		text = map[string]string{"enter": "j", "backspace": "h"}[key.Keystroke()]
	}
	if text == "" {
		v.pending = ""
		return key.Code != tea.KeyTab && e.key(key)
	}
	keys := v.pending + text
	v.pending = ""
	handled, finished := e.viRun(keys)
	if !finished {
		v.pending = keys
	}
	return handled
}

func (e *Editor) viEscape() bool {
	v := e.vi
	handled := !v.atRest() || e.hasSelection()
	cursor := e.cursor
	if v.mode == Insert {
		cursor = e.leftInLine(cursor)
	}
	v.mode, v.pending = Normal, ""
	e.SetOffset(cursor)
	return handled
}

// viRun runs keys if they make a whole command; those that make none are dropped.
func (e *Editor) viRun(keys string) (handled, finished bool) {
	count, keys := cutCount(keys)
	if keys == "" || keys == "r" {
		return true, false
	}
	if character, ok := strings.CutPrefix(keys, "r"); ok {
		e.viReplace(character, max(count, 1))
		return true, true
	}
	if e.vi.mode.isVisual() || e.hasSelection() {
		if e.viOnSelection(keys) {
			return true, true
		}
	} else if command, ok := findViCommand(keys); ok {
		if command.run != nil {
			command.run(e, max(count, 1))
			return true, true
		}
		keys = command.means
	}
	if strings.Contains(viOperators, keys[:1]) {
		return true, e.viOperate(keys[0], count, keys[1:])
	}
	if (keys == "j" || keys == "k") && count == 0 && e.vi.mode == Normal {
		return e.moveRows(map[string]int{"j": 1, "k": -1}[keys], false), true
	}
	target, _, found := e.viTarget(keys, count)
	if found == complete {
		e.moveTo(target, false)
	}
	return true, found != incomplete
}

// cutCount splits off a leading count, which is 0 if there is none.
func cutCount(keys string) (int, string) {
	const largest = 9999
	count := 0
	for keys != "" && keys[0] <= '9' && (keys[0] >= '1' || keys[0] == '0' && count > 0) {
		count, keys = min(count*10+int(keys[0]-'0'), largest), keys[1:]
	}
	return count, keys
}

func (e *Editor) viRepeat(count int) {
	keys := slices.Clone(e.vi.lastChange)
	for range count {
		for _, key := range keys {
			// If the command fails here, what was typed must not run as commands.
			if e.viKey(key); e.vi.atRest() {
				break
			}
		}
	}
	e.vi.recording, e.vi.pending = keys, ""
}

// ViActions lists the keys of vi's normal mode for a help screen. They have no
// IDs and cannot be rebound.
func ViActions() []Action {
	var actions []Action
	add := func(keys, help string) { actions = append(actions, Action{Keys: []string{keys}, Help: help}) }
	for _, m := range viMotions() {
		add(m.keys, m.help)
	}
	for _, c := range viCommands() {
		add(c.keys, c.help)
	}
	return actions
}
