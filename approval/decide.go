package approval

import (
	"slices"
	"time"
	"unicode/utf8"

	"omicos/internal/op"
)

const maxReason = 4000

func (q *Queue) decide(call op.Call, in DecideInput) (Request, error) {
	if utf8.RuneCountInString(in.Reason) > maxReason {
		return Request{}, op.Errorf(op.Invalid, "a reason can have at most %d characters", maxReason)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	e := q.find(in.ID)
	switch {
	case e == nil:
		earlier, err := q.log.get(in.ID)
		if err != nil {
			return Request{}, err
		}
		return Request{}, op.Errorf(op.Conflict, "request %s no longer waits: it is %s", in.ID, earlier.State)
	case (in.Seconds != 0 || len(in.Tools) > 0) && (!in.Approve || e.standing != nil):
		return Request{}, op.Errorf(op.Invalid, "a grant goes only with the approval of an agent's call")
	case e.standing != nil:
		return q.decideStanding(call, e, in.Verdict)
	}
	decided := e.with(call, in.Verdict)
	var grant Grant
	if in.Seconds != 0 || len(in.Tools) > 0 {
		var err error
		if grant, err = q.newGrant(e, decided.DecidedBy, in); err != nil {
			return Request{}, err
		}
		decided.Grant = grant.ID
		if err := q.grants.add(grant); err != nil {
			return Request{}, err
		}
	}
	// An approval that cannot be recorded does not count. A denial always does.
	if err := q.log.now(decided); err != nil && in.Approve {
		_ = q.grants.remove(grant.ID)
		return Request{}, err
	} else if err != nil {
		q.log.soon(decided)
	}
	if e.Request = decided.Request; in.Approve {
		e.consent = e.approval()
	}
	q.dequeue(e)
	if grant.ID != "" {
		q.log.soon(grant.record())
		q.announceExpiry(grant)
		q.endWith(e.connection, grant)
		q.releaseCovered()
	}
	return e.brief(), nil
}

// with returns the record as decided.
func (r record) with(call op.Call, verdict Verdict) record {
	r.State, r.Reason, r.DecidedBy, r.DecidedAt = Denied, verdict.Reason, call.Actor(), time.Now().UTC()
	if verdict.Approve {
		r.State = Approved
	}
	return r
}

// releaseCovered lets through the waiting calls that a new grant covers. It needs mu.
func (q *Queue) releaseCovered() {
	for _, e := range slices.Clone(q.waiting) {
		if grant, covered := q.grants.covering(e); covered {
			e.letThrough(grant)
			q.log.soon(e.record)
			q.dequeue(e)
		}
	}
}
