package supervisor

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"omicos/kernel/frame"
	"omicos/kernel/jupyter"
)

// superviseJupyter runs a Jupyter kernel, and stands between its sockets and the owner's frames.
func superviseJupyter(launch frame.Launch, fromOwner io.Reader, toOwner io.Writer) error {
	connection, err := jupyter.NewConnection(launch.Getenv("TMPDIR"), launch.Jupyter.TCP)
	if err != nil {
		return refuse(toOwner, err)
	}
	defer connection.Remove()
	log := &processLog{closed: make(chan struct{})}
	kernel, err := spawnJupyter(launch, connection.File(), log)
	if err != nil {
		return refuse(toOwner, err)
	}
	b := &bridge{process: kernel, launch: launch, owner: newSpool(toOwner), log: log}
	b.owner.queue(frame.Spawned, []byte(strconv.Itoa(kernel.pid)))

	commands := make(chan command, 256)
	go kernel.obey(fromOwner, func(kind frame.Kind, payload []byte) { commands <- command{kind, payload} })
	problem := b.connect(kernel.alive, connection)
	if problem == nil {
		// Now nobody else can connect, and nothing is left whatever kills us.
		connection.Remove()
		problem = b.serve(commands)
	}
	if errors.Is(problem, errHungUp) {
		select {
		case <-kernel.alive.Done():
			problem = nil
		case <-time.After(exitGrace):
		}
	}
	kernel.killAll()
	connection.Remove()
	if b.request != nil || !b.ready {
		b.owner.queue(frame.Stderr, log.last())
	}
	b.owner.queue(frame.Ended, ending(<-kernel.exit, problem))
	return b.owner.close()
}

func spawnJupyter(launch frame.Launch, connectionFile string, log *processLog) (*process, error) {
	command := make([]string, len(launch.Command))
	for i, argument := range launch.Command {
		command[i] = strings.ReplaceAll(argument, "{connection_file}", connectionFile)
	}
	stdin, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	said, says, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = stdin.Close(), says.Close() }()
	go func() {
		_, _ = io.Copy(log, said)
		close(log.closed)
	}()
	return startProcess(launch, command, []*os.File{stdin, says, says}, false, newWatcher(launch))
}

// processLog keeps the end of what a Jupyter kernel writes to its own descriptors.
// That is no part of a cell's output, but it explains a failed start or a crash.
type processLog struct {
	mu     sync.Mutex
	text   []byte
	closed chan struct{}
}

func (l *processLog) Write(text []byte) (int, error) {
	const kept = 4 << 10
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, text...)
	l.text = l.text[max(0, len(l.text)-kept):]
	return len(text), nil
}

func (l *processLog) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = nil
}

// last is for after the kernel has ended.
func (l *processLog) last() []byte {
	select {
	case <-l.closed:
	case <-time.After(termGrace):
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return bytes.Clone(l.text)
}
