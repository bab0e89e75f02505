// Package supervisor owns one interpreter: its PTY, its process group and
// every process that it starts. It speaks frames on two plain streams, so any
// command that passes stdio through can stand between it and its owner.
package supervisor

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/kernel/frame"
)

// Command is the hidden subcommand that runs Main.
const Command = "supervise"

const (
	// exitGrace lets an idle interpreter close its files and run its exit handlers.
	exitGrace = 10 * time.Second
	termGrace = 2 * time.Second
	// pollEvery is how often a running cell's terminal input is looked after.
	pollEvery = 100 * time.Millisecond
)

// Main supervises one interpreter until it ends or the owner's stream closes.
func Main(fromOwner io.Reader, toOwner io.Writer) error {
	// The interpreter's parent-death signal is tied to the thread that starts it.
	runtime.LockOSThread()
	proc.Rename("omicos")
	// The owner decides when to stop; a scheduler signals every process of a job.
	// Handling them, unlike ignoring them, is not inherited by the interpreter.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP,
		syscall.SIGPIPE, syscall.SIGUSR1, syscall.SIGUSR2)

	commands := bufio.NewReader(fromOwner)
	kind, payload, err := frame.Read(commands)
	var launch frame.Launch
	if err != nil || kind != frame.Start || jsonx.Unmarshal(payload, &launch) != nil {
		return errors.New("this command is started by omicos itself, not by hand")
	}
	launch.Observe = filtered(launch)
	if launch.Language == ShellLanguage {
		return superviseShell(launch, commands, toOwner)
	}
	proc.ShedCode()
	if launch.Jupyter != nil {
		return superviseJupyter(launch, commands, toOwner)
	}
	child, err := spawn(launch)
	if err != nil {
		return refuse(toOwner, err)
	}
	toOwner = &wholeWrites{to: toOwner}
	s := &supervisor{child: child, interactive: launch.Interactive, copier: &copier{launch: launch, owner: toOwner}}
	owned, disown := context.WithCancel(context.Background())
	go func() { child.obey(commands, s.command); disown() }()

	relay := newRelay(child, toOwner, s.follow)
	s.queue = relay.queue
	relay.queue(frame.Spawned, []byte(strconv.Itoa(child.pid)))
	go proc.Shed()
	s.tidier = time.AfterFunc(restAfter, proc.Shed)
	problem := relay.run(s.tick)
	copying := s.copier.halt()
	child.killAll()
	s.mu.Lock()
	if s.executing {
		child.reportUse(relay.queue)
	}
	s.mu.Unlock()
	exit := <-child.exit
	// These signals are how a kernel is forced to stop, and how a job's time ends.
	if copying && problem == nil && exit.Signal != "SIGTERM" && exit.Signal != "SIGKILL" {
		if relay.queue(frame.Exited, ending(exit, nil)); relay.flush() == nil {
			s.copier.work(owned, nil)
		}
	}
	relay.queue(frame.Ended, ending(exit, problem))
	return relay.flush()
}

func ending(exit frame.Exit, problem error) []byte {
	if problem != nil {
		exit.Problem = problem.Error()
	}
	return jsonx.Raw(exit)
}

// refuse tells the owner why nothing was started.
func refuse(owner io.Writer, problem error) error {
	return frame.Write(owner, frame.Ended, ending(frame.Exit{}, problem))
}

// restAfter is how long after its last request a supervisor gives memory back.
const restAfter = 2 * time.Second

// supervisor tracks where the current request is, to signal it at the right moment.
type supervisor struct {
	child       *child
	interactive bool
	copier      *copier
	queue       func(frame.Kind, []byte) // only for the relay's goroutine
	tidier      *time.Timer

	mu         sync.Mutex
	requested  bool // a request is on its way or running
	executing  bool // that request is code
	begun      bool
	wantsStop  bool // an interrupt came before the code began
	answerable bool // someone is there to type
	prompting  bool
}

func (s *supervisor) command(kind frame.Kind, payload []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch kind {
	case frame.Execute:
		s.requested, s.executing = true, true
		_, s.answerable = frame.ParseExecute(payload)
		if s.interactive {
			s.child.terminal.reset()
		}
		s.child.beginUse(payload)
		s.child.send(kind, payload)
	case frame.Query:
		s.requested, s.answerable = true, false
		s.child.send(kind, payload)
	case frame.Message:
		s.child.send(kind, payload)
	case frame.Interrupt:
		s.wantsStop = s.requested
		s.deliverInterrupt()
	case frame.Answer:
		s.prompting = false
		go s.child.terminal.typeLine(payload)
	case frame.EndInput:
		s.prompting = false
		s.child.terminal.endInput()
	case frame.Shutdown:
		s.child.send(kind, nil)
		s.child.insist(s.requested, exitGrace)
	}
}

func (s *supervisor) deliverInterrupt() {
	if !s.wantsStop || !s.begun {
		return
	}
	s.wantsStop = false
	s.child.signal(syscall.SIGINT)
	time.AfterFunc(pollEvery, s.nudge)
	if s.prompting {
		// R notices an interrupt only once its read returns.
		s.child.terminal.endInput()
	}
}

// nudge ends a wait that Python began just after noting an interrupt, which would otherwise
// be raised only when the wait is over. Other programs ignore this signal.
func (s *supervisor) nudge() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.begun {
		s.child.signal(syscall.SIGURG)
	}
}

// follow tracks the driver's frames, before they are acknowledged or sent on.
func (s *supervisor) follow(kind frame.Kind, payload []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch kind {
	case frame.Ready:
		s.child.ignoreLibraries(payload)
	case frame.Begun:
		s.begun = true
		s.deliverInterrupt()
	case frame.Snapshot:
		s.copier.add(payload)
	case frame.Prompt:
		// The driver echoes the answer: a terminal's echo may come late, and is cut when long.
		s.child.terminal.setEcho(false)
		s.prompting = true
	case frame.Heard:
		s.child.terminal.setEcho(true)
	case frame.Done:
		if s.answerable {
			// This waits for the echo of what a child process has read, which belongs to this cell.
			s.child.terminal.discardInput()
		}
		if s.executing && s.child.touched != nil {
			s.queue(frame.Files, jsonx.Raw(s.child.touched.Take()))
		}
		if s.executing {
			s.child.reportUse(s.queue)
		}
		s.requested, s.executing, s.begun, s.wantsStop, s.prompting = false, false, false, false, false
		s.tidier.Reset(restAfter)
	}
}

// tick gives end-of-file to readers that nobody can answer. It returns how long
// the relay may wait before calling again, or zero for no limit.
func (s *supervisor) tick() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.interactive || !s.begun || s.answerable {
		return 0
	}
	s.child.terminal.discardInput()
	s.child.terminal.endInput()
	return pollEvery
}
