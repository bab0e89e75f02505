package termgfx

import (
	"bytes"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"omicos/figures/termgfx/detect"
)

const (
	// settleTime is how long figures must keep still before they are painted
	// again, so that fast scrolling sends no images down a slow link.
	settleTime = 70 * time.Millisecond
	// Final bytes of the sequences that erase within a row, and that scroll.
	eraseFinals, scrollFinals = "KXP@J", "LMSTr"
)

// output stands between Bubble Tea and the terminal. It follows which scene is
// on the screen, and paints the patches that are new or were overwritten.
type output struct {
	tty *os.File

	// A lock of its own keeps View from waiting for a slow terminal.
	expectedMu sync.Mutex
	expected   []*scene // made by Frame, and not yet superseded on the screen

	painting   sync.Mutex // held for a whole paint; guards the next two
	encoded    map[patch]string
	encodedFor setup

	mu        sync.Mutex // guards the rest, and orders writes
	scene     *scene
	damaged   map[patch]bool
	damagedAt time.Time
	kitty     kittyStore
	timer     *time.Timer
	closed    bool
}

func newOutput(tty *os.File) *output {
	return &output{tty: tty, scene: &scene{}, damaged: map[patch]bool{}, encoded: map[patch]string{}}
}

// Fd and Read complete term.File, which Bubble Tea needs to see a terminal.
func (o *output) Fd() uintptr                { return o.tty.Fd() }
func (o *output) Read(p []byte) (int, error) { return o.tty.Read(p) }

// Close releases the images and leaves the terminal open.
func (o *output) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	return o.send(o.show(&scene{}))
}

// Write takes one whole frame, as Bubble Tea sends them.
func (o *output) Write(frame []byte) (int, error) {
	text, marks := stripMarkers(frame)
	o.mu.Lock()
	defer o.mu.Unlock()

	previous, before, after := o.scene, "", ""
	if bytes.Contains(text, []byte(ansi.ResetModeAltScreenSaveCursor)) {
		before = o.show(&scene{})
	} else if next := o.arrived(marks.scene); next != nil && !o.closed {
		before = o.show(next)
		// Uploads go first, so that placeholders are never blank. But kitty
		// keeps images by screen, and tmux does not pass a change of screen on.
		if !next.setup.behindTmux && bytes.Contains(text, []byte(ansi.SetModeAltScreenSaveCursor)) {
			before, after = after, before
		}
	}
	fresh := false
	for _, p := range o.scene.patches {
		if o.lost(p, previous, marks, text) {
			o.damaged[p], fresh = true, true
		}
	}
	if fresh {
		o.schedulePaint()
	}
	if err := o.send(before + string(text) + after); err != nil {
		return 0, err
	}
	return len(frame), nil
}

func (o *output) send(s string) error {
	if s == "" {
		return nil
	}
	_, err := io.WriteString(o.tty, s)
	return err
}

func (o *output) expect(s *scene) {
	o.expectedMu.Lock()
	defer o.expectedMu.Unlock()
	o.expected = append(o.expected, s)
}

// arrived returns the scene with that serial, if any, and drops the older ones.
func (o *output) arrived(serial int) *scene {
	o.expectedMu.Lock()
	defer o.expectedMu.Unlock()
	i := slices.IndexFunc(o.expected, func(s *scene) bool { return s.serial == serial })
	if i < 0 {
		return nil
	}
	o.expected = slices.Delete(o.expected, 0, i)
	return o.expected[0]
}

// show makes next the scene, and returns the kitty deletions and uploads for it.
func (o *output) show(next *scene) string {
	commands := o.kitty.prune(o.scene.setup, next) + o.kitty.upload(next)
	o.scene = next
	for p := range o.damaged {
		if !slices.Contains(next.patches, p) {
			delete(o.damaged, p)
		}
	}
	return commands
}

// lost reports whether a frame calls for p to be painted.
func (o *output) lost(p patch, previous *scene, marks markers, text []byte) bool {
	s := o.scene
	if s.setup != previous.setup || !slices.Contains(previous.patches, p) {
		return !o.kitty.has(p)
	}
	for _, at := range marks.overwritten {
		if at.In(p.area) {
			return true
		}
	}
	// tmux drops a sixel image when anything scrolls, or when any part of one
	// of its rows is erased.
	return s.setup.behindTmux && s.setup.method == detect.Sixel &&
		(hasCSI(text, scrollFinals) || s.rowsDiffer(previous, p) && hasCSI(text, eraseFinals))
}

func (o *output) schedulePaint() {
	var delay time.Duration
	// tmux discards passthrough while it still has a redraw to do.
	if time.Since(o.damagedAt) < settleTime || o.scene.setup.usesPassthrough() {
		delay = settleTime
	}
	o.damagedAt = time.Now()
	if o.timer == nil {
		o.timer = time.AfterFunc(delay, o.paint)
	} else {
		o.timer.Reset(delay)
	}
}

// paint encodes without holding up frames, so it checks again before it writes.
func (o *output) paint() {
	o.painting.Lock()
	defer o.painting.Unlock()
	o.mu.Lock()
	s, due := o.scene, maps.Clone(o.damaged)
	o.mu.Unlock()

	maps.DeleteFunc(o.encoded, func(p patch, _ string) bool {
		return s.setup != o.encodedFor || !slices.Contains(s.patches, p)
	})
	o.encodedFor = s.setup
	for p := range due {
		if o.encoded[p] == "" {
			o.encoded[p] = s.setup.encode(p)
		}
		o.mu.Lock()
		if o.damaged[p] && o.scene.setup == s.setup {
			delete(o.damaged, p)
			o.kitty.add(p)
			_ = o.send(o.encoded[p]) // the next frame reports a broken terminal
		}
		o.mu.Unlock()
	}
}
