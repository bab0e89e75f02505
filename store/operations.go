package store

import (
	"bytes"
	"crypto/sha256"
	"unicode/utf8"

	"omicos/internal/jsonx"
	"omicos/internal/op"
)

const operationsBucket = "operations"

// Operation is a caller's name for one mutation, so that a retry does nothing twice.
type Operation struct {
	// Scope separates the IDs of unrelated features.
	Scope, ID string
	// Request holds all that makes two requests the same, the actor included.
	Request any
}

// CheckOperationID refuses an ID that is empty or over limit characters.
func CheckOperationID(id string, limit int) error {
	if id == "" || utf8.RuneCountInString(id) > limit {
		return op.Errorf(op.Invalid, "operation_id must have 1 to %d characters", limit)
	}
	return nil
}

func (o Operation) entry() (key, digest []byte, err error) {
	request, err := jsonx.Canonical(o.Request)
	sum := sha256.Sum256(request)
	return []byte(o.Scope + "\x00" + o.ID), sum[:], err
}

// Done returns the ID of the record that the operation made, or empty if it is
// new. The same ID with another request is a conflict.
func (tx Tx) Done(operation Operation) (string, error) {
	key, digest, err := operation.entry()
	stored := tx.stored(operationsBucket, key)
	if err != nil || stored == nil {
		return "", err
	} else if !genuine(operationsBucket, key, stored) {
		return "", damagedf("its entry for the operation %q has changed", operation.ID)
	}
	if stored = unlabelled(stored); !bytes.HasPrefix(stored, digest) {
		return "", op.Errorf(op.Conflict, "the operation ID %q was already used for another request; choose a new one", operation.ID)
	}
	return string(stored[len(digest):]), nil
}

// MarkDone records, for ever, that the operation made the record with that ID.
func (tx Tx) MarkDone(operation Operation, recordID string) error {
	key, digest, err := operation.entry()
	if err != nil {
		return err
	}
	return tx.put(operationsBucket, key, append(digest, recordID...))
}
