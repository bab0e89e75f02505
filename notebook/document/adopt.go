package document

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/kernel"
	"omicos/store"
)

// keptCause marks the revision at which a run left its kernel. It changes no cell, so it is never listed.
const keptCause = "kept"

// AdoptInput gives the host the kernel of a headless run, as that of the notebook which the run wrote.
type AdoptInput struct {
	Path string `json:"path"`
	// Socket is where the run waits to hand its kernel over.
	Socket     string `json:"socket"`
	Dir        string `json:"dir"`
	Generation string `json:"generation"`
	// Receipts are the IDs in the run's journal, by the position of their cell.
	Receipts map[int]string `json:"receipts"`
}

// The operations that bring variables into a notebook's kernel.
var (
	opAdopt = op.Def[AdoptInput, Heading]{Name: "notebook.adopt", Class: op.OwnerOnly}
	// OpRestoreVariables loads what execution.OpSaveVariables last saved for the notebook's kernel.
	OpRestoreVariables = op.Def[execution.ID, execution.SavedVariables]{Name: "notebook.restoreVariables", Class: op.HumanOnly}
)

func (s *Service) registerAdoption(r op.Registry) {
	opAdopt.Handle(r, s.adoptRun)
	OpRestoreVariables.Handle(r, func(call op.Call, in execution.ID) (execution.SavedVariables, error) {
		target, err := edit(s, in.ID, func(d *document) (execution.Target, error) { return d.target(call.Caller) })
		if err != nil {
			return execution.SavedVariables{}, err
		}
		return s.executions.RestoreVariables(call, target)
	})
}

// HandOver leaves a run's kernel with the host. privateFolder is one for sockets that only this user can enter.
func HandOver(ctx context.Context, client *rpc.Client, k kernel.Kernel, privateFolder string, in AdoptInput) error {
	if client.Node != "" {
		return errors.New("the project's host is on another node; run this on " + client.Node)
	}
	in.Socket = filepath.Join(privateFolder, in.Generation+".sock")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: in.Socket})
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(in.Socket) }()
	handed := make(chan error, 1)
	go func() {
		conn, err := listener.AcceptUnix()
		if err != nil {
			handed <- nil // the host refused, and says why
			return
		}
		handed <- errors.Join(k.HandOver(conn), conn.Close())
	}()
	_, err = opAdopt.Call(ctx, client, in)
	_ = listener.Close()
	return errors.Join(err, <-handed)
}

func (s *Service) adoptRun(call op.Call, in AdoptInput) (Heading, error) {
	s.executions.TakeInJournals()
	return edit(s, in.Path, func(d *document) (Heading, error) {
		// The run's kernel is the notebook's own, even where the project shares one.
		err := d.adopt(d.content, d.stamp, func(next *revision) { next.Cause, next.By, next.Share = keptCause, call.Session, d.path })
		if err != nil {
			return Heading{}, err
		}
		target, err := d.target(call.Caller)
		if err != nil {
			return Heading{}, err
		}
		count, err := d.linkReceipts(in.Receipts)
		if err != nil {
			return Heading{}, err
		}
		target.Dir = in.Dir
		if err := s.executions.Adopt(call, target, in.Socket, in.Generation, count); err != nil {
			return Heading{}, err
		}
		linked, err := d.readLinks(d.content)
		d.install(d.content, d.cells, d.record, linked)
		return d.view(call.Caller, 0).Heading, err
	})
}

// linkReceipts ties the file's outputs to the receipts of the run that wrote it, and returns the last count.
func (d *document) linkReceipts(receipts map[int]string) (count int, err error) {
	err = d.service.ledger.Update(func(tx store.Tx) error {
		for i, cell := range d.content.Cells {
			id := receipts[i]
			if count = max(count, cell.Count()); id == "" {
				continue
			}
			err := d.changeRuns(tx, cell.ID, func(runs *cellRuns) {
				runs.Runs = append(runs.Runs, RunLink{ExecutionID: id, SourceHash: SourceHash(cell.Source()), At: d.record.UpdatedAt})
				runs.Filed, runs.Shown, runs.Outputs = id, id, hashOutputs(cell.Outputs())
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return count, err
}
