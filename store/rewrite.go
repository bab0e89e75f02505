package store

import (
	"errors"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"

	"omicos/internal/atomicfile"
)

// build makes a durable ledger beside path, and returns its name. So a crash cannot leave half of one in place.
func build(path string, fill func(*bolt.DB) error) (string, error) {
	fresh := path + ".new"
	_ = os.Remove(fresh)
	made, err := openFile(fresh, false)
	if err == nil {
		made.NoSync = true
		err = errors.Join(guarded(func() error { return fill(made.DB) }), made.Sync(), made.Close())
	}
	if err != nil {
		_ = os.Remove(fresh)
	}
	return fresh, err
}

// Slack is about how many bytes Rewrite would free.
func (s *Store) Slack() (bytes int64) {
	db := s.db.Load()
	if stats := db.Stats(); stats.FreeAlloc > db.AllocSize {
		bytes = int64(stats.FreeAlloc)
	}
	return bytes
}

// Rewrite puts a copy of the ledger without its dead pages in its place, even if the file has been deleted.
// Commits wait meanwhile, and reads go on. A damaged ledger is refused.
func (s *Store) Rewrite() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	old, path := s.db.Load(), s.Path(LedgerFile)
	if err := verify(old.file); err != nil {
		return err
	}
	fresh, err := build(path, func(db *bolt.DB) error { return bolt.Compact(db, old.DB, 4<<20) })
	if err != nil {
		return err
	}
	// It is opened first, so that no failure leaves this store writing to a file without a name.
	next, err := openFile(fresh, false)
	if err != nil {
		return errors.Join(err, os.Remove(fresh))
	}
	s.swapping.Store(true)
	defer s.swapping.Store(false)
	if err := os.Rename(fresh, path); err != nil {
		return errors.Join(err, next.Close(), os.Remove(fresh))
	}
	atomicfile.SyncDir(filepath.Dir(path))
	s.db.Store(next)
	go func() { _ = old.Close() }() // once its readers are done, one of which may be waiting to write
	return nil
}

// Detached reports whether the open ledger has been deleted, or another put in its place.
func (s *Store) Detached() bool {
	db := s.db.Load()
	held, err := db.file.Stat()
	now, missing := os.Stat(s.Path(LedgerFile))
	return (os.IsNotExist(missing) || err == nil && missing == nil && !os.SameFile(held, now)) && !s.swapping.Load() && db == s.db.Load()
}
