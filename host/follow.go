package host

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"slices"
	"time"

	"omicos/internal/project"
	"omicos/store"
)

// follow goes on where the project has been moved to. Kernels and their code go on too; the features'
// work holds the old paths, and ends as it would at a stop.
func (h *host) follow(root string) error {
	moved := h.project
	if moved.Root = root; moved.StateDir != "" {
		if err := os.Rename(h.project.Private(), moved.Private()); err != nil {
			return err
		}
	}
	h.ledger.Moved(moved.Private())
	h.executions.Moved(moved)
	h.closeDoor()
	_ = os.Remove(h.socket)
	h.project.Forget()
	h.project = moved
	log.Printf("the project was moved to %s", root)
	if err := errors.Join(h.lease.moved(moved), moved.Register()); err != nil {
		log.Print(err)
	}
	return h.openDoor()
}

// isBeingFollowed reports whether a host that keeps its state elsewhere has yet to notice a move to p.
func isBeingFollowed(p project.Project) bool {
	if _, err := os.Stat(p.Private(store.LedgerFile)); err == nil {
		return false
	}
	return slices.ContainsFunc(project.Registered(), func(known project.Registration) bool {
		if known.StateDir == "" || known.Root == p.Root {
			return false
		}
		lease, held := holder(project.Project{Root: known.Root, StateDir: known.StateDir})
		return held != nil && lease.Local() && lease.Inode == inodeOf(p.Root)
	})
}

// restoreAfter is how long a deleted ledger that nobody asks for stays so. The whole project may be on its way out.
const restoreAfter = time.Minute

// restore writes the ledger again if it was deleted, as by git clean. The host still has it open.
func (h *host) restore() {
	h.mending.Lock()
	defer h.mending.Unlock()
	// In this order, a takeover is not mistaken for a deletion.
	if !h.ledger.Detached() || !h.lease.inForce() {
		return
	}
	err := h.project.MakePrivate()
	if err == nil {
		err = h.lease.renew()
	}
	kept := ""
	if err == nil {
		if kept, err = store.Keep(h.project.Private(), "replaced"); errors.Is(err, fs.ErrNotExist) {
			kept, err = "", nil
		}
	}
	if err == nil {
		if err = h.ledger.Rewrite(); err != nil && kept != "" && h.ledger.Detached() {
			_ = os.Remove(kept) // only a second name, and the next try makes another
		}
	}
	said := "this project's private folder was deleted; the host has written the history again, but earlier figures and long outputs are lost"
	if err != nil {
		said = fmt.Sprintf("this project's ledger was deleted and cannot be written again (%v), so the history will not outlast this host", err)
	}
	h.warning.Store(&said)
}

// inPlace reports whether the host is to go on, once it has dealt with what became of its folders.
func (h *host) inPlace() bool {
	if !h.footing.isAt(h.project.Root) {
		root := h.footing.movedTo()
		if root == "" {
			return !h.footing.deleted() || len(h.work()) > 0 && h.executions.Paused() == ""
		}
		if err := h.follow(root); err != nil {
			log.Print(err)
		}
		h.unsettled = h.executions.Active() > 0
	}
	if h.unsettled && len(h.work()) == 0 {
		// Cells that ran through the move told their results to the notebooks at the old place.
		h.unsettled = false
		h.closeDoor()
		if err := h.openDoor(); err != nil {
			log.Print(err)
		}
	}
	if !h.ledger.Detached() {
		h.attachedAt = time.Now()
	} else if h.executions.Paused() != "" || h.clients.Load() > 0 || time.Since(h.attachedAt) > restoreAfter {
		h.restore()
	}
	return h.leaseHolds()
}

func (h *host) leaseHolds() bool {
	h.mending.Lock()
	defer h.mending.Unlock()
	return h.lease.inForce()
}
