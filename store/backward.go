package store

import (
	"bytes"
	"iter"
)

// Backward gives the records whose IDs start with prefix and sort before prefix+below, the highest ID first.
// It stops at a damaged one, which Check reports.
func (t Table[R]) Backward(tx Tx, prefix, below string) iter.Seq[R] {
	return func(yield func(R) bool) {
		records := t.bucket(tx, recordsPrefix)
		if records == nil {
			return
		}
		cursor := records.Cursor()
		first := cursor.Prev
		if above, _ := cursor.Seek([]byte(prefix + below)); above == nil {
			first = cursor.Last
		}
		for id, stored := first(); id != nil && bytes.HasPrefix(id, []byte(prefix)); id, stored = cursor.Prev() {
			if record, err := t.decode(string(id), unlabelled(stored)); err != nil || !yield(record) {
				return
			}
		}
	}
}
