// Package store is a project's ledger: revisioned records, operation IDs and
// events in one bbolt file, with content-addressed files beside it.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"omicos/internal/atomicfile"
	"omicos/internal/op"
	"omicos/internal/watch"
)

// LedgerFile is the ledger's name in the private folder.
const LedgerFile = "ledger.db"

// lockWait bounds the wait for the file lock, which a network file system may never grant.
const lockWait = 5 * time.Second

// migrations[i] turns format i into format i+1. A new ledger is format 0.
var migrations = []func(*bolt.Tx) error{
	func(tx *bolt.Tx) error {
		for _, name := range []string{metaBucket, eventsBucket, operationsBucket, blobsBucket} {
			if _, err := tx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		return nil
	},
}

const (
	metaBucket = "meta"
	formatKey  = "omicos.ledger"
)

// Store is an open ledger, safe for concurrent use. Only the host opens one.
type Store struct {
	db      *bolt.DB
	folder  string
	commits watch.Version
}

// Tx is one transaction. It must not outlive the function that it is lent to.
type Tx struct{ bolt *bolt.Tx }

// Open opens or creates the ledger in folder. One in an unknown format is refused and left as it is.
func Open(folder string) (*Store, error) {
	path := filepath.Join(folder, LedgerFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		// Made under another name, so that a crash cannot leave half a ledger.
		fresh := path + ".new"
		_ = os.Remove(fresh)
		db, err := openFile(fresh, true)
		if err == nil {
			err = errors.Join(db.Close(), os.Rename(fresh, path))
		}
		if err != nil {
			_ = os.Remove(fresh)
			return nil, err
		}
		atomicfile.SyncDir(folder)
	}
	db, err := openFile(path, false)
	return &Store{db: db, folder: folder}, err
}

func openFile(path string, fresh bool) (*bolt.DB, error) {
	var db *bolt.DB
	opened := make(chan error, 1)
	go func() {
		opened <- guarded(func() (err error) {
			db, err = bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait})
			return err
		})
	}()
	var err error
	select {
	case err = <-opened:
	case <-time.After(2 * lockWait):
		err = bolterrors.ErrTimeout
	}
	switch {
	case errors.Is(err, bolterrors.ErrTimeout), errors.Is(err, syscall.ENOLCK), errors.Is(err, syscall.ENOSYS),
		errors.Is(err, syscall.ENOTSUP), errors.Is(err, syscall.ENODEV):
		return nil, fmt.Errorf("cannot lock and map %s (%w): another program holds it, or its file system offers no locks; "+
			"keep this project's state on another disk with --state-dir", path, err)
	case err != nil:
		return nil, fmt.Errorf("cannot open the ledger %s: %w", path, err)
	}
	db.AllocSize = 1 << 20 // grow gently under a quota
	if err := guarded(func() error { return migrate(db, fresh) }); err != nil {
		return nil, errors.Join(fmt.Errorf("the ledger %s %w", path, err), db.Close())
	}
	return db, nil
}

func migrate(db *bolt.DB, fresh bool) error {
	format := 0
	_ = db.View(func(tx *bolt.Tx) error {
		if meta := tx.Bucket([]byte(metaBucket)); meta != nil {
			format, _ = strconv.Atoi(string(meta.Get([]byte(formatKey))))
		}
		return nil
	})
	switch {
	case format == len(migrations):
		return nil
	case format > len(migrations):
		return fmt.Errorf("is in format %d, from a newer omicos; this one reads up to format %d, and has left it as it is", format, len(migrations))
	case format <= 0 && !fresh:
		return errors.New("is not one that omicos wrote, and has been left as it is")
	}
	err := db.Update(func(tx *bolt.Tx) error {
		for _, step := range migrations[format:] {
			if err := step(tx); err != nil {
				return err
			}
		}
		return tx.Bucket([]byte(metaBucket)).Put([]byte(formatKey), []byte(strconv.Itoa(len(migrations))))
	})
	if err != nil {
		return fmt.Errorf("cannot be written: %w", err)
	}
	return nil
}

// guarded turns bbolt's panics and memory faults on damaged pages into an error.
func guarded(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = op.Errorf(op.Damaged, "the ledger is damaged (%v); run omicos check", fault)
		}
	}()
	return use()
}

// Close releases the ledger.
func (s *Store) Close() error { return s.db.Close() }

// Commits changes with each commit.
func (s *Store) Commits() uint64 {
	version, _ := s.commits.Now()
	return version
}

// Path returns a path in the store's folder.
func (s *Store) Path(parts ...string) string { return filepath.Join(s.folder, filepath.Join(parts...)) }

// View reads. It must not wait for a client or call Update.
func (s *Store) View(read func(Tx) error) error {
	return guarded(func() error { return s.db.View(func(tx *bolt.Tx) error { return read(Tx{tx}) }) })
}

// Update makes all of change durable, or none of it.
func (s *Store) Update(change func(Tx) error) error {
	var refused error
	err := guarded(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			refused = change(Tx{tx})
			return refused
		})
	})
	if err == nil {
		s.commits.Bump()
	} else if refused == nil && op.CodeOf(err) != op.Damaged {
		return fmt.Errorf("cannot write the ledger: %w", err)
	}
	return err
}
