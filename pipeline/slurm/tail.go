package slurm

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"time"
)

// Tail passes on each line of a task's log as it appears, until stop, which returns after the last.
func (j *Job) Tail(task int, line func(string)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		var offset int64
		for last := false; !last; {
			last = sleep(ctx, 500*time.Millisecond) != nil
			file, err := os.Open(j.Log(task)) // anew each time, which makes NFS show what was added
			if err != nil {
				continue
			}
			_, _ = file.Seek(offset, io.SeekStart)
			for reader := bufio.NewReader(file); err == nil; {
				var text string
				if text, err = reader.ReadString('\n'); err == nil || last && text != "" {
					offset += int64(len(text))
					line(strings.TrimSuffix(text, "\n"))
				}
			}
			_ = file.Close()
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
