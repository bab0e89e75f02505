package execution

import (
	"cmp"
	"strings"
	"time"

	"omicos/store"
)

// expiry says that the owner has pruned the long outputs and the figures' copies of executions that ended before a time.
type expiry struct {
	store.Header
	Before time.Time `json:"before"`
}

const expiryID = "outputs"

var expiries = store.Table[*expiry]{Kind: "expiry", Quiet: true}

func expiryIn(tx store.Tx) *expiry {
	if found, err := expiries.Get(tx, expiryID); err == nil {
		return found
	}
	return &expiry{Header: store.Header{ID: expiryID}}
}

func (r *record) endedBefore(then time.Time) bool { return !r.State.Active() && r.EndedAt.Before(then) }

// Expire records such a pruning.
func (s *Service) Expire(before time.Time) error {
	return s.ledger.Update(func(tx store.Tx) error {
		last := expiryIn(tx)
		if !last.Before.Before(before) {
			return nil
		}
		last.Before = before.UTC()
		return expiries.Put(tx, last)
	})
}

// Lapse is what the executions before some time no longer keep.
type Lapse struct {
	// Outputs are the executions whose output is in a file.
	Outputs []string
	ended   map[string]bool
	// unsaved has the hashes of the figures that only their executions cite.
	unsaved store.Mentions
}

// Lapsed finds the executions that ended before then, or before an earlier pruning's time.
func Lapsed(tx store.Tx, before time.Time) (Lapse, error) {
	lapse := Lapse{ended: map[string]bool{}, unsaved: store.Mentions{}}
	if earlier := expiryIn(tx).Before; earlier.After(before) {
		before = earlier
	}
	if before.IsZero() {
		return lapse, nil
	}
	err := eachReceipt(tx, func(r *record) error {
		if !r.endedBefore(before) {
			return nil
		}
		if lapse.ended[r.ID] = true; r.LogBytes > 0 {
			lapse.Outputs = append(lapse.Outputs, r.ID)
		}
		for _, a := range r.Artifacts {
			lapse.unsaved.Await(a.SHA256)
		}
		return nil
	})
	return lapse, cmp.Or(err, lapse.unsaved.StrikeOff(tx, func(kind, _ string) bool {
		return kind == receipts.Kind || kind == captures.Kind || kind == copies.Kind
	}))
}

// Ignores is true for a record that must not keep the files that it cites.
func (l Lapse) Ignores(kind, id string) bool {
	executionID, figure, _ := strings.Cut(id, ".")
	return kind == copies.Kind && l.ended[executionID] && l.unsaved.Awaits(figure)
}
