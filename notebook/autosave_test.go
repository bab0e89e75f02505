package notebook

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// The clock here is synctest's, so nothing depends on the machine's speed.
func TestAutosaverGathersChangesAndBacksOffFromSlowSaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var saves atomic.Int32
		saver := Autosaver{Save: func() { saves.Add(1); time.Sleep(time.Second) }}
		expectAfter := func(pause time.Duration, want int32) {
			t.Helper()
			if time.Sleep(pause); saves.Load() != want {
				t.Fatalf("%d saves, want %d", saves.Load(), want)
			}
		}
		saver.Touch()
		saver.Touch()
		expectAfter(2*minPause, 1)
		saver.Touch()
		expectAfter(costShare*time.Second, 1)
		expectAfter(time.Hour, 2)
		saver.Touch()
		saver.Stop()
		expectAfter(time.Hour, 2)
	})
}
