package store

import (
	"encoding/binary"
	"strconv"
)

// Cursor is the Query.Before of the records older than the one with that ID. An empty ID gives an empty one.
func (t Table[R]) Cursor(tx Tx, id string) (string, error) {
	if id == "" {
		return "", nil
	}
	stored := t.lookup(tx, recordsPrefix, []byte(id))
	if _, err := t.decode(id, stored); err != nil {
		return "", err
	}
	return strconv.FormatUint(binary.BigEndian.Uint64(stored), 10), nil
}
