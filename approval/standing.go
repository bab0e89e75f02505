package approval

import (
	"reflect"

	"omicos/internal/op"
)

// Standing is a question that a feature puts to the owner, such as a pipeline's gate. It does not
// expire and no grant covers it. The feature keeps what it asks about, and posts it again in a new host.
type Standing struct {
	// Key names the question within the project, such as "pipeline/RUN/EPOCH/STEP".
	Key string
	// From says who asks, such as {Kind: "pipeline", Name: "QC"}.
	From    op.Actor
	Preview op.Preview
	// Decide carries out the answer, with no lock of the queue held, so it may call the Queue.
	// If it fails, the owner sees the error and the request waits on, unless it was withdrawn.
	Decide func(op.Call, Verdict) error
}

// Post puts a question in the queue, and returns its request's ID. One with the same key is kept if it shows the same, and else withdrawn.
func (q *Queue) Post(question Standing) string {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e := q.posted(question.Key); e != nil {
		if reflect.DeepEqual(e.Preview, question.Preview) {
			e.standing = &question
			return e.ID
		}
		q.lapse(e, Withdrawn, "what it showed has changed")
	}
	e := q.newEntry(question.From, question.Preview)
	e.standing = &question
	q.enqueue(e)
	return e.ID
}

// Withdraw takes back a question, if it waits, and logs why.
func (q *Queue) Withdraw(key, reason string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e := q.posted(key); e != nil {
		q.lapse(e, Withdrawn, reason)
	}
}

// Settle logs an answer that the feature got another way, such as by a tool, and takes the question out of the queue.
func (q *Queue) Settle(call op.Call, key string, verdict Verdict) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e := q.posted(key); e != nil {
		e.record = e.with(call, verdict)
		q.log.soon(e.record)
		q.dequeue(e)
	}
}

func (q *Queue) posted(key string) *entry {
	return q.first(func(e *entry) bool { return e.standing != nil && e.standing.Key == key })
}

// decideStanding needs mu, and lets go of it while the feature acts.
func (q *Queue) decideStanding(call op.Call, e *entry, verdict Verdict) (Request, error) {
	if e.deciding {
		return Request{}, op.Errorf(op.Conflict, "request %s is being answered in another place", e.ID)
	}
	decided := e.with(call, verdict)
	if err := q.carryOut(call, e, verdict); err != nil {
		return Request{}, err
	}
	// Acting on the answer may have withdrawn the question; the log must still have the answer.
	waited := e.State == Waiting
	e.record = decided
	if q.log.now(decided) != nil {
		q.log.soon(decided)
	}
	if waited {
		q.dequeue(e)
	}
	return e.brief(), nil
}

func (q *Queue) carryOut(call op.Call, e *entry, verdict Verdict) error {
	decide := e.standing.Decide
	e.deciding = true
	q.mu.Unlock()
	defer func() {
		q.mu.Lock()
		e.deciding = false
	}()
	return decide(call, verdict)
}
