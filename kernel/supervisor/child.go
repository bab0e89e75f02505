package supervisor

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"omicos/internal/proc"
	"omicos/kernel/driver"
	"omicos/kernel/frame"
)

// child is the interpreter and the supervisor's ends of its descriptors:
//
//	0 the PTY, or /dev/null   3 requests to the driver   6 the bootstrap script
//	1 the PTY                 4 frames from the driver
//	2 a pipe                  5 acknowledgements
type child struct {
	pid      int
	terminal *terminal
	// The relay reads these without blocking. gone closes once the interpreter has ended.
	stderr, frames, gone int
	acks                 *os.File
	requests             chan []byte

	exit      chan frame.Exit
	ended     atomic.Bool
	childless chan struct{} // closed when no descendant is left
	killOnce  sync.Once
}

func spawn(launch frame.Launch) (*child, error) {
	code, err := driver.For(launch.Language)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(launch.Dir); err != nil {
		return nil, fmt.Errorf("cannot use the folder %s: %w", launch.Dir, errors.Unwrap(err))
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

	adoptOrphans()
	attributes := &syscall.SysProcAttr{Setsid: true, Setctty: launch.Interactive}
	dieWithParent(attributes)
	env := make([]string, len(launch.Env))
	for i, variable := range launch.Env {
		env[i] = string(variable)
	}
	theirs := []*os.File{stderr.w, requests.r, frames.w, acks.r, script.r}
	oomKills := proc.OOMKills()
	process, err := os.StartProcess(launch.Command[0], slices.Concat(launch.Command, code.Flags, []string{"/dev/fd/6"}),
		&os.ProcAttr{Dir: launch.Dir, Env: env, Sys: attributes, Files: append([]*os.File{stdin, term.slave}, theirs...)})
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", launch.Command[0], errors.Unwrap(err))
	}
	for _, file := range theirs {
		_ = file.Close()
	}

	c := &child{
		pid: process.Pid, terminal: term, acks: acks.w,
		requests: make(chan []byte, 16), exit: make(chan frame.Exit, 1), childless: make(chan struct{}),
	}
	for fd, file := range map[*int]*os.File{&c.stderr: stderr.r, &c.frames: frames.r, &c.gone: gone.r} {
		if *fd, err = detach(file); err != nil {
			return nil, err
		}
	}
	go c.feed(requests.w)
	c.send(frame.Sources, code.Sources)
	go c.reap(oomKills, gone.w)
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

// feed writes requests apart from the command loop, which must never wait on the interpreter.
func (c *child) feed(pipe *os.File) {
	for request := range c.requests {
		_, _ = pipe.Write(request)
	}
}

func (c *child) send(kind frame.Kind, payload []byte) {
	c.requests <- frame.Append(nil, kind, payload)
}

// signal reaches the interpreter's process group, while its ID cannot have been reused.
func (c *child) signal(signal syscall.Signal) {
	if !c.ended.Load() {
		_ = syscall.Kill(-c.pid, signal)
	}
}

// reap collects the interpreter and every orphan that it leaves.
func (c *child) reap(oomKillsBefore int64, gone *os.File) {
	defer close(c.childless)
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, 0, &usage)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid != c.pid {
			continue
		}
		c.signal(syscall.SIGKILL)
		c.ended.Store(true)
		exit := frame.Exit{Code: status.ExitStatus(), PeakBytes: usage.Maxrss * maxrssUnit}
		if status.Signaled() {
			exit.Signal = unix.SignalName(status.Signal())
			exit.OutOfMemory = status.Signal() == syscall.SIGKILL && proc.OOMKills() > oomKillsBefore
		}
		if limit := proc.MemoryLimit(); exit.OutOfMemory && limit != proc.Unlimited {
			exit.LimitBytes = limit
		}
		c.exit <- exit
		_ = gone.Close()
	}
}

// killAll ends every descendant, also those that left the process group.
func (c *child) killAll() {
	c.killOnce.Do(func() {
		giveUp := time.After(5 * time.Second) // a process stuck in a dead mount cannot be waited out
		pause := 2 * time.Millisecond
		if !c.ended.Load() {
			pause = 0
		}
		for ; ; pause = 10 * time.Millisecond {
			select {
			case <-c.childless:
				return
			case <-giveUp:
				return
			case <-time.After(pause):
			}
			descendants := proc.Descendants(os.Getpid())
			c.signal(syscall.SIGKILL)
			for _, pid := range descendants {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	})
}
