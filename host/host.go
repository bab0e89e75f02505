// Package host is the one background process of a project. It alone opens the
// ledger, and it owns the kernels, so that work outlives any terminal.
package host

import (
	"errors"
	"log"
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
	"omicos/notebook/document"
	"omicos/store"
)

const (
	// linger spares a series of commands from starting a host each.
	linger       = 3 * time.Second
	housekeeping = time.Second
)

type host struct {
	lease      *lease
	footing    footing
	ledger     *store.Store
	executions *execution.Service
	// warning is passed on to clients.
	warning atomic.Pointer[string]

	// These change only while the door is closed.
	project   project.Project
	door      *door
	documents *document.Service
	registry  op.Registry
	workers   []feature.Worker

	// mending guards the lease while clients are served.
	mending sync.Mutex

	// These are the housekeeping's own.
	socket string
	// attachedAt is when the ledger was last seen in its place.
	attachedAt time.Time
	// unsettled is true while code runs that began before the project was moved.
	unsettled bool

	clients  atomic.Int64
	lastLeft atomic.Int64
	stopOnce sync.Once
	stopping chan struct{}
}

// Serve runs a project's host until it is stopped or has no client, kernel or
// work. It calls ready once clients can connect. warning is passed on to them.
func Serve(p project.Project, warning string, ready func()) (err error) {
	h := &host{project: p, stopping: make(chan struct{}), attachedAt: time.Now()}
	h.warning.Store(&warning)
	if err := p.MakePrivate(); err != nil {
		return err
	}
	unrecorded := writeRecord() // it matters only to clients on other nodes
	defer dropRecord(proc.Self())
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
	h.footing.folder, _ = os.Open(p.Root)
	if h.executions, err = execution.Open(p, h.ledger); err != nil {
		return err
	}
	if err := h.openDoor(); err != nil {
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

	_ = os.Remove(h.socket)
	_ = h.door.listener.Close()
	for _, worker := range h.workers {
		worker.Close()
	}
	// After a takeover, running code may finish. Its record goes into the ledger that was left behind.
	for !h.leaseHolds() && h.executions.Active() > 0 && h.executions.Paused() == "" {
		time.Sleep(housekeeping)
	}
	h.executions.Close()
	if h.documents.Close(); h.unsettled {
		h.openDocuments()
	}
	return nil
}

func (h *host) stop() { h.stopOnce.Do(func() { close(h.stopping) }) }

// keepHouse returns when the host should exit.
func (h *host) keepHouse() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
	var lastCommit, shedAt uint64
	for ticks := time.Tick(housekeeping); ; {
		select {
		case <-signals:
			return
		case <-h.stopping:
			return
		case <-ticks:
		}
		if !h.inPlace() {
			return
		}
		if time.Since(time.Unix(0, h.lastLeft.Load())) > linger && h.clients.Load() == 0 && h.executions.Idle() && len(h.work()) == 0 &&
			h.clients.CompareAndSwap(0, -1<<40) {
			return
		}
		h.keepSocket()
		// Memory is given back once, at the start of each rest.
		commit := h.ledger.Commits()
		if h.documents.Unload() || commit == lastCommit && commit != shedAt {
			proc.Shed()
			shedAt = commit
		}
		lastCommit = commit
	}
}
