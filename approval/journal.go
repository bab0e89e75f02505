package approval

import (
	"log"
	"slices"
	"sync"
	"time"

	"omicos/internal/op"
	"omicos/store"
)

// flushAfter is how long an entry that no decision hangs on may wait, so that granted calls share commits.
const flushAfter = 250 * time.Millisecond

// retry leads from a call's retry key to its request.
type retry struct {
	store.Header
	Request string `json:"request"`
}

var (
	requests = store.Table[*record]{Kind: "approval"}
	retries  = store.Table[*retry]{Kind: "approval retry", Quiet: true}
)

// journal is the log of decisions.
type journal struct {
	ledger *store.Store

	mu sync.Mutex
	// unwritten is oldest first. A later state of a request follows its earlier one.
	unwritten []record
	timer     *time.Timer
	closed    bool
}

// now returns once a record is durable.
func (j *journal) now(r record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.flush(r)
}

// soon writes a record in the background. Reads see it at once.
func (j *journal) soon(r record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.unwritten = append(j.unwritten, r); j.timer != nil {
		return
	}
	j.timer = time.AfterFunc(flushAfter, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.timer = nil
		j.flushOrComplain()
	})
}

func (j *journal) close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.flushOrComplain()
	j.closed = true
}

// flushOrComplain keeps what it cannot write, for the next flush.
func (j *journal) flushOrComplain() {
	if err := j.flush(); err != nil {
		log.Print(err)
	}
}

// flush needs mu.
func (j *journal) flush(more ...record) error {
	all := slices.Concat(j.unwritten, more)
	if j.closed {
		return op.Errorf(op.Failed, "the project's host is stopping")
	} else if len(all) == 0 {
		return nil
	}
	err := j.ledger.Update(func(tx store.Tx) error {
		for _, r := range all {
			if err := put(tx, r); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		j.unwritten = nil
	}
	return err
}

func put(tx store.Tx, r record) error {
	r.Revision = 0
	if earlier, err := requests.Get(tx, r.ID); err == nil {
		r.Revision = earlier.Revision
	}
	if err := requests.Put(tx, &r); err != nil || !r.stands() {
		return err
	}
	if err := retries.Delete(tx, r.retryKey()); err != nil {
		return err
	}
	return retries.Put(tx, &retry{store.Header{ID: r.retryKey()}, r.ID})
}

// stands reports whether the decision also answers a retry. One whose call failed, or never
// returned, does not: nothing may have happened, and an approval covers one call.
func (r *record) stands() bool { return r.OperationID != "" && (r.State == Denied || r.Answered) }

// lookup returns the latest unwritten record that matches, or else what stored finds.
func (j *journal) lookup(matches func(*record) bool, stored func(store.Tx) (*record, error)) (found *record, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for i := len(j.unwritten) - 1; i >= 0; i-- {
		if matches(&j.unwritten[i]) {
			return new(j.unwritten[i]), nil
		}
	}
	err = j.ledger.View(func(tx store.Tx) (err error) {
		found, err = stored(tx)
		return err
	})
	return found, err
}

func (j *journal) get(id string) (Request, error) {
	found, err := j.lookup(func(r *record) bool { return r.ID == id }, func(tx store.Tx) (*record, error) { return requests.Get(tx, id) })
	if op.CodeOf(err) == op.NotFound {
		return Request{}, op.Errorf(op.NotFound, "there is no request %q; omicos approvals lists them", id)
	} else if err != nil {
		return Request{}, err
	}
	return found.Request, nil
}

func (j *journal) has(id string) bool {
	_, err := j.get(id)
	return err == nil
}

// settled returns the request whose decision answers a retry, or nil.
func (j *journal) settled(key string) (*record, error) {
	return j.lookup(func(r *record) bool { return r.stands() && r.retryKey() == key }, func(tx store.Tx) (*record, error) {
		if !retries.Has(tx, key) {
			return nil, nil
		}
		link, err := retries.Get(tx, key)
		if err != nil {
			return nil, err
		}
		return requests.Get(tx, link.Request)
	})
}

func (j *journal) page(before string) (page store.Page[Request], err error) {
	j.mu.Lock()
	j.flushOrComplain()
	j.mu.Unlock()
	err = j.ledger.View(func(tx store.Tx) error {
		stored, err := requests.Page(tx, store.Query[*record]{Before: before})
		for _, r := range stored.Items {
			page.Items = append(page.Items, r.brief())
		}
		page.Next = stored.Next
		return err
	})
	return page, err
}
