// Package approval is the one queue of all that waits for the owner's decision: calls of agents,
// which wait a bounded time, and standing requests of other features, which wait until answered.
//
// It prevents accidents. It is no sandbox against code that runs as the same user.
package approval

import (
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/watch"
	"omicos/store"
)

const headlineWidth = 120

// Queue holds a project's requests. It implements op.Gate and feature.Worker.
type Queue struct {
	registry op.Registry
	changes  watch.Version
	log      *journal

	mu      sync.Mutex
	waiting []*entry
	// calls holds those with an operation ID, from their arrival until the log has their outcome.
	calls  map[string]*entry
	grants grants
	closed bool
}

// entry is a request in this host. The Queue's mu guards it.
type entry struct {
	record
	// decided closes when the state leaves Waiting.
	decided chan struct{}

	// For a call. run is the one that was shown; an entry read back from the log has none.
	run        func(op.Call) (any, error)
	connection <-chan struct{}
	waiters    int
	// patience is how long it waits once a person has seen it.
	patience time.Duration
	consent  *op.Consent

	// For a standing request:
	standing *Standing
	deciding bool
}

// New returns an empty queue.
func New(p project.Project, ledger *store.Store) *Queue {
	return &Queue{log: &journal{ledger: ledger}, calls: map[string]*entry{}, grants: grants{project: p}}
}

// Start puts the queue before every approval-class tool of the registry.
func (q *Queue) Start() error {
	q.registry.Guard(q)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.grants.load()
	for _, grant := range q.grants.all {
		q.announceExpiry(grant)
	}
	return nil
}

// Work is empty: a call has its client, and a standing request its feature, to keep the host.
func (q *Queue) Work() string { return "" }

// Close fails all waiting calls, and completes the log.
func (q *Queue) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	for _, e := range slices.Clone(q.waiting) {
		if e.standing == nil {
			q.lapse(e, Withdrawn, "the project's host stopped")
		}
	}
	q.log.close()
}

// newEntry needs mu.
func (q *Queue) newEntry(from op.Actor, preview op.Preview) *entry {
	e := &entry{decided: make(chan struct{})}
	e.From, e.Preview, e.State, e.AskedAt = from, preview, Waiting, time.Now().UTC()
	if len(preview.Parts) > 0 {
		e.Headline = human.Headline(preview.Parts[0].Text, headlineWidth)
	}
	e.ID = q.newID()
	return e
}

// newID names a request or a grant, in few enough letters to type. It needs mu.
func (q *Queue) newID() string {
	for {
		if id := uuid.NewString()[:8]; q.find(id) == nil && !q.log.has(id) {
			return id
		}
	}
}

// find returns a waiting entry, or nil. It needs mu.
func (q *Queue) find(id string) *entry {
	return q.first(func(e *entry) bool { return e.ID == id })
}

func (q *Queue) first(matches func(*entry) bool) *entry {
	if at := slices.IndexFunc(q.waiting, matches); at >= 0 {
		return q.waiting[at]
	}
	return nil
}

// enqueue needs mu.
func (q *Queue) enqueue(e *entry) {
	q.waiting = append(q.waiting, e)
	q.changes.Bump()
}

// dequeue wakes whoever waits for an entry that has its final state. It needs mu.
func (q *Queue) dequeue(e *entry) {
	q.waiting = slices.DeleteFunc(q.waiting, func(other *entry) bool { return other == e })
	close(e.decided)
	q.changes.Bump()
}

// lapse ends a request that nobody decided. It needs mu.
func (q *Queue) lapse(e *entry, state State, reason string) {
	e.State, e.Reason, e.DecidedAt = state, reason, time.Now().UTC()
	delete(q.calls, e.retryKey()) // so that a retry asks afresh
	q.log.soon(e.record)
	q.dequeue(e)
}

func (e *entry) askedBy(session string) bool { return e.standing == nil && e.From.Session == session }

// shownTo gives a person the time to read.
func (e *entry) shownTo(caller *op.Caller) {
	if later := e.AskedAt.Add(e.patience); e.standing == nil && caller.Reserved(op.HumanOnly) == nil && later.After(e.ExpiresAt) {
		e.ExpiresAt = later
	}
}
