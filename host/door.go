package host

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"net"
	"os"
	"sync"
	"time"

	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/internal/rpc"
	"omicos/internal/version"
	"omicos/notebook/document"
)

// A door is the host's features and its clients' connections, for as long as the project stays in one place.
type door struct {
	listener *net.UnixListener
	open     context.Context
	shut     context.CancelFunc
	serving  sync.WaitGroup
}

// openDoor starts the features, and lets clients in.
func (h *host) openDoor() (err error) {
	h.openDocuments()
	h.assemble()
	for _, worker := range h.workers {
		// omicos check reports damage, and needs a host to do so.
		if err := worker.Start(); op.CodeOf(err) == op.Damaged {
			log.Print(err)
		} else if err != nil {
			return err
		}
	}
	h.door = &door{}
	h.door.open, h.door.shut = context.WithCancel(context.Background())
	h.lastLeft.Store(time.Now().UnixNano())
	return h.listen()
}

func (h *host) openDocuments() {
	earlier := h.documents
	if h.documents = document.New(h.project, h.ledger, h.executions); earlier != nil {
		h.documents.Inherit(earlier)
	}
}

// closeDoor sends the clients away, to connect again, and ends the features' work.
func (h *host) closeDoor() {
	_ = h.door.listener.Close()
	h.door.shut()
	for _, worker := range h.workers {
		worker.Close()
	}
	h.door.serving.Wait()
	h.documents.Close()
	h.workers = nil
}

func (h *host) listen() (err error) {
	if h.socket, err = h.project.Socket(); err != nil {
		return err
	}
	_ = os.Remove(h.socket)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: h.socket})
	if err != nil {
		return err
	}
	// By the time this host closes, the path may be its successor's.
	listener.SetUnlinkOnClose(false)
	_ = h.door.listener.Close()
	h.door.listener = listener
	h.door.serving.Go(func() { h.accept(listener) })
	return os.Chmod(h.socket, 0o600)
}

// keepSocket outwits cleaners of /tmp, which remove what has not been touched for some days.
func (h *host) keepSocket() {
	if err := os.Chtimes(h.socket, time.Now(), time.Now()); errors.Is(err, fs.ErrNotExist) && h.footing.isAt(h.project.Root) {
		if err := h.listen(); err != nil {
			log.Print(err)
		}
	}
}

func (h *host) accept(listener net.Listener) {
	for {
		// Clients that took every descriptor would wait for ever on work that needs one.
		for h.clients.Load() >= proc.FileLimit()/4 && h.door.open.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			log.Print(err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		// The client may have come for a new project of the same name. A count below zero marks a host
		// that has decided to exit. Either way the client starts another.
		if !h.footing.isAt(h.project.Root) || h.clients.Add(1) <= 0 {
			_ = conn.Close()
			continue
		}
		h.door.serving.Go(func() {
			defer context.AfterFunc(h.door.open, func() { _ = conn.Close() })()
			h.restore()
			rpc.Serve(conn, h.registry, rpc.Welcome{Release: version.Number, StateDir: h.project.StateDir, Warning: *h.warning.Load()}, h.greet)
			h.lastLeft.Store(time.Now().UnixNano())
			h.clients.Add(-1)
		})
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
