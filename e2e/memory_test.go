package e2e

import (
	"context"
	"testing"
	"time"

	"omicos/execution"
	"omicos/internal/op"
)

func TestAWatcherHearsOfMemoryThatARestingKernelTakes(t *testing.T) {
	p := quickProject(t)
	p.Must("exec", `import os, threading, time
def grow():
    global held
    while not os.path.exists("grow"): time.sleep(0.01)
    held = b"x" * 200_000_000
threading.Thread(target=grow).start()`)
	client := connect(p, op.Owner)
	seen := must(execution.OpWatchKernels.Call(ctx, client, execution.WatchInput{}))
	time.AfterFunc(500*time.Millisecond, func() { p.Write("grow", "") })

	// A watcher that hears of nothing else is answered after a minute.
	beforeThat, cancel := context.WithTimeout(ctx, 50*time.Second)
	defer cancel()
	for seen.Kernels[0].MemoryBytes < 200e6 {
		seen = must(execution.OpWatchKernels.Call(beforeThat, client, execution.WatchInput{Seen: seen.Version}))
	}
	equal(t, seen.Kernels[0].State, execution.Ready)
}
