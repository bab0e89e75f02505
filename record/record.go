// Package record is how all that people and agents write down is saved, read and reviewed:
// figures, assemblies, plans, methods, memory and dossiers.
package record

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"omicos/internal/op"
	"omicos/store"
)

// Meta is embedded in each record.
type Meta struct {
	store.Header
	// Author wrote the latest content. A review does not change it.
	Author    op.Actor  `json:"author"`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

func (m *Meta) meta() *Meta { return m }

// Record is a pointer to a struct that embeds Meta.
type Record interface {
	store.Record
	meta() *Meta
}

// Edit names one change. Without an ID it makes a new record; with one it names the revision that it saw.
type Edit struct {
	OperationID string `json:"operationId"`
	ID          string `json:"id,omitempty"`
	Revision    int    `json:"revision,omitzero"`
}

// Shelf is all records of one kind, with every revision of each.
type Shelf[R Record] struct {
	store.Table[R]
	// Text is what a search looks in.
	Text func(R) []string
	// Fields, if set, names the JSON members that Text comes from, which makes a search quicker.
	Fields []string
}

// NewShelf returns the shelf of a kind.
func NewShelf[R Record](kind string, text func(R) []string, fields ...string) Shelf[R] {
	return Shelf[R]{store.Table[R]{Kind: kind, KeepHistory: true}, text, fields}
}

// Save is Change for new content, of which the caller becomes the author.
func (s Shelf[R]) Save(call op.Call, ledger *store.Store, edit Edit, request any, change func(store.Tx, R) error) (R, error) {
	return s.Change(call, ledger, edit, request, func(tx store.Tx, r R) error {
		r.meta().Author = call.Actor()
		return change(tx, r)
	})
}

// Change stores the next revision of a record, or the first of a blank one with a new ID, which change
// may replace. A retry of the same request by the same caller returns the revision that it made.
// change runs inside the transaction, so do slow work, such as hashing, before.
func (s Shelf[R]) Change(call op.Call, ledger *store.Store, edit Edit, request any, change func(store.Tx, R) error) (changed R, err error) {
	const longestOperationID = 150
	if err := store.CheckOperationID(edit.OperationID, longestOperationID); err != nil {
		return changed, err
	}
	operation := store.Operation{Scope: s.Kind, ID: edit.OperationID, Request: []any{call.Role, call.Session, edit, request}}
	err = ledger.Update(func(tx store.Tx) error {
		made, err := tx.Done(operation)
		if revision, id, repeated := strings.Cut(made, " "); repeated {
			number, _ := strconv.Atoi(revision)
			changed, err = s.GetRevision(tx, id, number)
			return err
		} else if err != nil {
			return err
		}
		if changed, err = s.toChange(tx, edit); err != nil {
			return err
		}
		if err := change(tx, changed); err != nil {
			return err
		}
		if err := s.Store(tx, changed); err != nil {
			return err
		}
		return tx.MarkDone(operation, fmt.Sprint(changed.meta().Revision, " ", changed.meta().ID))
	})
	return changed, err
}

func (s Shelf[R]) toChange(tx store.Tx, edit Edit) (R, error) {
	if edit.ID == "" {
		blank := reflect.New(reflect.TypeFor[R]().Elem()).Interface().(R)
		blank.meta().ID = uuid.NewString()
		return blank, nil
	}
	current, err := s.Get(tx, s.Expand(tx, edit.ID))
	if err == nil && current.meta().Revision != edit.Revision {
		err = store.StaleRevision(s.Kind, edit.Revision, current.meta().Revision)
	}
	return current, err
}

// Store dates a record and puts it. It is for the other records that a Change touches.
func (s Shelf[R]) Store(tx store.Tx, r R) error {
	m := r.meta()
	if m.UpdatedAt = time.Now().UTC(); m.Revision == 0 {
		m.CreatedAt = m.UpdatedAt
	}
	return s.Put(tx, r)
}

// CheckText refuses text of fewer than least characters, not counting spaces at its ends, or of more than most.
func CheckText(name, text string, least, most int) error {
	if utf8.RuneCountInString(strings.TrimSpace(text)) < least || utf8.RuneCountInString(text) > most {
		return op.Errorf(op.Invalid, "%s must have from %d to %d characters, not %d", name, least, most, utf8.RuneCountInString(strings.TrimSpace(text)))
	}
	return nil
}
