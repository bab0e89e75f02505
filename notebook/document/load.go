package document

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/execution"
	"omicos/internal/atomicfile"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/store"
)

// load reads the file if it is not as last seen. A file that has gone is kept
// in memory, and the next save writes it again. It needs editing.
func (d *document) load() error {
	stamp := atomicfile.StampOf(d.file)
	switch {
	case d.isLoaded() && (stamp == d.stamp || stamp == noFile):
		if d.readError != nil {
			d.readError = nil
			d.setProblem(nil)
		}
		return nil
	case d.readError != nil && stamp == d.unreadable && stamp != noFile:
		return d.readError
	}
	content, err := notebook.Read(d.file)
	if err != nil {
		d.unreadable, d.readError = stamp, op.Errorf(op.Invalid, "%s", strings.Replace(err.Error(), d.file, d.path, 1))
		d.setProblem(d.readError)
		return d.readError
	}
	d.readError = nil
	return d.adopt(content, stamp, nil)
}

// adopt makes content, which is in the file, the notebook's. A change to its
// cells makes a revision; so does describe, which may amend that revision.
func (d *document) adopt(content *notebook.Notebook, stamp atomicfile.Stamp, describe func(*revision)) error {
	known, before, err := d.lastRevision()
	if err != nil {
		return err
	}
	if !content.SavesIDs() && describe == nil {
		keepIDs(content, before)
	}
	cells := editable(content)
	language := kernel.Language(strings.ToLower(cmp.Or(content.LanguageName(), "python")))
	if describe != nil || known.Revision == 0 || language != known.Language || !slices.EqualFunc(cells, before, Cell.Equal) {
		next := *known
		next.Language, next.UpdatedAt, next.By, next.Cause = language, time.Now().UTC(), "", "changed on disk"
		if known.Revision == 0 {
			next.Cause = "opened"
		}
		if describe != nil {
			describe(&next)
		}
		err := d.service.ledger.Update(func(tx store.Tx) (err error) {
			if next.Cells, err = putCells(tx, cells); err != nil {
				return err
			}
			return revisions.Put(tx, &next)
		})
		if err != nil {
			return err
		}
		known = &next
	}
	var linked map[string]*cellState
	if describe == nil {
		if linked, err = d.readLinks(content); err != nil {
			return err
		}
	}
	d.stamp = stamp
	d.install(content, cells, known, linked)
	return nil
}

func (d *document) lastRevision() (known *revision, cells []Cell, err error) {
	if d.record != nil {
		return d.record, d.cells, nil
	}
	title := strings.TrimSuffix(filepath.Base(d.path), filepath.Ext(d.path))
	known = &revision{Header: store.Header{ID: d.id}, Path: d.path, Title: title}
	err = d.service.ledger.View(func(tx store.Tx) (err error) {
		if !revisions.Has(tx, d.id) {
			return nil
		}
		if known, err = revisions.Get(tx, d.id); err == nil {
			cells, _ = getCells(tx, known.Cells) // if they were lost, the file is still the truth
		}
		return err
	})
	return known, cells, err
}

// readLinks finds the receipt behind each cell's outputs, and rebuilds results that never reached the file.
func (d *document) readLinks(content *notebook.Notebook) (map[string]*cellState, error) {
	links := map[int]*cellRuns{}
	err := d.service.ledger.View(func(tx store.Tx) error {
		for i, cell := range content.Cells {
			runs, err := loadRuns(tx, d.id, cell.ID)
			if err != nil {
				return err
			}
			if len(runs.Runs) > 0 && cell.Kind() == notebook.Code {
				links[i] = runs
			}
		}
		return nil
	})
	states := map[string]*cellState{}
	for i, runs := range links {
		cell, state := content.Cells[i], &cellState{}
		states[cell.ID] = state
		shown, err := d.service.executions.Brief(runs.Shown)
		if err == nil && shown.Count == cell.Count() && runs.Outputs == hashOutputs(cell.Outputs()) {
			state.shown, state.last = summary(shown), summary(shown)
		}
		if !d.isLoaded() {
			d.recoverResult(state, runs)
		}
	}
	return states, err
}

func (d *document) recoverResult(state *cellState, runs *cellRuns) {
	for _, link := range slices.Backward(runs.Runs) {
		if link.ExecutionID == runs.Filed {
			return
		}
		receipt, err := d.service.executions.Brief(link.ExecutionID)
		if err != nil || receipt.StartedAt.IsZero() {
			continue
		}
		outputs, err := d.service.executions.Outputs(link.ExecutionID)
		if err != nil {
			return
		}
		if receipt.State == execution.Interrupted && !slices.ContainsFunc(outputs, isError) {
			outputs = append(outputs, kernel.ErrorOutput("Interrupted", receipt.Error))
		}
		state.result = &run{document: d, sourceHash: link.SourceHash, receipt: summary(receipt)}
		state.result.outputs.Limit = math.MaxInt // they have been cut once already
		for _, output := range outputs {
			state.result.outputs.Add(output)
		}
		state.shown, state.last = state.result.receipt, state.result.receipt
		return
	}
}

func isError(output kernel.Output) bool { return output.Type == kernel.Error }

// summary drops a receipt's bulk.
func summary(receipt execution.Receipt) *execution.Receipt {
	receipt.Text = execution.Text{}
	receipt.Code = ""
	return &receipt
}

// install shows new content. linked is set when it came from another program, whose outputs may differ from ours.
func (d *document) install(content *notebook.Notebook, cells []Cell, record *revision, linked map[string]*cellState) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.content == nil || !slices.EqualFunc(cells, d.cells, Cell.Equal) {
		d.cellsVersion = d.next()
	}
	d.content, d.cells, d.record, d.problem = content, cells, record, ""
	for _, cell := range content.Cells {
		state := d.states[cell.ID]
		if state == nil {
			state = &cellState{outputVersion: d.next()}
			d.states[cell.ID] = state
		}
		if linked != nil && (state.result == nil || state.result.filed) {
			found := cmp.Or(linked[cell.ID], &cellState{})
			state.result, state.shown, state.last, state.outputVersion = found.result, found.shown, found.last, d.next()
		}
		if cell.Kind() != notebook.Code {
			state.result, state.shown, state.last = nil, nil, nil
		}
		state.sourceHash, state.stored = SourceHash(cell.Source()), storedResultOf(cell)
	}
	if d.hasUnfiled() {
		d.autosaver.Touch()
	}
	d.stirred.Bump()
}
