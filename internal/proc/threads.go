package proc

import (
	"runtime"
	"sync"
)

// A Go program that cannot start a thread is aborted, and a cell may use up the user's whole limit.

// SpareThreads starts now the threads that this process may need later; the runtime keeps them.
// Under a very low limit they would be missed, and under a high one they are not needed.
func SpareThreads() {
	const spare = 12
	if limit := TaskLimit(); limit < 128 || limit > 16_384 {
		return
	}
	var started sync.WaitGroup
	started.Add(spare)
	for range spare {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		}()
	}
	started.Wait()
}
