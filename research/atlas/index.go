package atlas

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/store"
)

const (
	indexTarget = "sqlite"
	folder      = "atlas"
	// indexFile has its format in its name.
	indexFile = "index-1.sqlite"
	// Trigrams find any part of a word, and so Chinese too.
	indexSchema = `CREATE VIRTUAL TABLE IF NOT EXISTS artifacts USING
		fts5(content, task UNINDEXED, revision UNINDEXED, artifact UNINDEXED, path UNINDEXED, tokenize = 'trigram');
		CREATE TABLE IF NOT EXISTS deliveries (id TEXT PRIMARY KEY)`
)

// ingested is the canonical copy of a revision's artifacts.
type ingested struct {
	SchemaVersion string   `json:"schema_version"`
	Origin        string   `json:"origin"`
	ProjectID     string   `json:"project_id"`
	TaskID        string   `json:"task_id"`
	Revision      int      `json:"revision"`
	DeliveryID    string   `json:"delivery_id"`
	Artifacts     []Stored `json:"artifacts"`
}

func (s *Service) toIngest(ref TaskRef) (Task, error) {
	return within(s.host.Ledger.View, func(tx store.Tx) (Task, error) {
		task, _, err := revisionOf(tx, ref)
		return task, cmp.Or(err, need(task.Revision > 0, "PUBLISHED_REVISION_REQUIRED", "revision 0 has no package"),
			need(len(task.Artifacts) > 0, "NO_ARTIFACTS_TO_INGEST", "revision %d has no artifacts", task.Revision))
	})
}

func (t Task) outcome(status string) Outcome {
	return Outcome{Status: status, DeliveryID: t.DeliveryID, Revision: t.Revision, IndexStatus: t.IndexStatus}
}

func (s *Service) note(task *Task, status string) error {
	task.IndexStatus = status
	return s.host.Ledger.Update(func(tx store.Tx) error {
		stored, err := get(tx, deliveries, task.DeliveryID)
		if err != nil {
			return err
		}
		stored.Value.IndexStatus, stored.Value.IndexEvents = status, append(stored.Value.IndexEvents, IndexEvent{indexTarget, status, time.Now().UTC()})
		return deliveries.Put(tx, stored)
	})
}

func (s *Service) writeCopy(task Task) (path string, err error) {
	path = s.host.Ledger.Path(folder, fmt.Sprintf("%s.%d.json", task.TaskID, task.Revision))
	canonical, _ := jsonx.Canonical(ingested{SchemaVersion, generated, task.ProjectID, task.TaskID, task.Revision, task.DeliveryID, task.Artifacts})
	if err := s.host.Ledger.MakeFolder(folder); err != nil {
		return "", err
	}
	return path, atomicfile.WriteBytes(path, canonical, 0o600)
}

func (s *Service) prepare(_ op.Call, in Ingestion) (Outcome, error) {
	s.indexing.Lock()
	defer s.indexing.Unlock()
	task, err := s.toIngest(in.TaskRef)
	if err != nil || in.DryRun {
		outcome := task.outcome(dryRun)
		outcome.FilesValidated = new(len(task.Artifacts))
		return outcome, err
	}
	path, err := s.writeCopy(task)
	if err == nil && task.IndexStatus == notRequested {
		err = s.note(&task, pending)
	}
	outcome := task.outcome("prepared")
	outcome.Path = path
	return outcome, err
}

