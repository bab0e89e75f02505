// Package host is the one background process of a project. It alone opens the
// ledger, and it owns the kernels, so that work outlives any terminal.
package host

import (
	"errors"
	"io/fs"
	"log"
	"net"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"omicos/execution"
	"omicos/feature"
	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/internal/version"
	"omicos/notebook/document"
	"omicos/store"
)

const (
	// linger spares a series of commands from starting a host each.
	linger       = 3 * time.Second
	housekeeping = time.Second
)

type host struct {
	project    project.Project
	lease      *lease
	footing    footing
	warning    string
	ledger     *store.Store
	executions *execution.Service
	documents  *document.Service
	registry   op.Registry
	workers    []feature.Worker

	socket   string
	listener *net.UnixListener
	clients  atomic.Int64
	lastLeft atomic.Int64
	stopOnce sync.Once
	stopping chan struct{}
}

// Serve runs a project's host until it is stopped or has no client, kernel or
// work. It calls ready once clients can connect. warning is passed on to them.
func Serve(p project.Project, warning string, ready func()) (err error) {
	h := &host{project: p, warning: warning, stopping: make(chan struct{})}
	if h.socket, err = p.Socket(); err != nil {
		return err
	}
	if err := p.MakePrivate(); err != nil {
		return err
	}
	unrecorded := writeRecord(p) // it matters only to clients on other nodes
	defer dropRecord(p, proc.Self())
	if h.lease, err = acquire(p, nil); err != nil {
		return err
	}
	defer h.lease.release()
	if h.ledger, err = store.Open(p.Private()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.ledger.Close()) }()
	if !h.lease.inForce() { // the file that was opened may be the successor's copy
		return errors.New("the project was taken over while its host started")
	}
	h.footing = openFooting(p)
	defer h.footing.close()
	if h.executions, err = execution.Open(p, h.ledger); err != nil {
		return err
	}
	h.documents = document.New(p, h.ledger, h.executions)
	h.assemble()
	for _, worker := range h.workers {
		if err := worker.Start(); err != nil {
			return err
		}
	}
	h.lastLeft.Store(time.Now().UnixNano())
	if err := h.listen(); err != nil {
		return err
	}
	unrecorded = errors.Join(unrecorded, p.Register())
	ready()
	if unrecorded != nil {
		log.Print(unrecorded)
	}
	go h.followJob()
	h.executions.TakeInJournals()
	h.keepHouse()

	_ = h.listener.Close()
	for _, worker := range h.workers {
		worker.Close()
	}
	// After a takeover, running code may finish. Its record goes into the ledger that was left behind.
	for !h.lease.inForce() && h.executions.Active() > 0 && h.executions.Paused() == "" {
		time.Sleep(housekeeping)
	}
	h.executions.Close()
	h.documents.Close()
	return nil
}

func (h *host) listen() error {
	_ = os.Remove(h.socket)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: h.socket})
	if err != nil {
		return err
	}
	// By the time this host closes, the path may be its successor's.
	listener.SetUnlinkOnClose(false)
	if h.listener != nil {
		_ = h.listener.Close()
	}
	h.listener = listener
	go h.accept(listener)
	return os.Chmod(h.socket, 0o600)
}

func (h *host) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			log.Print(err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		// A count below zero marks a host that has decided to exit; the client starts another.
		if h.clients.Add(1) <= 0 {
			_ = conn.Close()
			continue
		}
		go func() {
			rpc.Serve(conn, h.registry, rpc.Welcome{Release: version.Number, StateDir: h.project.StateDir, Warning: h.warn()}, h.greet)
			h.lastLeft.Store(time.Now().UnixNano())
			h.clients.Add(-1)
		}()
	}
}

// greet tells of a new client to the workers that wait for one.
func (h *host) greet(caller *op.Caller) {
	for _, worker := range h.workers {
		if greeter, waits := worker.(interface{ Greet(*op.Caller) }); waits {
			greeter.Greet(caller)
		}
	}
}

func (h *host) stop() { h.stopOnce.Do(func() { close(h.stopping) }) }

// keepHouse returns when the host should exit.
func (h *host) keepHouse() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
	defer func() { _ = os.Remove(h.socket) }()
	var lastCommit, shedAt uint64
	for ticks := time.Tick(housekeeping); ; {
		select {
		case <-signals:
			return
		case <-h.stopping:
			return
		case <-ticks:
		}
		paused := h.executions.Paused() != ""
		if !h.lease.inForce() || (paused || len(h.work()) == 0) && h.footing.projectDeleted() {
			return
		}
		if paused && h.footing.stateDeleted() {
			_ = h.project.MakePrivate() // so that results have somewhere to go, and the queue moves
		}
		if time.Since(time.Unix(0, h.lastLeft.Load())) > linger && h.clients.Load() == 0 && h.executions.Idle() && len(h.work()) == 0 &&
			h.clients.CompareAndSwap(0, -1<<40) {
			return
		}
		// Cleaners of /tmp remove what has not been touched for some days.
		if err := os.Chtimes(h.socket, time.Now(), time.Now()); errors.Is(err, fs.ErrNotExist) {
			if _, err = h.project.Socket(); err == nil {
				err = h.listen()
			}
			if err != nil {
				log.Print(err)
			}
		}
		// Memory is given back once, at the start of each rest.
		commit := h.ledger.Commits()
		if h.documents.Unload() || commit == lastCommit && commit != shedAt {
			proc.Shed()
			shedAt = commit
		}
		lastCommit = commit
	}
}

func (h *host) warn() string {
	if h.footing.stateDeleted() {
		return "this project's private folder was deleted, so the history will not outlast this host; save what you need and run omicos stop"
	}
	return h.warning
}
