package lab

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockWait  = 10 * time.Second
	lockStale = 30 * time.Second
)

// Locked runs work while it holds the file name.lock, which it keeps fresh however long that takes.
func (r Root) Locked(ctx context.Context, name string, work func() error) error {
	path, err := r.Path(name + ".lock")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	var file *os.File
	for {
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); !errors.Is(err, fs.ErrExist) {
			break
		}
		r.reclaim(path)
		select {
		case <-ctx.Done():
			return LockTimeout.Errorf("another writer holds %s.lock; nothing was changed, so try again", name)
		case <-time.After(time.Duration(1+rand.IntN(10)) * time.Millisecond):
		}
	}
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(file, `{"pid":%d,"at":%q}`, os.Getpid(), Now())
	mine, _ := file.Stat()
	defer func() {
		if there, err := os.Stat(path); err == nil && os.SameFile(mine, there) {
			_ = os.Remove(path)
		}
		_ = file.Close()
	}()
	done := make(chan struct{})
	defer close(done)
	go keepFresh(path, done)
	return work()
}

func keepFresh(path string, done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case now := <-time.After(lockStale / 6):
			_ = os.Chtimes(path, now, now)
		}
	}
}

// reclaim removes a stale lock. Two that found it stale take turns, or the second would remove the first one's new lock.
func (r Root) reclaim(path string) {
	stale := func() bool {
		info, err := os.Stat(path)
		return err == nil && time.Since(info.ModTime()) > lockStale
	}
	if !stale() {
		return
	}
	turn := flock.New(string(r), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = turn.Close() }()
	if mine, err := turn.TryLock(); (mine || err != nil) && stale() {
		_ = os.Remove(path)
	}
}
