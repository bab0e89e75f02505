package supervisor

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strconv"
	"sync"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/kernel/frame"
)

const (
	// waitingLimit bounds the snapshots that wait for the helper.
	waitingLimit = 512 << 20
	// helperRest is how long an idle helper stays, with its memory, for the next figure.
	helperRest = 20 * time.Second
)

// copier has the copies of a kernel's figures drawn, one at a time.
type copier struct {
	launch frame.Launch
	owner  io.Writer

	mu      sync.Mutex
	count   int
	waiting []snapshot
	// stop is set while the worker runs, and returns once it has left.
	stop func()
	wake chan struct{}
}

type snapshot struct {
	frame.Copy
	data []byte
}

// add takes a driver's Snapshot frame.
func (c *copier) add(payload []byte) {
	header, rest, _ := bytes.Cut(payload, []byte("\n"))
	size, err := strconv.Atoi(string(header))
	if err != nil || size < 0 || size > len(rest) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count++
	sum, held := sha256.Sum256(rest[:size]), len(rest)
	next := snapshot{Copy: frame.Copy{Number: c.count, Of: hex.EncodeToString(sum[:]), Pending: true}}
	c.tell(next.Copy)
	for _, s := range c.waiting {
		held += len(s.data)
	}
	if next.Pending = false; held > waitingLimit {
		next.Note = "no PDF or SVG copy: too many large figures were waiting for theirs"
		c.tell(next.Copy)
		return
	}
	next.data = bytes.Clone(rest[size:])
	if c.waiting = append(c.waiting, next); c.stop == nil {
		ctx, cancel := context.WithCancel(context.Background())
		left := make(chan struct{})
		c.stop, c.wake = func() { cancel(); <-left }, make(chan struct{}, 1)
		go func() { defer close(left); c.work(ctx, c.wake) }()
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *copier) tell(copied frame.Copy) {
	_ = frame.Write(c.owner, frame.Copied, jsonx.Raw(copied)) // an owner that is gone also ends the kernel
}

// work draws what waits and what comes, until ctx ends. Without wake, it leaves when nothing waits.
func (c *copier) work(ctx context.Context, wake <-chan struct{}) {
	painter := &painter{launch: c.launch}
	defer painter.dismiss()
	for {
		for next, found := c.first(); found; next, found = c.first() {
			if painter.draw(ctx, next.data, &next.Copy); ctx.Err() != nil {
				return
			}
			c.tell(next.Copy)
			c.mu.Lock()
			c.waiting[0], c.waiting = snapshot{}, c.waiting[1:]
			c.mu.Unlock()
		}
		if wake == nil {
			return
		}
		rest := time.After(helperRest)
		for woken := false; !woken; {
			select {
			case <-ctx.Done():
				return
			case <-wake:
				woken = true
			case <-rest:
				painter.dismiss()
				proc.Shed()
			}
		}
	}
}

func (c *copier) first() (snapshot, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) == 0 {
		return snapshot{}, false
	}
	return c.waiting[0], true
}

// halt ends the helper, ahead of the kernel's other processes, and reports whether a figure still waits.
func (c *copier) halt() bool {
	if c.stop != nil {
		c.stop()
	}
	return len(c.waiting) > 0
}

// wholeWrites keeps apart the frames of the relay and of the copier.
type wholeWrites struct {
	mu sync.Mutex
	to io.Writer
}

func (w *wholeWrites) Write(frames []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(frames)
}
