package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// Every value, but for those of a table's order, ends in a label: its bucket's name; the lengths of that name, the key and the value;
// a checksum of all these; and a mark. bbolt lays a key right before its value, so an entry
// can be found and trusted even when the pages that led to it are lost.
const (
	labelMark = "\xffom\xfe" // no UTF-8 text holds it
	// labelTail is all that follows the name.
	labelTail = 1 + 2 + 4 + 4 + len(labelMark)
)

func withLabel(bucket string, key, value []byte) []byte {
	stored := append(make([]byte, 0, len(value)+len(bucket)+labelTail), value...)
	stored = append(append(stored, bucket...), byte(len(bucket)))
	stored = binary.BigEndian.AppendUint16(stored, uint16(len(key)))
	stored = binary.BigEndian.AppendUint32(stored, uint32(len(value)))
	return append(binary.BigEndian.AppendUint32(stored, checksum(key, stored)), labelMark...)
}

func checksum(key, rest []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, rest)
}

// unlabelled is the value in what is stored, unverified.
func unlabelled(stored []byte) []byte {
	tail := len(stored) - labelTail
	if tail < 0 {
		return stored
	}
	return stored[:max(0, tail-int(stored[tail]))]
}

// genuine reports whether an entry is as it was written.
func genuine(bucket string, key, stored []byte) bool {
	sum := len(stored) - len(labelMark) - 4
	return len(stored) >= labelTail && string(stored[len(unlabelled(stored)):len(stored)-labelTail]) == bucket &&
		checksum(key, stored[:sum]) == binary.BigEndian.Uint32(stored[sum:]) && string(stored[sum+4:]) == labelMark
}

// put stores a value with its label, and makes the bucket if need be.
func (tx Tx) put(bucket string, key, value []byte) error {
	into, err := tx.bolt.CreateBucketIfNotExists([]byte(bucket))
	if err != nil {
		return err
	}
	return into.Put(key, withLabel(bucket, key, value))
}

// get returns nil if there is no such entry.
func (tx Tx) get(bucket string, key []byte) []byte { return unlabelled(tx.stored(bucket, key)) }

func (tx Tx) stored(bucket string, key []byte) []byte {
	if from := tx.bolt.Bucket([]byte(bucket)); from != nil {
		return from.Get(key)
	}
	return nil
}

// appended returns a bucket whose keys only ever rise, so that its pages can be filled.
func (tx Tx) appended(name string) (*bolt.Bucket, error) {
	bucket, err := tx.bolt.CreateBucketIfNotExists([]byte(name))
	if err == nil {
		bucket.FillPercent = 1
	}
	return bucket, err
}

type entry struct {
	bucket     string
	key, value []byte
}

// entriesIn finds the genuine entries in the bytes of a ledger, each with the offset of its mark.
func entriesIn(file []byte) iter.Seq2[int, entry] {
	return func(yield func(int, entry) bool) {
		for end := 0; ; {
			next := bytes.Index(file[end:], []byte(labelMark))
			if next < 0 {
				return
			}
			end += next + len(labelMark)
			tail := end - labelTail
			if tail < 0 {
				continue
			}
			name := tail - int(file[tail])
			value := name - int(binary.BigEndian.Uint32(file[tail+3:]))
			key := value - int(binary.BigEndian.Uint16(file[tail+1:]))
			if key < 0 {
				continue
			}
			found := entry{string(file[name:tail]), slices.Clip(file[key:value]), slices.Clip(file[value:name])}
			if genuine(found.bucket, found.key, file[value:end]) && !yield(end-len(labelMark), found) {
				return
			}
		}
	}
}
