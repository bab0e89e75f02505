package document

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"omicos/execution"
	"omicos/internal/atomicfile"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/store"
)

// filing is a result on its way into the file.
type filing struct {
	cellID  string
	run     *run
	changes uint64
	outputs []kernel.Output
	receipt *execution.Receipt
}

// withResults returns the content with the results that the file lacks. A
// script never gets them: they stay unfiled, and are rebuilt from their receipts.
func (d *document) withResults() (*notebook.Notebook, []filing) {
	d.mu.Lock()
	defer d.mu.Unlock()
	content := d.content.Clone()
	var filings []filing
	for i := range content.Cells {
		cell := &content.Cells[i]
		if result := d.states[cell.ID].result; result != nil && !result.filed && cell.Kind() == notebook.Code {
			outputs := result.outputs.Outputs()
			cell.SetResult(result.receipt.Count, outputs)
			markStale(cell, result.sourceHash)
			filings = append(filings, filing{cell.ID, result, result.changes, outputs, result.receipt})
			if env := result.receipt.Environment; env != nil {
				content.RecordInterpreter(env.Language, env.Version)
			}
		}
	}
	if !content.SavesOutputs() {
		return content, nil
	}
	return content, filings
}

// write replaces the file, and records a revision if describe is set. It needs editing.
func (d *document) write(content *notebook.Notebook, filings []filing, describe func(*revision)) error {
	stamp, err := content.Save(d.file, d.stamp)
	if errors.Is(err, atomicfile.ErrChanged) {
		return op.Errorf(op.Conflict, "another program has just changed %s; nothing was written", d.path)
	} else if err != nil {
		return err
	}
	if describe != nil {
		err = d.adopt(d.asReadBack(content), stamp, describe)
	} else {
		d.stamp = stamp
		d.install(content, d.cells, d.record, nil)
	}
	filings = slices.DeleteFunc(filings, func(f filing) bool { return f.receipt.State.Active() })
	if err != nil || len(filings) == 0 {
		return err
	}
	err = d.service.ledger.Update(func(tx store.Tx) error {
		for _, f := range filings {
			err := d.changeRuns(tx, f.cellID, func(runs *cellRuns) {
				runs.Filed, runs.Shown, runs.Outputs = f.receipt.ID, f.receipt.ID, hashOutputs(f.outputs)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, f := range filings {
		f.run.filed = err == nil && f.run.changes == f.changes
	}
	return err
}

// asReadBack is content as its file now gives it. In a text format, some cells and tags follow from
// the text of others, such as the front matter's params and a chunk's options.
func (d *document) asReadBack(content *notebook.Notebook) *notebook.Notebook {
	if !notebook.IsText(d.file) {
		return content
	}
	read, err := notebook.Read(d.file)
	if err != nil {
		return content // another program has changed it already, which the next load reports
	}
	keepIDs(read, editable(content))
	typed := map[string]notebook.Cell{}
	for _, cell := range content.Cells {
		typed[cell.ID] = cell
	}
	for i, cell := range read.Cells {
		was, known := typed[cell.ID]
		switch source := strings.TrimSpace(was.Source()); {
		case !known || source != strings.TrimSpace(cell.Source()):
		case was.Kind() != notebook.Code && (source == "" || was.Metadata().Decode("chunk", new(any))):
			// The file has lost the options of a chunk that may yet become code again, and marks an empty cell.
			read.Cells[i] = was
		default: // it drops blank lines at a cell's ends, where someone may be about to type
			read.Cells[i].SetSource(was.Source())
		}
	}
	return read
}

func (d *document) changeRuns(tx store.Tx, cellID string, change func(*cellRuns)) error {
	runs, err := loadRuns(tx, d.id, cellID)
	if err != nil {
		return err
	}
	change(runs)
	return runLinks.Put(tx, runs)
}

// retryAfter is the pause before writing again to a file that could not be written.
const retryAfter = 5 * time.Second

// fileResults brings the file up to date with the results, in the background.
func (d *document) fileResults() {
	d.editing.Lock()
	defer d.editing.Unlock()
	if !d.isLoaded() {
		return
	}
	err := d.load()
	switch content, filings := d.withResults(); {
	case err != nil || len(filings) == 0:
	case atomicfile.StampOf(d.file) == noFile:
		// It is not made again behind the user's back.
		err = errors.New(d.path + " has been moved or deleted, and saving makes it again")
	default:
		err = d.write(content, filings, nil)
	}
	if err != nil {
		d.setProblem(errors.New(err.Error() + "; the results are kept in the history"))
		time.AfterFunc(retryAfter, d.autosaver.Touch)
	}
}

func checkCells(cells []Cell) error {
	seen := map[string]bool{}
	for _, cell := range cells {
		switch {
		case !notebook.ValidID(cell.ID):
			return op.Errorf(op.Invalid, "the cell ID %q must be 1 to 64 letters, digits, - or _", cell.ID)
		case seen[cell.ID]:
			return op.Errorf(op.Invalid, "two cells have the ID %q", cell.ID)
		case cell.Kind == notebook.Code && utf8.RuneCountInString(cell.Source) > execution.MaxCode:
			return op.Errorf(op.Invalid, "the cell %q has over %d characters", cell.ID, execution.MaxCode)
		}
		seen[cell.ID] = true
	}
	return nil
}

// applyEdits gives content these cells. One whose ID is in content or removed keeps all else that it had.
func applyEdits(content *notebook.Notebook, edits []Cell, removed map[string]notebook.Cell) error {
	if err := checkCells(edits); err != nil {
		return err
	}
	for _, cell := range content.Cells {
		removed[cell.ID] = cell
	}
	content.Cells = nil
	for _, edit := range edits {
		cell, known := removed[edit.ID]
		if edit.Kind != cell.Kind() && !slices.Contains([]notebook.Kind{notebook.Code, notebook.Markdown, notebook.Raw}, edit.Kind) || edit.Kind == "" {
			return op.Errorf(op.Invalid, "the kind of the cell %q must be code, markdown or raw", edit.ID)
		}
		if !known {
			cell = notebook.NewCell(edit.ID, edit.Kind, edit.Source)
		}
		if cell.Kind() != edit.Kind || cell.Source() != edit.Source {
			ranSource := storedResultOf(cell).ranSource
			cell.SetKind(edit.Kind)
			cell.SetSource(edit.Source)
			markStale(&cell, ranSource)
		}
		cell.SetTags(edit.Tags)
		content.Cells = append(content.Cells, cell)
		delete(removed, edit.ID)
	}
	return nil
}

func (d *document) checkRevision(seen int) error {
	if seen != d.record.Revision {
		return store.StaleRevision("notebook", seen, d.record.Revision)
	}
	return nil
}

func (s *Service) save(call op.Call, in SaveInput, title string) (Saved, error) {
	return edit(s, in.ID, func(d *document) (Saved, error) {
		if err := d.checkRevision(in.Revision); err != nil {
			return Saved{}, err
		}
		content, filings := d.withResults()
		if err := applyEdits(content, in.Cells, d.removed); err != nil {
			return Saved{}, err
		}
		err := d.write(content, filings, func(next *revision) {
			next.Cause, next.By, next.Title = "saved", call.Session, cmp.Or(title, next.Title)
		})
		saved := Saved{Heading: d.view(call.Caller, 0).Heading}
		if !slices.EqualFunc(d.cells, in.Cells, Cell.Equal) {
			saved.Cells = d.cells
		}
		return saved, err
	})
}

// copyTo works even when the notebook's own file has become unreadable.
func (s *Service) copyTo(call op.Call, in CopyInput) (Heading, error) {
	d, err := s.find(in.ID)
	if err != nil {
		return Heading{}, err
	}
	path, err := s.relative(in.Path)
	if err != nil {
		return Heading{}, err
	}
	content, _ := d.withResults()
	if err := applyEdits(content, in.Cells, map[string]notebook.Cell{}); err != nil {
		return Heading{}, err
	}
	return s.create(call, path, "", content)
}

func (s *Service) clearOutputs(_ op.Call, in CellsInput) (op.None, error) {
	return edit(s, in.ID, func(d *document) (op.None, error) {
		content, filings := d.withResults()
		var cleared []string
		d.mu.Lock()
		for i := range content.Cells {
			cell := &content.Cells[i]
			if slices.Contains(in.Cells, cell.ID) && cell.Kind() == notebook.Code && len(d.states[cell.ID].active) == 0 {
				cell.SetResult(0, nil)
				markStale(cell, "")
				cleared = append(cleared, cell.ID)
			}
		}
		d.mu.Unlock()
		if err := d.write(content, filings, nil); err != nil {
			return op.None{}, err
		}
		if err := d.forgetResults(cleared); err != nil {
			return op.None{}, err
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, id := range cleared {
			state := d.states[id]
			state.result, state.shown, state.last, state.outputVersion = nil, nil, nil, d.next()
		}
		d.stirred.Bump()
		return op.None{}, nil
	})
}

// forgetResults keeps the cells' results from being rebuilt when the notebook is next read.
func (d *document) forgetResults(cellIDs []string) error {
	return d.service.ledger.Update(func(tx store.Tx) error {
		for _, id := range cellIDs {
			err := d.changeRuns(tx, id, func(runs *cellRuns) {
				if count := len(runs.Runs); count > 0 {
					runs.Filed, runs.Shown = runs.Runs[count-1].ExecutionID, ""
				}
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) useKernel(call op.Call, in KernelInput) (Heading, error) {
	return edit(s, in.ID, func(d *document) (Heading, error) {
		content, filings := d.withResults()
		if spec := in.Kernelspec; spec != nil {
			content.Metadata = content.Metadata.With("kernelspec",
				map[string]string{"display_name": spec.DisplayName, "language": spec.Language, "name": spec.Name})
		}
		describe := func(next *revision) { next.Cause, next.By, next.Share = "saved", call.Session, in.Share }
		var err error
		if in.Kernelspec != nil {
			err = d.write(content, filings, describe)
		} else {
			err = d.adopt(d.content, d.stamp, describe)
		}
		return d.view(call.Caller, 0).Heading, err
	})
}
