package host

import (
	"context"
	"errors"
	"os"
	"time"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/space"
	"omicos/store"
)

// ErrSound means that a salvage found nothing to do.
var ErrSound = errors.New("the ledger is not damaged, so nothing was changed")

// Salvage saves what it can of a damaged ledger into a new one. A host with nothing to lose is stopped first.
func Salvage(p project.Project, caller op.Caller) (saved store.Salvaged, err error) {
	if client, err := Attach(p, caller); err == nil {
		defer client.Close()
		if report, err := OpCheck.Call(context.Background(), client, op.None{}); err == nil && !report.Damaged {
			return saved, ErrSound
		} else if err := Stop(client, StopInput{IfUnused: true}); err != nil {
			return saved, errors.New("the host has a kernel, work or another client; save what you need from them, run omicos stop, and salvage then")
		}
	} else if !errors.Is(err, ErrNotRunning) {
		return saved, err
	}
	if _, err := os.Stat(p.Private(store.LedgerFile)); os.IsNotExist(err) {
		return saved, ErrSound
	}
	held, err := acquire(p, nil)
	if err != nil {
		return saved, err
	}
	defer held.release()
	if store.Sound(p.Private()) {
		return saved, ErrSound
	}
	return store.Salvage(p.Private(), execution.Mend)
}

// Prune removes what no record cites. It works beside a host's work, and on a disk that is too full for a host to start.
func Prune(p project.Project, caller op.Caller, in space.Request) (space.Freed, error) {
	freed := space.PruneUser(in, caller.Kernels.Checkpoints)
	if _, err := os.Stat(p.Private(store.LedgerFile)); os.IsNotExist(err) {
		return freed, nil
	}
	client, err := Attach(p, caller)
	if errors.Is(err, ErrNotRunning) && !in.DryRun {
		first, err := space.Prune(p, func(read func(store.Tx) error) error { return store.Peek(p.Private(), read) }, in, time.Now())
		if err != nil {
			return freed, err
		}
		freed = freed.Plus(first)
	}
	if errors.Is(err, ErrNotRunning) {
		client, err = Connect(p, caller)
	}
	if err != nil {
		return freed, err
	}
	defer client.Close()
	rest, err := space.OpPrune.Call(context.Background(), client, in)
	return freed.Plus(rest), err
}

func (h *host) prune(_ op.Call, in space.Request) (space.Freed, error) {
	// Work that is held up, as by a full disk, may have stored a file long ago and not yet cited it.
	settled := time.Now()
	if len(h.work()) > 0 {
		settled = h.lease.StartedAt
	}
	freed, err := space.Prune(h.project, h.ledger.View, in, settled)
	if err == nil && !in.DryRun && !in.Before.IsZero() {
		err = h.executions.Expire(in.Before)
	}
	if slack := h.ledger.Slack(); err == nil && slack > 0 {
		if !in.DryRun {
			before := space.Bytes(h.ledger.Path(store.LedgerFile))
			if err := h.ledger.Rewrite(); err != nil {
				freed.Note = "the ledger keeps its dead pages: " + err.Error()
				return freed, nil
			}
			slack = before - space.Bytes(h.ledger.Path(store.LedgerFile))
		}
		freed.Parts = append(freed.Parts, space.Part{Name: space.Ledger, Bytes: max(0, slack)})
	}
	return freed, err
}
