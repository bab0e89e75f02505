package document

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/store"
)

const maxOperationID = 100

// run follows one execution of a cell. The document's mu guards it.
type run struct {
	document   *document
	cellID     string
	sourceHash string
	receipt    *execution.Receipt
	outputs    kernel.Collector
	prompt     *kernel.Output
	// filed is true once the file has the result as it is after that many changes.
	filed   bool
	changes uint64
}

// Changed implements execution.Observer.
func (r *run) Changed(receipt execution.Receipt) {
	d := r.document
	d.mu.Lock()
	defer d.mu.Unlock()
	state, known := d.states[r.cellID], r.receipt != nil
	r.receipt, r.prompt = summary(receipt), nil
	if !known {
		state.active = append(state.active, r)
	}
	if !receipt.StartedAt.IsZero() {
		r.outputs.Overflow = execution.OverflowNote(receipt.ID)
		state.result, state.shown = r, r.receipt
		r.touch(state)
	}
	if !receipt.State.Active() {
		state.active, state.last = slices.DeleteFunc(state.active, func(other *run) bool { return other == r }), r.receipt
	}
	d.stirred.Bump()
}

// touch notes a change to the result, which the file then lacks.
func (r *run) touch(state *cellState) {
	r.changes, r.filed, state.outputVersion = r.changes+1, false, r.document.next()
	if !r.receipt.State.Active() {
		r.document.autosaver.Touch()
	}
}

// Output implements execution.Observer.
func (r *run) Output(output kernel.Output) {
	d := r.document
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.stirred.Bump()
	if output.Type == kernel.InputRequest {
		r.prompt = &output
		return
	}
	r.outputs.Add(output)
	r.touch(d.states[r.cellID])
	if output.DisplayID == "" {
		return
	}
	for _, state := range d.states {
		if earlier := state.result; earlier != nil && earlier != r && earlier.outputs.Update(output) {
			earlier.touch(state)
		}
	}
}

// Answered implements execution.Observer.
func (r *run) Answered() {
	r.document.mu.Lock()
	defer r.document.mu.Unlock()
	r.prompt = nil
	r.document.stirred.Bump()
}

// kernelName is the kernel that runs the notebook for this caller.
func (d *document) kernelName(caller *op.Caller) string {
	if d.record.Share == "" && caller.Kernels.Share {
		return string(d.record.Language)
	}
	return cmp.Or(d.record.Share, d.path)
}

func (d *document) target(caller *op.Caller) (execution.Target, error) {
	language, err := d.content.Language()
	if err != nil {
		return execution.Target{}, op.Errorf(op.Invalid, "%s cannot run: %v", d.path, err)
	}
	name := d.kernelName(caller)
	// A shared kernel starts in the folder of the notebook that it is named after.
	dir := filepath.Dir(filepath.Join(d.service.project.Root, name))
	return execution.Target{Language: language, Kernel: name, Dir: dir, Kernelspec: d.content.KernelName(), Notebook: d.path}, nil
}

func (s *Service) run(call op.Call, in RunInput) (Started, error) {
	if err := store.CheckOperationID(in.OperationID, maxOperationID); err != nil {
		return Started{}, err
	}
	return edit(s, in.ID, func(d *document) (Started, error) {
		operation := store.Operation{Scope: "notebook run", ID: in.OperationID, Request: []any{d.id, in.Revision, in.Cells, call.Session}}
		if started, err := d.startedBefore(operation); err != nil || started.Revision > 0 {
			return started, err
		}
		if err := d.checkRevision(in.Revision); err != nil {
			return Started{}, err
		}
		target, err := d.target(call.Caller)
		if err != nil {
			return Started{}, err
		}
		submissions, err := d.submissions(in)
		if err != nil {
			return Started{}, err
		}
		var started Started
		next := *d.record
		next.UpdatedAt, next.Cause, next.By = time.Now().UTC(), "run", call.Session
		_, err = s.executions.Submit(call.Caller, target, submissions, func(tx store.Tx, receipts []execution.Receipt) (err error) {
			started, err = d.link(tx, operation, &next, in.Cells, receipts)
			return err
		})
		if err != nil {
			return Started{}, err
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.record = &next
		d.stirred.Bump()
		return started, nil
	})
}

// console starts the notebook's kernel if need be, as running a cell would.
func (s *Service) console(call op.Call, in ConsoleInput) (execution.Receipt, error) {
	d, err := s.find(in.ID)
	if err != nil {
		return execution.Receipt{}, err
	}
	d.mu.Lock()
	target, err := d.target(call.Caller)
	d.mu.Unlock()
	if err != nil {
		return execution.Receipt{}, err
	}
	submission := execution.Submission{Code: in.Code, OperationID: in.OperationID, SessionID: call.Session, Answerable: true}
	accepted, err := s.executions.Submit(call.Caller, target, []execution.Submission{submission}, nil)
	if err != nil {
		return execution.Receipt{}, err
	}
	return accepted[0], nil
}

// startedBefore returns what an exact retry started the first time.
func (d *document) startedBefore(operation store.Operation) (started Started, err error) {
	err = d.service.ledger.View(func(tx store.Tx) error {
		hash, err := tx.Done(operation)
		if err != nil || hash == "" {
			return err
		}
		return tx.GetBlob(hash, &started)
	})
	return started, err
}

func (d *document) submissions(in RunInput) ([]execution.Submission, error) {
	if len(in.Cells) == 0 {
		return nil, op.Errorf(op.Invalid, "there is no cell to run")
	}
	cells := map[string]notebook.Cell{}
	for _, cell := range d.content.Cells {
		cells[cell.ID] = cell
	}
	var submissions []execution.Submission
	for i, id := range in.Cells {
		cell, found := cells[id]
		if !found {
			return nil, op.Errorf(op.NotFound, "%s has no saved cell %q", d.path, id)
		}
		if !cell.Runnable() {
			return nil, op.Errorf(op.Invalid, "the cell %q is empty or is not code", id)
		}
		operationID := in.OperationID
		if i > 0 {
			operationID = fmt.Sprintf("%s/%d", operationID, i+1)
		}
		submissions = append(submissions, execution.Submission{
			Code: cell.Source(), OperationID: operationID, SessionID: d.session(id), Answerable: in.Answerable,
			Group: d.id, MayFail: cell.HasTag("raises-exception"),
			Observer: &run{document: d, cellID: id, sourceHash: SourceHash(cell.Source())},
		})
	}
	return submissions, nil
}

// link ties new receipts to their cells, in the transaction that makes them.
func (d *document) link(tx store.Tx, operation store.Operation, next *revision, cells []string, receipts []execution.Receipt) (Started, error) {
	if err := revisions.Put(tx, next); err != nil {
		return Started{}, err
	}
	started := Started{Revision: next.Revision}
	for i, receipt := range receipts {
		started.Executions = append(started.Executions, receipt.ID)
		err := d.changeRuns(tx, cells[i], func(runs *cellRuns) {
			runs.Runs = append(runs.Runs, RunLink{receipt.OperationID, receipt.ID, SourceHash(receipt.Code), receipt.CreatedAt})
			runs.Runs = runs.Runs[max(0, len(runs.Runs)-maxRunLinks):]
		})
		if err != nil {
			return started, err
		}
	}
	hash, err := tx.PutBlob(started)
	if err != nil {
		return started, err
	}
	return started, tx.MarkDone(operation, hash)
}
