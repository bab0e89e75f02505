package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"omicos/internal/jsonx"
	"omicos/internal/op"
)

// PageSize is how many records a page holds.
const PageSize = 50

// Header is embedded in every record.
type Header struct {
	ID string `json:"id"`
	// Revision counts from 1. It is zero in a record that has not been stored.
	Revision int `json:"revision"`
	// Digest is the SHA-256 of the stored record as key-sorted compact JSON, without this field.
	Digest string `json:"digest,omitempty"`
}

func (h *Header) header() *Header { return h }

// Record is a pointer to a struct that embeds Header.
type Record interface{ header() *Header }

// Table is all records of one kind.
type Table[R Record] struct {
	// Kind names the records in messages and events, and their buckets on disk.
	Kind string
	// KeepHistory keeps every revision readable.
	KeepHistory bool
	// Quiet leaves out events, for bookkeeping that no view follows.
	Quiet bool
}

// A table's buckets are named by these prefixes and its kind.
const (
	recordsPrefix = "records/" // ID → position, digest, JSON
	orderPrefix   = "order/"   // position → ID
	historyPrefix = "history/" // ID, NUL, revision → position, digest, JSON
	summaryPrefix = "summary/" // block of positions → bits
)

const envelopeSize = 8 + sha256.Size

func number(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

func historyKey(id string, revision int) []byte {
	return append([]byte(id+"\x00"), number(uint64(revision))...)
}

func (t Table[R]) bucket(tx Tx, prefix string) *bolt.Bucket {
	return tx.bolt.Bucket([]byte(prefix + t.Kind))
}

func (t Table[R]) lookup(tx Tx, prefix string, key []byte) []byte { return tx.get(prefix+t.Kind, key) }

// list adds a record to the end of the table's order.
func (t Table[R]) list(tx Tx, position uint64, id string) error {
	order, err := tx.appended(orderPrefix + t.Kind)
	if err != nil {
		return err
	}
	if block := order.Sequence() / blockSize; block < position/blockSize {
		err = t.closeBlock(tx, block)
	}
	return errors.Join(err, order.SetSequence(position), order.Put(number(position), []byte(id)))
}

// intact reports whether a stored value matches its digest.
func intact(stored []byte) bool {
	if len(stored) < envelopeSize {
		return false
	}
	sum := sha256.Sum256(stored[envelopeSize:])
	return bytes.Equal(sum[:], stored[8:envelopeSize])
}

func (t Table[R]) decode(id string, stored []byte) (record R, err error) {
	if stored == nil {
		return record, op.Errorf(op.NotFound, "there is no %s %q", t.Kind, id)
	}
	if !intact(stored) {
		return record, damagedf("the %s %q does not match its digest", t.Kind, id)
	}
	if err := jsonx.Unmarshal(stored[envelopeSize:], &record); err != nil {
		return record, err
	}
	record.header().Digest = hex.EncodeToString(stored[8:envelopeSize])
	return record, nil
}

// Has reports whether the record exists.
func (t Table[R]) Has(tx Tx, id string) bool { return t.lookup(tx, recordsPrefix, []byte(id)) != nil }

// Expand returns the one ID that starts with prefix, or else prefix itself.
func (t Table[R]) Expand(tx Tx, prefix string) string {
	records := t.bucket(tx, recordsPrefix)
	if records == nil {
		return prefix
	}
	cursor := records.Cursor()
	first, _ := cursor.Seek([]byte(prefix))
	if second, _ := cursor.Next(); bytes.HasPrefix(first, []byte(prefix)) && !bytes.HasPrefix(second, []byte(prefix)) {
		return string(first)
	}
	return prefix
}

// Get returns a record's latest revision.
func (t Table[R]) Get(tx Tx, id string) (R, error) {
	return t.decode(id, t.lookup(tx, recordsPrefix, []byte(id)))
}

func (t Table[R]) getListed(tx Tx, id []byte) (record R, err error) {
	if record, err = t.Get(tx, string(id)); op.CodeOf(err) == op.NotFound {
		err = damagedf("the %s %q is listed but missing", t.Kind, id)
	}
	return record, err
}

// GetRevision returns one revision, from a table that keeps history.
func (t Table[R]) GetRevision(tx Tx, id string, revision int) (R, error) {
	return t.decode(id+" at revision "+strconv.Itoa(revision), t.lookup(tx, historyPrefix, historyKey(id, revision)))
}

// Put stores record as the successor of the revision that it names, or as new
// if that is zero, and updates its header. A stale revision is a conflict. Pass
// a copy of a record that must survive a failed transaction unchanged.
func (t Table[R]) Put(tx Tx, record R) error {
	header := record.header()
	var position []byte
	current := &Header{}
	if stored := t.lookup(tx, recordsPrefix, []byte(header.ID)); stored != nil {
		var err error
		if current, err = (Table[*Header]{Kind: t.Kind}).decode(header.ID, stored); err != nil {
			return err
		}
		position = stored[:8]
	}
	if current.Revision != header.Revision {
		return StaleRevision(t.Kind, header.Revision, current.Revision)
	}
	if position == nil {
		next := uint64(1)
		if order := t.bucket(tx, orderPrefix); order != nil {
			next += order.Sequence()
		}
		if position = number(next); tx.stored(orderPrefix+t.Kind, position) != nil {
			return damagedf("the count of its %s records is wrong", t.Kind)
		}
		if err := t.list(tx, next, header.ID); err != nil {
			return err
		}
	}
	header.Revision, header.Digest = header.Revision+1, ""
	canonical, err := jsonx.Canonical(record)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(canonical)
	header.Digest = hex.EncodeToString(sum[:])
	stored := slices.Concat(position, sum[:], canonical)
	if t.KeepHistory {
		if err := tx.put(historyPrefix+t.Kind, historyKey(header.ID, header.Revision), stored); err != nil {
			return err
		}
	}
	if err := errors.Join(tx.put(recordsPrefix+t.Kind, []byte(header.ID), stored), t.amendSummary(tx, stored)); err != nil || t.Quiet {
		return err
	}
	return tx.emit(Event{Kind: t.Kind, ID: header.ID, Revision: header.Revision})
}

// StaleRevision is the conflict of an edit that was made to an older revision.
func StaleRevision(kind string, seen, current int) error {
	return op.Errorf(op.Conflict, "the %s is at revision %d, not %d; read it again and merge your change", kind, current, seen)
}

// Delete removes a record, if it is there, from a quiet table without history.
func (t Table[R]) Delete(tx Tx, id string) error {
	stored := t.lookup(tx, recordsPrefix, []byte(id))
	if len(stored) < envelopeSize {
		return nil
	}
	if err := t.bucket(tx, orderPrefix).Delete(stored[:8]); err != nil {
		return err
	}
	return t.bucket(tx, recordsPrefix).Delete([]byte(id))
}

// Count is how many records there are.
func (t Table[R]) Count(tx Tx) int {
	if order := t.bucket(tx, orderPrefix); order != nil {
		return order.Stats().KeyN
	}
	return 0
}
