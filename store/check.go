package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	bolt "go.etcd.io/bbolt"
)

// Report is the result of Check.
type Report struct {
	Records int `json:"records"`
	Events  int `json:"events"`
	Files   int `json:"files"`
	// Problems is empty when all is well.
	Problems []string `json:"problems"`
	// Damaged is true if some of them are in the ledger itself, so that a salvage would help.
	Damaged bool `json:"damaged,omitzero"`
}

// Addf records a problem.
func (r *Report) Addf(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

// Check verifies the ledger's pages, digests, indexes and events, and the files beside it. It repairs nothing.
func (s *Store) Check() (report Report) {
	s.writing.Lock()
	problems, err := pageProblems(s.db.Load().file)
	s.writing.Unlock()
	for _, problem := range problems {
		report.Addf("the ledger is damaged: %s", problem)
	}
	if err == nil && len(problems) == 0 {
		err = s.View(report.checkEntries)
	}
	if err != nil {
		report.Addf("%v", err)
	}
	if report.Damaged = len(report.Problems) > 0; report.Damaged {
		s.damaged.Store(true)
		_ = os.Remove(s.Path(LedgerFile + sealSuffix))
	}
	files, _ := os.ReadDir(s.Path(FilesFolder))
	for _, file := range files {
		if strings.HasPrefix(file.Name(), ".") {
			continue // a write that never finished, and so was never referred to
		}
		report.Files++
		if err := checkFile(s.Path(FilesFolder, file.Name())); err != nil && !os.IsNotExist(err) {
			report.Addf("%v", err)
		}
	}
	return report
}

// Sound reports whether the ledger in folder, which no host may have open, is free of damage.
func Sound(folder string) bool {
	var report Report
	_ = os.Remove(filepath.Join(folder, LedgerFile+sealSuffix))
	return Peek(folder, report.checkEntries) == nil && len(report.Problems) == 0
}

func (r *Report) checkEntries(tx Tx) error {
	return tx.bolt.ForEach(func(name []byte, bucket *bolt.Bucket) error {
		if bucket == nil {
			r.Addf("the table %q cannot be read", name)
			return nil
		}
		last, _ := bucket.Cursor().Last()
		numbered := string(name) == eventsBucket || bytes.HasPrefix(name, []byte(orderPrefix))
		if numbered && bytes.Compare(last, number(bucket.Sequence())) > 0 {
			r.Addf("the count in the table %q is wrong", name)
		}
		return bucket.ForEach(func(key, stored []byte) error {
			before := len(r.Problems)
			if kind, isOrder := strings.CutPrefix(string(name), orderPrefix); isOrder {
				if record := tx.stored(recordsPrefix+kind, stored); !bytes.HasPrefix(record, key) {
					r.Addf("the %s %q is listed but missing", kind, stored)
				}
			} else if r.checkEntry(tx, string(name), key, unlabelled(stored)); len(r.Problems) == before && !genuine(string(name), key, stored) {
				r.Addf("the entry %q in the table %q has changed", key, name)
			}
			return nil
		})
	})
}

func (r *Report) checkEntry(tx Tx, bucket string, key, value []byte) {
	prefix, kind, _ := strings.Cut(bucket, "/")
	switch prefix + "/" {
	case recordsPrefix:
		r.Records++
		if !intact(value) {
			r.Addf("the %s %q does not match its digest", kind, key)
		} else if !bytes.Equal(tx.stored(orderPrefix+kind, value[:8]), key) {
			r.Addf("the %s %q is missing from its list", kind, key)
		}
	case historyPrefix:
		if id, _, _ := bytes.Cut(key, []byte{0}); !intact(value) {
			r.Addf("an earlier revision of the %s %q does not match its digest", kind, id)
		}
	case blobsBucket + "/":
		if Hash(value) != string(key) {
			r.Addf("the stored value %.12s does not match its hash", key)
		}
	case eventsBucket + "/":
		if r.Events++; r.Events > 1 && len(key) == 8 {
			if earlier := binary.BigEndian.Uint64(key) - 1; tx.stored(bucket, number(earlier)) == nil {
				r.Addf("event %d is missing", earlier)
			}
		}
	}
}
