package store

import (
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Peek reads the ledger in folder, which no host may have open. It creates, migrates and writes nothing.
func Peek(folder string, read func(Tx) error) error {
	return guarded(func() error {
		db, err := bolt.Open(filepath.Join(folder, LedgerFile), 0, &bolt.Options{ReadOnly: true, Timeout: time.Second})
		if err != nil {
			return fmt.Errorf("cannot read the ledger: %w", err)
		}
		defer func() { _ = db.Close() }()
		return db.View(func(tx *bolt.Tx) error {
			if meta := tx.Bucket([]byte(metaBucket)); meta == nil || string(meta.Get([]byte(formatKey))) != strconv.Itoa(len(migrations)) {
				return fmt.Errorf("the ledger is not in format %d, and has been left as it is", len(migrations))
			}
			return read(Tx{tx})
		})
	})
}
