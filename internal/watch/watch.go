// Package watch lets readers wait for a change without the writer knowing them,
// so that a slow or frozen reader costs the writer nothing.
package watch

import (
	"context"
	"sync"
)

// Version counts changes. The zero value is ready for use, at version 1.
type Version struct {
	mu      sync.Mutex
	bumps   uint64
	changed chan struct{}
}

// Bump records a change and returns the new version.
func (v *Version) Bump() uint64 {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.bumps++
	if v.changed != nil {
		close(v.changed)
		v.changed = nil
	}
	return v.bumps + 1
}

// Now returns the version and a channel that closes at the next change.
func (v *Version) Now() (uint64, <-chan struct{}) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.changed == nil {
		v.changed = make(chan struct{})
	}
	return v.bumps + 1, v.changed
}

// Wait returns the version once it differs from seen.
func (v *Version) Wait(ctx context.Context, seen uint64) (uint64, error) {
	for {
		now, changed := v.Now()
		if now != seen {
			return now, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return now, ctx.Err()
		}
	}
}