func (s *Service) openIndex(ctx context.Context) (*sql.DB, error) {
	path := s.host.Ledger.Path(folder, indexFile)
	file, err := os.OpenFile(path, os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_ = file.Close()
	db, err := openSQLite(path, "mode=rw")
	if err != nil {
		return nil, err
	}
	if _, err := db.ExecContext(ctx, indexSchema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (s *Service) index(call op.Call, in TaskRef) (Outcome, error) {
	s.indexing.Lock()
	defer s.indexing.Unlock()
	task, err := s.toIngest(in)
	if err != nil || task.IndexStatus == succeeded {
		return task.outcome(existing), err
	} else if task.IndexStatus == processing || task.IndexStatus == unknown {
		return Outcome{}, fault("INDEX_REQUIRES_STATUS_RECONCILIATION", "it is not known how the last indexing ended; omicos atlas reconcile finds out")
	}
	if err := s.note(&task, processing); err != nil {
		return Outcome{}, err
	}
	status, err := s.insert(call, task)
	if err != nil {
		err = fault("INDEX_FAILED", "%v", err)
	}
	err = cmp.Or(err, s.note(&task, status))
	return task.outcome(completed), err
}

// insert adds a revision in one transaction. Only a failed commit leaves the outcome unknown.
func (s *Service) insert(ctx context.Context, task Task) (status string, err error) {
	if _, err := s.writeCopy(task); err != nil {
		return notExecuted, err
	}
	db, err := s.openIndex(ctx)
	if err != nil {
		return notExecuted, err
	}
	defer func() { _ = db.Close() }()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return notExecuted, err
	}
	defer func() { _ = tx.Rollback() }()
	_, err = tx.ExecContext(ctx, "INSERT INTO deliveries VALUES (?)", task.DeliveryID)
	for _, a := range task.Artifacts {
		if err == nil {
			_, err = tx.ExecContext(ctx, "INSERT INTO artifacts VALUES (?, ?, ?, ?, ?)", a.Content, task.TaskID, task.Revision, a.ArtifactID, a.Path)
		}
	}
	if err != nil {
		return notExecuted, err
	} else if err := tx.Commit(); err != nil {
		return unknown, err
	}
	return succeeded, nil
}

// reconcile records whether the index really has a revision.
func (s *Service) reconcile(call op.Call, in TaskRef) (Outcome, error) {
	s.indexing.Lock()
	defer s.indexing.Unlock()
	task, err := s.toIngest(in)
	if err != nil || task.IndexStatus == notRequested || task.IndexStatus == pending {
		return task.outcome(existing), err
	}
	if err := s.host.Ledger.MakeFolder(folder); err != nil {
		return Outcome{}, err
	}
	db, err := s.openIndex(call)
	if err != nil {
		return Outcome{}, err
	}
	defer func() { _ = db.Close() }()
	status := succeeded
	if err = db.QueryRowContext(call, "SELECT 1 FROM deliveries WHERE id = ?", task.DeliveryID).Scan(new(int)); errors.Is(err, sql.ErrNoRows) {
		status, err = notExecuted, nil
	}
	if err == nil && status != task.IndexStatus {
		err = s.note(&task, status)
	}
	return task.outcome(completed), err
}

func (s *Service) searchIndex(call op.Call, in IndexQuery) (found Hits, err error) {
	limit, err := in.bounds(10_000)
	if err = cmp.Or(s.ready(), err, checkText("QUERY_TEXT_INVALID", "text", in.Text, 2000)); err != nil {
		return found, err
	}
	path := s.host.Ledger.Path(folder, indexFile)
	if atomicfile.StampOf(path).Size == 0 {
		return found, nil
	}
	db, err := openSQLite(path, "mode=rw") // which lets SQLite roll back what a crash left
	if err != nil {
		return found, err
	}
	defer func() { _ = db.Close() }()
	condition := "content MATCH ?2"
	if utf8.RuneCountInString(in.Text) < 3 { // shorter than a trigram
		condition = "instr(lower(content), lower(?1))"
	}
	found.Hits, err = scan(call, db, func(h *Hit) []any {
		return []any{&h.TaskID, &h.Revision, &h.ArtifactID, &h.Path, &h.Origin, &h.Excerpt}
	},
		`SELECT task, revision, artifact, path, 'generated', substr(content, max(1, instr(lower(content), lower(?1)) - 40), length(?1) + 200)
		FROM artifacts WHERE `+condition+` AND ?3 IN ('', task) ORDER BY rowid DESC LIMIT ?4 OFFSET ?5`,
		in.Text, `"`+strings.ReplaceAll(in.Text, `"`, `""`)+`"`, in.TaskID, limit+1, in.Offset)
	found.Hits, found.More = cut(found.Hits, in.Offset, limit)
	return found, err
}
