package segment

import (
	"time"

	"omicos/internal/proc"
)

// sampleChildren looks at the memory of what a process starts, and with itself at its own too, until peak is called.
func sampleChildren(pid int, itself bool) (peak func() int64) {
	stop, result := make(chan struct{}), make(chan int64)
	go func() {
		var highest int64
		for began, pause := time.Now(), 10*time.Millisecond; ; {
			select {
			case <-stop:
				result <- highest
				return
			case <-time.After(pause):
			}
			now := time.Now()
			if children := proc.Children(pid); !itself {
				highest = max(highest, proc.MemoryOfTrees(children...))
			} else if len(children) > 0 {
				highest = max(highest, proc.MemoryOfTrees(pid))
			}
			// A look at many gigabytes is slow.
			pause = max(min(time.Since(began)/2, time.Second), 20*time.Since(now))
		}
	}()
	return func() int64 {
		close(stop)
		return <-result
	}
}
