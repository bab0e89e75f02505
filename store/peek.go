package store

import (
	"fmt"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

// Peek reads the ledger in folder, which no host may have open. It creates, migrates and writes nothing.
func Peek(folder string, read func(Tx) error) error {
	db, err := openFile(filepath.Join(folder, LedgerFile), true)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	if err := verifyUnlessSealed(db.file); err != nil {
		return err
	}
	return guarded(func() error {
		return db.View(func(tx *bolt.Tx) error {
			if (Tx{tx}).format() != len(migrations) {
				return fmt.Errorf("the ledger is not in format %d, and has been left as it is", len(migrations))
			}
			return read(Tx{tx})
		})
	})
}
