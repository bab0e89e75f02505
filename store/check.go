package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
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
}

// Addf records a problem.
func (r *Report) Addf(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

// Check verifies the ledger's pages, digests, indexes and events, and the files beside it. It repairs nothing.
func (s *Store) Check() Report {
	var report Report
	// bbolt's own check reads the free list, so no commit may run beside it.
	err := guarded(func() error {
		tx, err := s.db.Begin(true)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		// Walking the records first meets unreadable pages here, where a fault is caught.
		if err := tx.ForEach(func(name []byte, bucket *bolt.Bucket) error { return report.checkBucket(tx, string(name), bucket) }); err != nil {
			return err
		}
		for problem := range tx.Check() {
			report.Addf("%v", problem)
		}
		return nil
	})
	if err != nil {
		report.Addf("%v", err)
	}
	files, _ := os.ReadDir(s.Path(filesFolder))
	for _, file := range files {
		if strings.HasPrefix(file.Name(), ".") {
			continue // a write that never finished, and so was never referred to
		}
		report.Files++
		if err := checkFile(s.Path(filesFolder, file.Name())); err != nil {
			report.Addf("%v", err)
		}
	}
	return report
}

func (r *Report) checkBucket(tx *bolt.Tx, name string, bucket *bolt.Bucket) error {
	prefix, kind, _ := strings.Cut(name, "/")
	related := func(prefix string, key []byte) []byte {
		if other := tx.Bucket([]byte(prefix + kind)); other != nil {
			return other.Get(key)
		}
		return nil
	}
	return bucket.ForEach(func(key, value []byte) error {
		switch prefix + "/" {
		case recordsPrefix:
			r.Records++
			if !intact(value) {
				r.Addf("the %s %q does not match its digest", kind, key)
			} else if !bytes.Equal(related(orderPrefix, value[:8]), key) {
				r.Addf("the %s %q is missing from its list", kind, key)
			}
		case historyPrefix:
			if id, _, _ := bytes.Cut(key, []byte{0}); !intact(value) {
				r.Addf("an earlier revision of the %s %q does not match its digest", kind, id)
			}
		case orderPrefix:
			if related(recordsPrefix, value) == nil {
				r.Addf("the %s %q is listed but missing", kind, value)
			}
		case blobsBucket + "/":
			if Hash(value) != string(key) {
				r.Addf("the stored value %.12s does not match its hash", key)
			}
		case eventsBucket + "/":
			if r.Events++; binary.BigEndian.Uint64(key) != uint64(r.Events) {
				r.Addf("event %d is missing", r.Events)
				r.Events = int(binary.BigEndian.Uint64(key))
			}
		}
		return nil
	})
}
