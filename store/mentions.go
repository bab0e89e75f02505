package store

import (
	"os"
	"strings"

	bolt "go.etcd.io/bbolt"
)

// mentionSize is how much of a hash or a UUID stands for all of it.
const mentionSize = 32

// Mentions are the names, each beginning with a hash or a UUID, that have not been found in a ledger.
type Mentions map[string]bool

func inIdentifier(b byte) bool { return b >= '0' && b <= '9' || b >= 'a' && b <= 'f' || b == '-' }

// Await adds a name, and reports whether it is of that kind.
func (m Mentions) Await(name string) bool {
	if len(name) < mentionSize || strings.Trim(name[:mentionSize], "0123456789abcdef-") != "" {
		return false
	}
	m[name[:mentionSize]] = true
	return true
}

// Awaits reports whether a name that was added has still not been found.
func (m Mentions) Awaits(name string) bool { return m[name[:min(len(name), mentionSize)]] }

func (m Mentions) strikeOff(text []byte) {
	run := 0
	for i := 0; i < len(text) && len(m) > 0; i++ {
		if run++; !inIdentifier(text[i]) {
			run = 0
		} else if run >= mentionSize && m[string(text[i+1-mentionSize:i+1])] {
			delete(m, string(text[i+1-mentionSize:i+1]))
		}
	}
}

// StrikeOff removes the names that anything in the ledger mentions, but for the records that are ignored.
// It fails if an entry has changed, since that may have been a mention.
func (m Mentions) StrikeOff(tx Tx, ignored func(kind, id string) bool) error {
	return tx.bolt.ForEach(func(name []byte, bucket *bolt.Bucket) error {
		table := string(name)
		if bucket == nil {
			return damagedf("the table %q cannot be read", table)
		} else if strings.HasPrefix(table, orderPrefix) {
			return nil // it has no labels, and only repeats the keys of the records
		}
		kind, isRecords := strings.CutPrefix(table, recordsPrefix)
		return bucket.ForEach(func(key, stored []byte) error {
			if !genuine(table, key, stored) {
				return damagedf("the entry %q in the table %q has changed", key, table)
			} else if !isRecords || !ignored(kind, string(key)) {
				m.strikeOff(key)
				m.strikeOff(stored)
			}
			return nil
		})
	})
}

// StrikeOffIn removes the names that are anywhere in the bytes of a file.
func (m Mentions) StrikeOffIn(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return mapped(file, func(data []byte) error {
		m.strikeOff(data)
		return nil
	})
}
