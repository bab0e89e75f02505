package ui

import (
	"time"

	"omicos/internal/proc"
)

// restAfter is how long without an event counts as rest.
const restAfter = 1500 * time.Millisecond

// newTidier returns a timer to reset at each event. Once events stop, it gives
// freed memory back to the system, which matters on a shared login node.
func newTidier() *time.Timer {
	return time.AfterFunc(restAfter, proc.Shed)
}
