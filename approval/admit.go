package approval

import (
	"cmp"
	"strconv"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/store"
)

const (
	// defaultWait ends before the 60 s after which many MCP clients give up, so that the agent hears why.
	defaultWait     = 45 * time.Second
	defaultWaitSeen = 5 * time.Minute
	// maxWaiting is for each agent.
	maxWaiting     = 32
	maxOperationID = 200
)

// Admit runs an agent's call if the owner approves it or a grant covers it, and otherwise fails with
// op.Denied. The registry's tools come here by themselves; call it for a tool that is not one of them.
// The request is withdrawn when call ends, and the agent's grants when call.Connection does.
func (q *Queue) Admit(call op.Call, attempt op.Attempt) (result any, err error) {
	if err := call.Forbidden(attempt.Tool); err != nil {
		return nil, err
	}
	if attempt.OperationID != "" {
		if err := store.CheckOperationID(attempt.OperationID, maxOperationID); err != nil {
			return nil, err
		}
	}
	asked := record{Request: Request{From: call.Actor(), Tool: attempt.Tool, OperationID: attempt.OperationID}}
	asked.Arguments = store.Hash(append([]byte(attempt.Tool), attempt.Arguments...))
	q.mu.Lock()
	e, err := q.rejoin(asked)
	q.mu.Unlock()
	if e == nil && err == nil {
		e, err = q.ask(call, attempt, asked)
	}
	if err != nil {
		return nil, err
	}
	ran := false
	defer func() { q.leave(e, ran, err) }()
	caller := *call.Caller
	if caller.Consent, err = q.await(call, e); err != nil {
		return nil, err
	}
	if call.Caller = &caller; e.run != nil {
		result, err = e.run(call)
	} else {
		result, err = attempt.Repeat(call, e.Pinned)
	}
	ran = true
	return result, err
}

// retryKey is empty for a call that cannot be retried.
func (r *record) retryKey() string {
	if r.OperationID == "" {
		return ""
	}
	return strconv.Quote(r.From.Session) + r.Tool + "/" + r.OperationID
}

// rejoin returns the entry of a call's earlier try, if that still waits or its decision stands. It needs mu.
func (q *Queue) rejoin(asked record) (*entry, error) {
	key := asked.retryKey()
	if key == "" {
		return nil, nil
	}
	e := q.calls[key]
	if e == nil {
		earlier, err := q.log.settled(key)
		if earlier == nil || earlier.State == Denied && earlier.Arguments != asked.Arguments {
			return nil, err // a denied call used up nothing, so a corrected one may take its ID
		}
		e = &entry{record: *earlier, decided: make(chan struct{})}
		if close(e.decided); e.State != Denied {
			e.consent = e.approval()
		}
	}
	if e.Arguments != asked.Arguments {
		return nil, op.Errorf(op.Conflict, "the operation ID %q was already used for another request; choose a new one", asked.OperationID)
	}
	e.waiters++
	return e, nil
}

// ask makes the entry of a new call, unless a retry of it has got there first.
func (q *Queue) ask(call op.Call, attempt op.Attempt, asked record) (e *entry, err error) {
	preview := bare(attempt)
	if attempt.Explain != nil {
		if preview, asked.Pinned, err = attempt.Explain(call); err != nil {
			return nil, err
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if e, err = q.rejoin(asked); e != nil || err != nil {
		return e, err
	}
	if q.closed {
		return nil, op.Errorf(op.Denied, "the project's host is stopping; nothing was done")
	}
	e = q.newEntry(asked.From, preview)
	e.Tool, e.OperationID, e.Arguments, e.Pinned = asked.Tool, asked.OperationID, asked.Arguments, asked.Pinned
	e.run, e.waiters, e.connection = attempt.Run, 1, call.Connection.Done()
	if grant, covered := q.grants.covering(e); covered {
		e.letThrough(grant)
		close(e.decided)
		q.endWith(e.connection, grant)
	} else if err := q.hold(call, e); err != nil {
		return nil, err
	}
	if key := e.retryKey(); key != "" {
		q.calls[key] = e
	}
	return e, nil
}

// hold puts a call in the queue. It needs mu.
func (q *Queue) hold(call op.Call, e *entry) error {
	others := 0
	for _, other := range q.waiting {
		if other.askedBy(e.From.Session) {
			others++
		}
	}
	if others >= maxWaiting {
		return op.Errorf(op.Denied, "%d of your requests already wait for the owner; nothing was done", others)
	}
	settings := call.Settings.Agents
	wait := cmp.Or(seconds(settings.Wait), defaultWait)
	e.ExpiresAt, e.patience = e.AskedAt.Add(wait), cmp.Or(seconds(settings.WaitSeen), defaultWaitSeen)
	q.enqueue(e)
	return nil
}

func seconds(n float64) time.Duration {
	return time.Duration(max(0, min(n, 1e9)) * float64(time.Second))
}

// await returns once the call may run, or with the reason why it may not.
func (q *Queue) await(call op.Call, e *entry) (*op.Consent, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for e.State == Waiting {
		left := time.Until(e.ExpiresAt)
		if err := call.Err(); err != nil {
			return nil, err
		} else if left <= 0 {
			q.lapse(e, Expired, "")
			break
		}
		q.mu.Unlock()
		select {
		case <-e.decided:
		case <-call.Done():
		case <-time.After(left):
		}
		q.mu.Lock()
	}
	if e.consent == nil {
		return nil, e.refusal(q.grants.project.Root)
	}
	return e.consent, nil
}

// leave is the end of one waiter's part in a call.
func (q *Queue) leave(e *entry, ran bool, failure error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if ran && !e.Answered {
		if e.Answered, e.Failure = failure == nil, ""; failure != nil {
			e.Failure = failure.Error()
		}
		q.log.soon(e.record)
		q.changes.Bump()
	}
	if e.waiters--; e.waiters > 0 {
		return
	}
	if e.State == Waiting {
		q.lapse(e, Withdrawn, "the agent stopped waiting")
	}
	if key := e.retryKey(); q.calls[key] == e {
		delete(q.calls, key)
	}
}

func (r *record) refusal(root string) error {
	switch {
	case r.State == Expired:
		return op.Errorf(op.Denied, "the owner did not answer request %s within %s, so nothing was done. Ask them to open the Approvals pane "+
			"of `omicos tui` in %s, and then call again; or they can answer while you wait, with `omicos approvals` and `omicos approve ID`",
			r.ID, human.Duration(r.ExpiresAt.Sub(r.AskedAt)), root)
	case r.State == Withdrawn:
		return op.Errorf(op.Denied, "%s before the owner answered; nothing was done", r.Reason)
	case r.Reason != "":
		return op.Errorf(op.Denied, "the owner denied %s, so nothing was done. Their reason: %s", r.Tool, r.Reason)
	}
	return op.Errorf(op.Denied, "the owner denied %s, so nothing was done. Ask them what they want instead", r.Tool)
}

func (r *record) approval() *op.Consent {
	return &op.Consent{Request: r.ID, By: r.DecidedBy.Name, At: r.DecidedAt, Note: r.Reason}
}

func (e *entry) letThrough(grant Grant) {
	e.State, e.Grant, e.DecidedBy, e.DecidedAt = Granted, grant.ID, grant.By, time.Now().UTC()
	e.consent = &op.Consent{Request: e.ID, Grant: grant.ID, By: grant.By.Name, At: grant.GrantedAt}
}
