package notebook

import (
	"sync"
	"time"
)

// An Autosaver waits at least minPause between saves, and long enough that
// saving takes no more than one part in costShare of the time.
const (
	minPause  = 500 * time.Millisecond
	costShare = 20
)

// Autosaver saves in the background after changes, at a cost that depends on
// neither the number of changes nor the size of the notebook.
type Autosaver struct {
	// Save reports its own failures; it may call Touch to be tried again.
	Save func()

	saving sync.Mutex
	mu     sync.Mutex
	cost   time.Duration
	// scheduled holds from a Touch to the end of the save that it brings about.
	scheduled, changed, stopped bool
}

// Touch notes a change.
func (a *Autosaver) Touch() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.changed = true
	a.schedule()
}

func (a *Autosaver) schedule() {
	if a.changed && !a.scheduled && !a.stopped {
		a.scheduled = true
		time.AfterFunc(max(minPause, costShare*a.cost), a.fire)
	}
}

func (a *Autosaver) fire() {
	a.saving.Lock()
	defer a.saving.Unlock()
	a.mu.Lock()
	stopped := a.stopped
	a.changed = false
	a.mu.Unlock()
	start := time.Now()
	if !stopped {
		a.Save()
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.cost, a.scheduled = time.Since(start), false
	a.schedule()
}

// Stop waits for a save in progress, and prevents any other.
func (a *Autosaver) Stop() {
	a.mu.Lock()
	a.stopped = true
	a.mu.Unlock()
	a.saving.Lock()
	defer a.saving.Unlock()
}
