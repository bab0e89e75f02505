package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"omicos/kernel/driver"
	"omicos/kernel/frame"
)

// child is the interpreter and the supervisor's ends of its descriptors:
//
//	0 the PTY, or /dev/null   3 requests to the driver   6 the bootstrap script
//	1 the PTY                 4 frames from the driver   7 notes of files, if wanted
//	2 a pipe                  5 acknowledgements         8 receipts for those
type child struct {
	*process
	terminal *terminal
	// The relay reads these without blocking. gone closes once the interpreter has ended.
	stderr, frames, gone int
	acks                 *os.File

	sending  sync.Mutex
	requests int
	unsent   []byte
}

func spawn(launch frame.Launch) (*child, error) {
	code, err := driver.For(launch.Language)
	if err != nil {
		return nil, err
	}
	term, err := openTerminal()
	if err != nil {
		return nil, fmt.Errorf("cannot open a pseudo-terminal: %w", err)
	}
	type pipe struct{ r, w *os.File }
	var stderr, requests, frames, acks, script, gone pipe
	for _, p := range []*pipe{&stderr, &requests, &frames, &acks, &script, &gone} {
		if p.r, p.w, err = os.Pipe(); err != nil {
			return nil, err
		}
	}
	if _, err := script.w.Write(code.Bootstrap); err != nil {
		return nil, err
	}
	_ = script.w.Close()
	stdin := term.slave
	if !launch.Interactive {
		if stdin, err = os.Open(os.DevNull); err != nil {
			return nil, err
		}
	}

	theirs := []*os.File{stderr.w, requests.r, frames.w, acks.r, script.r}
	used := newWatcher(launch)
	notes, err := hearNotes(&launch, used)
	if err != nil {
		return nil, err
	}
	theirs = append(theirs, notes...)
	started, err := startProcess(launch, slices.Concat(launch.Command, code.Flags, []string{"/dev/fd/6"}),
		append([]*os.File{stdin, term.slave}, theirs...), launch.Interactive, used)
	if err != nil {
		return nil, err
	}
	for _, file := range theirs {
		_ = file.Close()
	}

	c := &child{process: started, terminal: term, acks: acks.w}
	for fd, file := range map[*int]*os.File{&c.stderr: stderr.r, &c.frames: frames.r, &c.gone: gone.r, &c.requests: requests.w} {
		if *fd, err = detach(file); err != nil {
			return nil, err
		}
	}
	c.send(frame.Sources, code.Sources)
	context.AfterFunc(c.alive, func() { _ = gone.w.Close() })
	return c, nil
}

// detach takes a descriptor away from Go's poller and makes it non-blocking.
func detach(file *os.File) (int, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	return fd, errors.Join(file.Close(), unix.SetNonblock(fd, true))
}

// send never waits on the interpreter. A request that the pipe has no room for
// is finished in the background, and later ones queue behind it.
func (c *child) send(kind frame.Kind, payload []byte) {
	c.sending.Lock()
	defer c.sending.Unlock()
	waiting := len(c.unsent) > 0
	if c.unsent = frame.Append(c.unsent, kind, payload); !waiting && !c.writeUnsent() {
		go c.finishSending()
	}
}

// writeUnsent reports whether nothing is left to write.
func (c *child) writeUnsent() bool {
	n, err := unix.Write(c.requests, c.unsent)
	if c.unsent = c.unsent[max(n, 0):]; err != nil && !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
		c.unsent = nil // the interpreter is gone
	}
	return len(c.unsent) == 0
}

func (c *child) finishSending() {
	for done := false; !done; {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(c.requests), Events: unix.POLLOUT}}, -1)
		c.sending.Lock()
		done = c.writeUnsent()
		c.sending.Unlock()
	}
}
