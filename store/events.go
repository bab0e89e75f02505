package store

import (
	"context"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/op"
)

const (
	eventsBucket = "events"
	eventsAtOnce = 1000
	// KeptEvents is how far back a view can resume.
	KeptEvents = 20_000
)

// Event says that a record changed. Numbers rise by one, but a salvage skips one.
type Event struct {
	Number   uint64    `json:"number"`
	At       time.Time `json:"at"`
	Kind     string    `json:"kind"`
	ID       string    `json:"id"`
	Revision int       `json:"revision"`
}

func (tx Tx) emit(event Event) error {
	events, err := tx.appended(eventsBucket)
	if err != nil {
		return err
	}
	if event.Number, err = events.NextSequence(); err != nil {
		return err
	}
	event.At = time.Now().UTC()
	// The oldest go some at a time, so that few commits have their page to write.
	for old := event.Number - KeptEvents - 99; event.Number > KeptEvents && event.Number%100 == 0 && old <= event.Number-KeptEvents; old++ {
		if err := events.Delete(number(old)); err != nil {
			return err
		}
	}
	return tx.put(eventsBucket, number(event.Number), jsonx.Raw(event))
}

// LastEvent is the number of the latest event, or zero.
func (tx Tx) LastEvent() uint64 { return tx.bolt.Bucket([]byte(eventsBucket)).Sequence() }

// Events returns the next events after that number. With wait, it waits until there is one.
// If some would be missed, that is a conflict, and the view must read everything afresh.
func (s *Store) Events(ctx context.Context, after uint64, wait bool) ([]Event, error) {
	for {
		seen, _ := s.commits.Now()
		var found []Event
		err := s.View(func(tx Tx) error {
			if after != tx.LastEvent() && tx.stored(eventsBucket, number(after+1)) == nil {
				return op.Errorf(op.Conflict, "the events after number %d are not kept; take a new snapshot", after)
			}
			cursor := tx.bolt.Bucket([]byte(eventsBucket)).Cursor()
			for key, value := cursor.Seek(number(after + 1)); key != nil && len(found) < eventsAtOnce; key, value = cursor.Next() {
				var event Event
				if err := jsonx.Unmarshal(unlabelled(value), &event); err != nil {
					return err
				}
				found = append(found, event)
			}
			return nil
		})
		if err != nil || len(found) > 0 || !wait {
			return found, err
		}
		if _, err := s.commits.Wait(ctx, seen); err != nil {
			return nil, err
		}
	}
}
