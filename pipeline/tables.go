package pipeline

import (
	"fmt"
	"time"

	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/store"
)

// savedDefinition is a definition in a list. Its content is a blob, so that listing reads no code.
type savedDefinition struct {
	store.Header
	Summary DefinitionSummary `json:"summary"`
	Blob    string            `json:"blob"`
}

// record is a run, with what a later host needs to go on with it.
type record struct {
	Run
	Reuse bool `json:"reuse,omitzero"`
	Jobs  int  `json:"jobs,omitzero"`
	// Sheets and Variables are blobs: the samples, and hashes of the starter's environment variables.
	Sheets    string `json:"sheets"`
	Variables string `json:"variables"`
	// Interpreters has the blob of the pinned environment for each kind of kernel.
	Interpreters map[string]string `json:"interpreters,omitempty"`
	Kernels      config.Kernels    `json:"kernels"`
	Slurm        config.Slurm      `json:"slurm"`
	// Job is set from before a job is submitted until its results are taken in.
	Job *submission `json:"job,omitempty"`
}

func (r *record) options() Options { return Options{r.Source, r.Executor, r.Reuse, r.Jobs} }

type savedEvent struct {
	store.Header
	Event
}

// A run's histories are records named RUN/POSITION.
var (
	definitions = store.Table[*savedDefinition]{Kind: "pipeline definition"}
	runs        = store.Table[*record]{Kind: "pipeline run"}
	// unfinished lists the active runs, so that a new host need not read them all.
	unfinished  = store.Table[*store.Header]{Kind: "unfinished pipeline run", Quiet: true}
	attempts    = store.Table[*Attempt]{Kind: "pipeline attempt", Quiet: true}
	checkpoints = store.Table[*Checkpoint]{Kind: "pipeline checkpoint", Quiet: true}
	recoveries  = store.Table[*Recovery]{Kind: "pipeline recovery", Quiet: true}
	events      = store.Table[*savedEvent]{Kind: "pipeline event", Quiet: true}
	memos       = store.Table[*memo]{Kind: "pipeline result", Quiet: true}
	lefts       = store.Table[*leftFiles]{Kind: "pipeline files", Quiet: true}
)

func entryHeader(runID string, position int) store.Header {
	return store.Header{ID: fmt.Sprint(runID, "/", position)}
}

// entries reads a run's history from one position to another, both included.
func entries[T any, R interface {
	*T
	store.Record
}](tx store.Tx, table store.Table[R], runID string, from, to int) (found []T, err error) {
	for position := max(from, 1); position <= to; position++ {
		entry, err := table.Get(tx, entryHeader(runID, position).ID)
		if err != nil {
			return nil, err
		}
		found = append(found, *entry)
	}
	return found, nil
}

func getRun(tx store.Tx, id string) (*record, error) {
	if id != "" {
		id = runs.Expand(tx, id)
	}
	return runs.Get(tx, id)
}

func getDefinition(tx store.Tx, id string) (d Definition, err error) {
	saved, err := definitions.Get(tx, id)
	if err == nil {
		err = tx.GetBlob(saved.Blob, &d)
	}
	if hash, _ := d.hash(); err == nil && (hash != id || d.ExecutorVersion != executorVersion) {
		err = op.Errorf(op.Damaged, "the pipeline definition %s does not match its ID, or is of a newer omicos", id)
	}
	d.arrange()
	return d, err
}

func putDefinition(tx store.Tx, d Definition) error {
	if definitions.Has(tx, d.ID) {
		return nil
	}
	blob, err := tx.PutBlob(d)
	if err != nil {
		return err
	}
	return definitions.Put(tx, &savedDefinition{store.Header{ID: d.ID}, DefinitionSummary{d.ID, d.Title, d.Language, len(d.Steps), time.Now().UTC()}, blob})
}

// view reads one value from the ledger.
func view[T any](s *Service, read func(store.Tx) (T, error)) (value T, err error) {
	err = s.host.Ledger.View(func(tx store.Tx) (err error) {
		value, err = read(tx)
		return err
	})
	return value, err
}

func blob[T any](s *Service, hash string) (T, error) {
	return view(s, func(tx store.Tx) (value T, err error) {
		err = tx.GetBlob(hash, &value)
		return value, err
	})
}
