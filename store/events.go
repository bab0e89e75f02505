package store

import (
	"context"
	"time"

	"omicos/internal/jsonx"
)

const (
	eventsBucket = "events"
	eventsAtOnce = 1000
)

// Event says that a record changed. Numbers start at 1 and have no gaps.
type Event struct {
	Number   uint64    `json:"number"`
	At       time.Time `json:"at"`
	Kind     string    `json:"kind"`
	ID       string    `json:"id"`
	Revision int       `json:"revision"`
}

func (tx Tx) emit(event Event) (err error) {
	events := tx.bolt.Bucket([]byte(eventsBucket))
	events.FillPercent = 1 // only ever appended to
	if event.Number, err = events.NextSequence(); err != nil {
		return err
	}
	event.At = time.Now().UTC()
	return events.Put(number(event.Number), jsonx.Raw(event))
}

// LastEvent is the number of the latest event, or zero.
func (tx Tx) LastEvent() uint64 { return tx.bolt.Bucket([]byte(eventsBucket)).Sequence() }

// Events returns the next events after that number. With wait, it waits until there is one.
func (s *Store) Events(ctx context.Context, after uint64, wait bool) ([]Event, error) {
	for {
		seen, _ := s.commits.Now()
		var found []Event
		err := s.View(func(tx Tx) error {
			cursor := tx.bolt.Bucket([]byte(eventsBucket)).Cursor()
			for key, value := cursor.Seek(number(after + 1)); key != nil && len(found) < eventsAtOnce; key, value = cursor.Next() {
				var event Event
				if err := jsonx.Unmarshal(value, &event); err != nil {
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
