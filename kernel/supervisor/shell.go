package supervisor

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/kernel/frame"
)

// ShellLanguage launches no interpreter: each Execute runs Command anew, with its code as a last argument.
const ShellLanguage = "shell"

// shell runs commands one after another. Nothing that one started is left when the next begins.
type shell struct {
	launch frame.Launch
	// orders closes when the owner is gone.
	orders chan order
	// leaving is set once the owner has asked for the end, or is gone.
	leaving bool

	sending sync.Mutex
	owner   io.Writer
}

type order struct {
	kind    frame.Kind
	payload []byte
}

// shellResult is a kernel.Result.
type shellResult struct {
	executeReply
	PeakBytes  int64             `json:"peakBytes"`
	Cleared    bool              `json:"cleared"`
	Unfinished map[string]string `json:"unfinished,omitempty"`
}

func superviseShell(launch frame.Launch, commands io.Reader, owner io.Writer) error {
	s := &shell{launch: launch, orders: make(chan order), owner: owner}
	go s.hear(commands)
	s.send(frame.Ready, jsonx.Raw(map[string]any{"pid": os.Getpid(), "executable": launch.Command[0], "platform": runtime.GOOS + "-" + runtime.GOARCH}))
	var exit frame.Exit
	var problem error
	for !s.leaving && exit.Signal == "" && problem == nil {
		next, owned := <-s.orders
		if s.leaving = !owned || next.kind == frame.Shutdown; next.kind == frame.Execute {
			code, _ := frame.ParseExecute(next.payload)
			exit, problem = s.run(string(code))
		}
	}
	s.send(frame.Ended, ending(exit, problem))
	return nil
}

func (s *shell) hear(commands io.Reader) {
	defer close(s.orders)
	for {
		kind, payload, err := frame.Read(commands)
		if err != nil {
			return
		}
		s.orders <- order{kind, payload}
	}
}

func (s *shell) send(kind frame.Kind, payload []byte) {
	s.sending.Lock()
	defer s.sending.Unlock()
	_ = frame.Write(s.owner, kind, payload) // an owner that is gone also closes the orders
}

// run answers one Execute, unless a signal ends the command: that is the kernel's death.
func (s *shell) run(code string) (frame.Exit, error) {
	defer time.AfterFunc(time.Second, proc.Shed).Stop()
	nothing, err := os.Open(os.DevNull)
	stdout, theirStdout, outErr := os.Pipe()
	stderr, theirStderr, errErr := os.Pipe()
	if err = errors.Join(err, outErr, errErr); err != nil {
		return frame.Exit{}, err
	}
	stopReading := func() { _, _ = stdout.Close(), stderr.Close() }
	defer stopReading()
	used := newWatcher(s.launch)
	if used != nil {
		used.Begin(0, code, true)
	}
	command, err := startProcess(s.launch, append(s.launch.Command, code), []*os.File{nothing, theirStdout, theirStderr}, false, used)
	_, _, _ = nothing.Close(), theirStdout.Close(), theirStderr.Close()
	if err != nil {
		return frame.Exit{}, err
	}
	var relays sync.WaitGroup
	relays.Go(func() { s.relay(frame.Stdout, stdout) })
	relays.Go(func() { s.relay(frame.Stderr, stderr) })
	drained := make(chan struct{})
	go func() { relays.Wait(); close(drained) }()
	exit := s.await(command)
	result := shellResult{executeReply: executeReply{Status: "ok"}, PeakBytes: exit.PeakBytes}
	if exit.Code != 0 {
		result.executeReply = executeReply{Status: "error", Name: "CommandFailed", Value: fmt.Sprint("it exited with status ", exit.Code)}
	} else if s.leaving || s.linger(command, drained) {
		result.executeReply = executeReply{Status: "interrupted", Name: "Interrupted"}
	} else if !command.isCleared() {
		result.Unfinished = proc.Writing(proc.Below(os.Getpid()))
	}
	if runtime.GOOS != "linux" || !command.isCleared() {
		_ = syscall.Kill(-command.pid, syscall.SIGKILL)
	}
	command.killAll()
	// Where orphans cannot be found, one may hold the pipes open.
	defer time.AfterFunc(exitGrace, stopReading).Stop()
	<-drained
	if command.touched != nil {
		s.send(frame.Files, jsonx.Raw(command.touched.Take()))
		command.touched.Close()
	}
	command.reportUse(s.send)
	result.Cleared = command.isCleared()
	if s.leaving = s.leaving || !result.Cleared; exit.Signal == "" {
		s.send(frame.Done, jsonx.Raw(result))
	}
	return exit, nil
}

func (s *shell) relay(kind frame.Kind, stream *os.File) {
	for buffer := make([]byte, 64<<10); ; {
		size, err := stream.Read(buffer)
		if err != nil {
			return
		}
		s.send(kind, buffer[:size])
	}
}

// await obeys the owner until the command ends.
func (s *shell) await(command *process) frame.Exit {
	for {
		select {
		case exit := <-command.exit:
			return exit
		case next, owned := <-s.orders:
			switch {
			case !owned:
				s.leaving = true
				command.killAll()
				return <-command.exit
			case next.kind == frame.Interrupt:
				command.signal(syscall.SIGINT)
			default:
				s.leaving = true
				command.insist(true, 0)
			}
		}
	}
}
