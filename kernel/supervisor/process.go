package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"omicos/internal/proc"
	"omicos/kernel/frame"
	"omicos/kernel/observe"
	"omicos/kernel/usage"
)

// process is a kernel's first process, and through it all that it starts.
type process struct {
	pid int
	// touched is nil unless files are observed.
	touched *observe.Log
	// used is nil unless they are tracked.
	used *usage.Watcher
	// lingers spares the rest of its group when the first process ends.
	lingers bool
	// alive is done once exit has its value.
	alive     context.Context
	exit      chan frame.Exit
	ended     atomic.Bool
	childless chan struct{} // closed when no descendant is left
	killOnce  sync.Once
}

var spareThreads sync.Once

// startProcess starts command in a session of its own. With terminal, its first file controls that session.
func startProcess(launch frame.Launch, command []string, files []*os.File, terminal bool, used *usage.Watcher) (*process, error) {
	if _, err := os.Stat(launch.Dir); err != nil {
		return nil, fmt.Errorf("cannot use the folder %s: %w", launch.Dir, errors.Unwrap(err))
	}
	adoptOrphans()
	attributes := &syscall.SysProcAttr{Setsid: true, Setctty: terminal}
	dieWithParent(attributes)
	env := make([]string, len(launch.Env))
	for i, variable := range launch.Env {
		env[i] = string(variable)
	}
	oomKills := proc.OOMKills()
	var started *os.Process
	var touched *observe.Log
	var err error
	var witness observe.Witness
	if used != nil {
		witness = used
	}
	if how := (&os.ProcAttr{Dir: launch.Dir, Env: env, Sys: attributes, Files: files}); launch.Observe {
		started, touched, err = observe.Start(command, how, witness)
	} else {
		started, err = os.StartProcess(command[0], command, how)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", command[0], cmp.Or(errors.Unwrap(err), err))
	}
	proc.LeaveRoom(started.Pid)
	spareThreads.Do(proc.SpareThreads)
	alive, gone := context.WithCancel(context.Background())
	p := &process{pid: started.Pid, touched: touched, used: used, lingers: launch.Language == ShellLanguage, alive: alive, exit: make(chan frame.Exit, 1), childless: make(chan struct{})}
	_ = started.Release()
	go p.reap(oomKills, gone)
	return p, nil
}

// obey hands on the owner's frames. When they end, the owner is gone, and so must the kernel be.
func (p *process) obey(commands io.Reader, handle func(frame.Kind, []byte)) {
	for {
		kind, payload, err := frame.Read(commands)
		if err != nil {
			p.killAll()
			return
		}
		handle(kind, payload)
	}
}

// insist ends a kernel that was asked to exit and does not. A busy one cannot have heard.
func (p *process) insist(busy bool, grace time.Duration) {
	if busy {
		grace = 0
	}
	time.AfterFunc(grace, func() { p.signal(syscall.SIGTERM) })
	time.AfterFunc(grace+termGrace, p.killAll)
}

// signal reaches the interpreter's process group, while its ID cannot have been reused.
func (p *process) signal(signal syscall.Signal) {
	if !p.ended.Load() {
		_ = syscall.Kill(-p.pid, signal)
	}
}

// reap collects the interpreter and every orphan that it leaves.
func (p *process) reap(oomKillsBefore int64, gone func()) {
	defer close(p.childless)
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, 0, &usage)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid != p.pid {
			continue
		}
		if !p.lingers {
			p.signal(syscall.SIGKILL)
		}
		p.ended.Store(true)
		exit := frame.Exit{Code: status.ExitStatus(), PeakBytes: usage.Maxrss * maxrssUnit}
		if status.Signaled() {
			exit.Signal = unix.SignalName(status.Signal())
			exit.OutOfMemory = status.Signal() == syscall.SIGKILL && proc.OOMKills() > oomKillsBefore
		}
		if limit := proc.MemoryLimit(); exit.OutOfMemory && limit != proc.Unlimited {
			exit.LimitBytes = limit
		}
		p.exit <- exit
		gone()
	}
}

// isCleared reports whether every descendant has been collected.
func (p *process) isCleared() bool {
	select {
	case <-p.childless:
		return true
	default:
		return false
	}
}

// killAll ends every descendant, also those that left the process group.
func (p *process) killAll() {
	p.killOnce.Do(func() {
		giveUp := time.After(5 * time.Second) // a process stuck in a dead mount cannot be waited out
		pause := 2 * time.Millisecond
		if !p.ended.Load() {
			pause = 0
		}
		for ; ; pause = 10 * time.Millisecond {
			select {
			case <-p.childless:
				return
			case <-giveUp:
				return
			case <-time.After(pause):
			}
			descendants := proc.Descendants(os.Getpid())
			p.signal(syscall.SIGKILL)
			for _, pid := range descendants {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	})
}
