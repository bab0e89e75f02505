package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
)

// Salvaged says what became of a damaged ledger.
type Salvaged struct {
	Records int `json:"records"`
	// Lost names the records that are known to be lost, or back at an earlier revision.
	Lost []string `json:"lost"`
	// Unsure is true if nothing showed which pages were the latest. More may then be lost, and a deleted record may be back.
	Unsure bool `json:"unsure,omitzero"`
	// Kept is where the damaged ledger is now.
	Kept string `json:"kept"`
}

// KeptPattern matches the ledgers that a salvage or a takeover has left behind.
const KeptPattern = "ledger-*.db"

// Keep gives the ledger in folder a second name, which stays when it is replaced.
func Keep(folder, why string) (string, error) {
	for at := time.Now().UTC(); ; at = at.Add(time.Second) {
		kept := filepath.Join(folder, "ledger-"+why+"-"+at.Format("20060102T150405")+".db")
		if err := os.Link(filepath.Join(folder, LedgerFile), kept); !os.IsExist(err) {
			return kept, err
		}
	}
}

// Salvage replaces the ledger in folder, which no host may have open, with one that holds every entry
// that is still as it was written. mend sets right what the features know to be wrong without the rest.
func Salvage(folder string, mend func(Tx) error) (saved Salvaged, err error) {
	path := filepath.Join(folder, LedgerFile)
	file, err := os.Open(path)
	if err != nil {
		return saved, err
	}
	defer func() { _ = file.Close() }()
	fresh, err := build(path, func(db *bolt.DB) error {
		return mapped(file, func(data []byte) error {
			pages := surveyOf(data)
			saved.Unsure = !pages.treeKnown && !pages.freeKnown
			return saved.copy(gather(pages), db, mend)
		})
	})
	if err != nil {
		return saved, fmt.Errorf("the ledger is left as it was: %w", err)
	}
	defer func() { _ = os.Remove(fresh) }()
	if saved.Kept, err = Keep(folder, "damaged"); err == nil {
		err = os.Rename(fresh, path)
	}
	atomicfile.SyncDir(folder)
	return saved, err
}

// remains are values by bucket and key.
type remains map[string]map[string][]byte

func gather(pages *survey) remains {
	found := remains{}
	for offset, e := range entriesIn(pages.file) {
		if pages.current(offset) {
			found.add(e.bucket, string(e.key), e.value)
		}
	}
	// The latest revision is stored twice where there is a history, and either copy restores the other.
	for _, bucket := range slices.Collect(maps.Keys(found)) {
		if kind, isHistory := strings.CutPrefix(bucket, historyPrefix); isHistory {
			for key, stored := range found[bucket] {
				found.add(recordsPrefix+kind, key[:len(key)-len(historyKey("", 0))], stored)
			}
			for id, stored := range found[recordsPrefix+kind] {
				found.add(bucket, string(historyKey(id, revisionOf(stored))), stored)
			}
		}
	}
	return found
}

// add keeps the later of two versions of a record.
func (r remains) add(bucket, key string, value []byte) {
	if r[bucket] == nil {
		r[bucket] = map[string][]byte{}
	}
	if old := r[bucket][key]; old == nil || strings.HasPrefix(bucket, recordsPrefix) &&
		cmp.Or(bytes.Compare(value[:8], old[:8]), revisionOf(value)-revisionOf(old)) > 0 {
		r[bucket][key] = value
	}
}

func revisionOf(stored []byte) int {
	var header Header
	if len(stored) >= envelopeSize {
		_ = jsonx.Unmarshal(stored[envelopeSize:], &header)
	}
	return header.Revision
}

// losses compares the records with what the events say of them.
func (r remains) losses() (lost []string, lastEvent uint64) {
	latest := map[string]map[string]int{}
	for _, data := range r[eventsBucket] {
		var event Event
		if _ = jsonx.Unmarshal(data, &event); latest[event.Kind] == nil {
			latest[event.Kind] = map[string]int{}
		}
		latest[event.Kind][event.ID], lastEvent = max(latest[event.Kind][event.ID], event.Revision), max(lastEvent, event.Number)
	}
	for kind, revisions := range latest {
		// A table with events deletes nothing, so a gap in its positions is a loss that may be older than the events.
		records, positions := r[recordsPrefix+kind], 0
		for _, stored := range records {
			positions = max(positions, int(binary.BigEndian.Uint64(stored)))
		}
		unnamed := positions - len(records)
		for id, revision := range revisions {
			if left := revisionOf(records[id]); left == 0 {
				lost, unnamed = append(lost, fmt.Sprintf("the %s %q is lost", kind, id)), unnamed-1
			} else if left < revision {
				lost = append(lost, fmt.Sprintf("the %s %q is back at revision %d of %d", kind, id, left, revision))
			}
		}
		for range unnamed {
			lost = append(lost, fmt.Sprintf("an earlier %s is lost", kind))
		}
	}
	slices.Sort(lost)
	return lost, lastEvent
}

func (s *Salvaged) copy(found remains, db *bolt.DB, mend func(Tx) error) error {
	if format := found[metaBucket][formatKey]; format != nil && string(format) != currentFormat() {
		return fmt.Errorf("it is in format %s, and this omicos salvages only format %s", format, currentFormat())
	}
	var lastEvent uint64
	s.Lost, lastEvent = found.losses()
	err := migrate(db, true)
	for _, bucket := range slices.Sorted(maps.Keys(found)) {
		values := found[bucket]
		keys, put := slices.Sorted(maps.Keys(values)), func(tx Tx, key string) error { return tx.put(bucket, []byte(key), values[key]) }
		switch kind, isRecords := strings.CutPrefix(bucket, recordsPrefix); {
		case isRecords:
			s.Records += len(keys)
			err = cmp.Or(err, inBatches(db, keys, put))
			slices.SortFunc(keys, func(a, b string) int { return bytes.Compare(values[a][:8], values[b][:8]) })
			err = cmp.Or(err, inBatches(db, keys, func(tx Tx, id string) error {
				return Table[*Header]{Kind: kind}.list(tx, binary.BigEndian.Uint64(values[id]), id)
			}))
		case bucket == blobsBucket, bucket == operationsBucket, strings.HasPrefix(bucket, historyPrefix):
			err = cmp.Or(err, inBatches(db, keys, put))
		}
	}
	if err != nil {
		return err
	}
	return db.Update(func(tx *bolt.Tx) error {
		// The events are left out and a number is skipped, so that no view resumes as if nothing had happened.
		return errors.Join(tx.Bucket([]byte(eventsBucket)).SetSequence(lastEvent+1), mend(Tx{tx}))
	})
}

func inBatches(db *bolt.DB, keys []string, put func(Tx, string) error) error {
	for batch := range slices.Chunk(keys, 1000) {
		err := db.Update(func(tx *bolt.Tx) (err error) {
			for _, key := range batch {
				err = cmp.Or(err, put(Tx{tx}, key))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
