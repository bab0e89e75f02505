package editor

import (
	"slices"
	"strings"
)

type edit struct {
	offset            int
	removed, inserted string
}

// A step is what one undo takes back.
type step struct {
	edits         []edit
	before, after selection
}

// A gesture is a kind of edit that joins the last step if that was one too.
type gesture uint8

const (
	single gesture = iota
	typing
	erasing
)

type history struct {
	done, undone []step
	open         bool // edits join the last step
	gesture      gesture
	held         bool // only seal ends the step, as in a vi command
}

func (h *history) seal() { h.open = false }

// begin is called before each command's edits.
func (h *history) begin(g gesture) {
	if !h.held && (g == single || g != h.gesture) {
		h.seal()
	}
	h.gesture = g
}

// replace is the only way that an edit changes the text. It leaves the cursor
// after the new text.
func (e *Editor) replace(start, end int, text string) {
	before, removed := e.selection, e.text[start:end]
	e.splice(start, end, text)
	e.place(start+len(text), start+len(text))
	if e.Mode().isVisual() {
		e.vi.mode = Normal
	}
	if removed == text {
		return
	}
	h := &e.history
	if !h.open {
		h.done = append(h.done, step{before: before})
	}
	h.open, h.undone = true, nil
	last := &h.done[len(h.done)-1]
	// Clones, because a slice would keep a whole version of the text alive.
	last.edits = append(last.edits, edit{start, strings.Clone(removed), strings.Clone(text)})
	last.after = e.selection
}

func (e *Editor) splice(start, end int, text string) {
	e.text = e.text[:start] + text + e.text[end:]
	e.layout.current = false
}

func (e *Editor) undo() {
	if step, ok := transfer(&e.history.done, &e.history.undone); ok {
		for _, edit := range slices.Backward(step.edits) {
			e.splice(edit.offset, edit.offset+len(edit.inserted), edit.removed)
		}
		e.Select(step.before.anchor, step.before.cursor)
	}
}

func (e *Editor) redo() {
	if step, ok := transfer(&e.history.undone, &e.history.done); ok {
		for _, edit := range step.edits {
			e.splice(edit.offset, edit.offset+len(edit.removed), edit.inserted)
		}
		e.Select(step.after.anchor, step.after.cursor)
	}
}

func transfer(from, to *[]step) (step, bool) {
	last := len(*from) - 1
	if last < 0 {
		return step{}, false
	}
	moved := (*from)[last]
	*from, *to = (*from)[:last], append(*to, moved)
	return moved, true
}
