package document

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/store"
)

// revision is a notebook's entry in the ledger.
type revision struct {
	store.Header
	Path      string          `json:"path"`
	Title     string          `json:"title"`
	Language  kernel.Language `json:"language"`
	UpdatedAt time.Time       `json:"updatedAt"`
	Cause     string          `json:"cause"`
	By        string          `json:"by,omitempty"`
	// Cells is the blob that lists blobs of runs of cells' blobs, so a revision stores only what changed.
	Cells string `json:"cells"`
	// Share is the other kernel that the owner chose.
	Share string `json:"share,omitempty"`
}

// RunLink ties a cell to one execution.
type RunLink struct {
	OperationID string    `json:"operationId"`
	ExecutionID string    `json:"executionId"`
	SourceHash  string    `json:"sourceHash"`
	At          time.Time `json:"at"`
}

// maxRunLinks is how many links a cell keeps. Older executions stay in the history.
const maxRunLinks = 1000

// cellRuns is one cell's links, oldest first.
type cellRuns struct {
	store.Header
	Runs []RunLink `json:"runs"`
	// Filed is the last execution that the file has caught up with. Results after it are rebuilt from their receipts.
	Filed string `json:"filed,omitempty"`
	// Shown is the execution whose outputs the file holds, and Outputs is their hash.
	Shown   string `json:"shown,omitempty"`
	Outputs string `json:"outputs,omitempty"`
}

var (
	revisions = store.Table[*revision]{Kind: "notebook", KeepHistory: true}
	runLinks  = store.Table[*cellRuns]{Kind: "cell runs", Quiet: true}
)

func loadRuns(tx store.Tx, documentID, cellID string) (*cellRuns, error) {
	id := documentID + ":" + cellID
	if !runLinks.Has(tx, id) {
		return &cellRuns{Header: store.Header{ID: id}}, nil
	}
	return runLinks.Get(tx, id)
}

func editable(n *notebook.Notebook) []Cell {
	cells := make([]Cell, len(n.Cells))
	for i, cell := range n.Cells {
		cells[i] = Cell{cell.ID, cell.Kind(), cell.Source(), cell.Tags()}
	}
	return cells
}

// Equal reports whether two cells have the same ID and content.
func (c Cell) Equal(other Cell) bool {
	return c.ID == other.ID && c.Kind == other.Kind && c.Source == other.Source && slices.Equal(c.Tags, other.Tags)
}

// putCells ends a run where a hash says so, not at a count, so that inserting a cell changes only one run.
func putCells(tx store.Tx, cells []Cell) (string, error) {
	var runs, run []string
	for i, cell := range cells {
		hash, err := tx.PutBlob(cell)
		if run = append(run, hash); err == nil && (hash[0] == '0' || i == len(cells)-1) {
			hash, err = tx.PutBlob(run)
			runs, run = append(runs, hash), nil
		}
		if err != nil {
			return "", err
		}
	}
	return tx.PutBlob(runs)
}

func getCells(tx store.Tx, list string) (cells []Cell, err error) {
	var runs []string
	err = tx.GetBlob(list, &runs)
	for _, run := range runs {
		var hashes []string
		err = cmp.Or(err, tx.GetBlob(run, &hashes))
		for _, hash := range hashes {
			var cell Cell
			err = cmp.Or(err, tx.GetBlob(hash, &cell))
			cells = append(cells, cell)
		}
	}
	if err != nil {
		return nil, err
	}
	return cells, nil
}

func (s *Service) revision(_ op.Call, in RevisionRef) (cells []Cell, err error) {
	err = s.ledger.View(func(tx store.Tx) error {
		past, err := revisions.GetRevision(tx, in.ID, in.Revision)
		if err == nil {
			cells, err = getCells(tx, past.Cells)
		}
		return err
	})
	return cells, err
}

func (s *Service) revisions(_ op.Call, in RevisionsInput) (found []RevisionInfo, err error) {
	err = s.ledger.View(func(tx store.Tx) error {
		later, err := revisions.Get(tx, in.ID)
		if err == nil && in.Before > 1 {
			later, err = revisions.GetRevision(tx, in.ID, in.Before-1)
		}
		for err == nil && in.Before != 1 && later.Revision > 0 && len(found) < store.PageSize {
			earlier := &revision{}
			if later.Revision > 1 {
				if earlier, err = revisions.GetRevision(tx, in.ID, later.Revision-1); err != nil {
					break
				}
			}
			if earlier.Cells != later.Cells {
				found = append(found, RevisionInfo{later.Revision, later.UpdatedAt, later.Cause, later.By})
			}
			later = earlier
		}
		return err
	})
	return found, err
}

func (s *Service) recent() (headings []Heading, err error) {
	var page store.Page[*revision]
	err = s.ledger.View(func(tx store.Tx) (err error) {
		page, err = revisions.Page(tx, store.Query[*revision]{Limit: -1})
		return err
	})
	for _, r := range page.Items {
		if _, err := os.Stat(filepath.Join(s.project.Root, r.Path)); err == nil {
			heading := r.heading()
			if generation, _ := s.executions.Namespace(r.Path); generation == "" {
				heading.Kept = false
			}
			headings = append(headings, heading)
		}
	}
	slices.SortStableFunc(headings, func(a, b Heading) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return headings, err
}

func (r *revision) heading() Heading {
	return Heading{ID: r.ID, Path: r.Path, Title: r.Title, Language: r.Language, Revision: r.Revision, UpdatedAt: r.UpdatedAt, Kept: r.Cause == keptCause}
}
