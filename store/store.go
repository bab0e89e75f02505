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
	"sync"
	"sync/atomic"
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
	db      atomic.Pointer[database]
	folder  atomic.Pointer[string]
	commits watch.Version
	// writing keeps commits away from a check or a rewrite.
	writing sync.Mutex
	// swapping is true while the name of the ledger may be ahead of db.
	swapping atomic.Bool
	// damaged is set once a check has found that.
	damaged atomic.Bool
}

// database has its file at hand, since the name may come to mean another.
type database struct {
	*bolt.DB
	file *os.File
}

// Tx is one transaction. It must not outlive the function that it is lent to.
type Tx struct{ bolt *bolt.Tx }

// Open opens or creates the ledger in folder. One that is damaged or in an unknown format is refused and left as it is.
func Open(folder string) (*Store, error) {
	path := filepath.Join(folder, LedgerFile)
	file, err := os.Open(path)
	if err == nil {
		err = errors.Join(verifyUnlessSealed(file), file.Close())
	} else if errors.Is(err, fs.ErrNotExist) {
		var fresh string
		if fresh, err = build(path, func(db *bolt.DB) error { return migrate(db, true) }); err == nil {
			err = os.Rename(fresh, path)
			atomicfile.SyncDir(folder)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	db, err := openFile(path, false)
	if err != nil {
		return nil, err
	}
	if err := guarded(func() error { return migrate(db.DB, false) }); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", path, err), db.Close())
	}
	s := &Store{}
	s.db.Store(db)
	s.Moved(folder)
	return s, nil
}

func verify(file *os.File) error {
	problems, err := pageProblems(file)
	if len(problems) > 0 {
		return damagedf("%s", problems[0])
	}
	return explainLock(err)
}

func openFile(path string, readOnly bool) (*database, error) {
	db := &database{}
	options := &bolt.Options{Timeout: lockWait, ReadOnly: readOnly, OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		db.file, err = os.OpenFile(name, flag, mode)
		return db.file, err
	}}
	if readOnly {
		options.Timeout = time.Second
	}
	opened := make(chan error, 1)
	go func() {
		opened <- guarded(func() (err error) {
			db.DB, err = bolt.Open(path, 0o600, options)
			return err
		})
	}()
	var err error
	select {
	case err = <-opened:
	case <-time.After(2 * lockWait):
		err = bolterrors.ErrTimeout
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, explainLock(err))
	}
	db.AllocSize = 1 << 20 // grow gently under a quota
	return db, nil
}

func explainLock(err error) error {
	for _, cause := range []error{bolterrors.ErrTimeout, syscall.ENOLCK, syscall.ENOSYS, syscall.ENOTSUP, syscall.ENODEV} {
		if errors.Is(err, cause) {
			return fmt.Errorf("cannot lock and map it (%w): another program holds it, or its file system offers no locks; "+
				"keep this project's state on another disk with --state-dir", err)
		}
	}
	return err
}

func currentFormat() string { return strconv.Itoa(len(migrations)) }

// format is zero for a file that does not say.
func (tx Tx) format() (format int) {
	if stored := tx.stored(metaBucket, []byte(formatKey)); genuine(metaBucket, []byte(formatKey), stored) {
		format, _ = strconv.Atoi(string(unlabelled(stored)))
	}
	return format
}

func migrate(db *bolt.DB, fresh bool) error {
	format := 0
	_ = db.View(func(tx *bolt.Tx) error {
		format = Tx{tx}.format()
		return nil
	})
	switch {
	case format == len(migrations):
		return nil
	case format > len(migrations):
		return fmt.Errorf("it is in format %d, from a newer omicos; this one reads up to format %d, and has left it as it is", format, len(migrations))
	case format <= 0 && !fresh:
		return damagedf("or is not one that omicos wrote")
	}
	return db.Update(func(tx *bolt.Tx) error {
		for _, step := range migrations[format:] {
			if err := step(tx); err != nil {
				return err
			}
		}
		return Tx{tx}.put(metaBucket, []byte(formatKey), []byte(currentFormat()))
	})
}

// SalvageAdvice ends every report of damage to the ledger.
const SalvageAdvice = "omicos salvage saves what can be saved, and keeps the damaged file"

func damagedf(format string, args ...any) error {
	return op.Errorf(op.Damaged, "the ledger is damaged (%s); %s", fmt.Sprintf(format, args...), SalvageAdvice)
}

// guarded turns bbolt's panics and memory faults on damaged pages into an error.
func guarded(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = op.Errorf(op.Damaged, "the ledger seems damaged (%v); run omicos check", fault)
		}
	}()
	return use()
}

// watched is guarded, and remembers damage, so that the next host examines the ledger.
func (s *Store) watched(use func() error) error {
	err := guarded(use)
	if op.CodeOf(err) == op.Damaged {
		s.damaged.Store(true)
	}
	return err
}

// Close releases the ledger.
func (s *Store) Close() error {
	ours := !s.Detached() && !s.damaged.Load()
	err := s.db.Load().Close()
	if err == nil && ours {
		writeSeal(s.Path(LedgerFile))
	}
	return err
}

// Commits changes with each commit.
func (s *Store) Commits() uint64 {
	version, _ := s.commits.Now()
	return version
}

// Path returns a path in the store's folder.
func (s *Store) Path(parts ...string) string {
	return filepath.Join(*s.folder.Load(), filepath.Join(parts...))
}

// Moved says where the store's folder is now.
func (s *Store) Moved(folder string) { s.folder.Store(&folder) }

// View reads. It must not wait for a client or call Update.
func (s *Store) View(read func(Tx) error) error {
	db := s.db.Load()
	err := s.watched(func() error { return db.View(func(tx *bolt.Tx) error { return read(Tx{tx}) }) })
	if errors.Is(err, bolterrors.ErrDatabaseNotOpen) && db != s.db.Load() { // it was rewritten just now
		return s.View(read)
	}
	return err
}

// Update makes all of change durable, or none of it.
func (s *Store) Update(change func(Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	var refused error
	err := s.watched(func() error {
		return s.db.Load().Update(func(tx *bolt.Tx) error {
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
