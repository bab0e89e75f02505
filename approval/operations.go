package approval

import (
	"time"

	"omicos/internal/op"
	"omicos/store"
)

// WatchInput waits for a version other than Seen. Zero answers at once.
type WatchInput struct {
	Seen uint64 `json:"seen"`
}

// Overview is all that waits, oldest first, and the grants in force.
type Overview struct {
	Version uint64    `json:"version"`
	Waiting []Request `json:"waiting"`
	Grants  []Grant   `json:"grants"`
}

// ID names a request or a grant.
type ID struct {
	ID string `json:"id"`
}

// DecideInput answers a request.
type DecideInput struct {
	ID string `json:"id"`
	Verdict
	// Seconds, with an approval, also grants Tools to the agent for that long. No Tools means the request's own.
	Seconds float64  `json:"seconds,omitzero"`
	Tools   []string `json:"tools,omitempty"`
}

// LogInput selects a page of decisions.
type LogInput struct {
	Before string `json:"before,omitempty"`
}

// The operations. None is a tool.
var (
	OpWatch = op.Def[WatchInput, Overview]{Name: "approval.watch", Class: op.Read}
	// OpGet gives a request in full, whether it waits or has been decided.
	OpGet    = op.Def[ID, Request]{Name: "approval.get", Class: op.Read}
	OpLog    = op.Def[LogInput, store.Page[Request]]{Name: "approval.log", Class: op.Read}
	OpDecide = op.Def[DecideInput, Request]{Name: "approval.decide", Class: op.HumanOnly}
	// OpRevoke ends a grant. It only takes rights away, so a script may do it.
	OpRevoke = op.Def[ID, Grant]{Name: "approval.revoke", Class: op.Stop}
	// OpOwn gives an agent its own waiting requests.
	OpOwn = op.Def[op.None, []Request]{Name: "approval.own", Class: op.Read, Open: true}
	// OpGrantable names the tools that a grant can cover.
	OpGrantable = op.Def[op.None, []string]{Name: "approval.grantable", Class: op.Read}
)

// Register adds the package's operations.
func (q *Queue) Register(r op.Registry) {
	q.registry = r
	OpWatch.Handle(r, q.watch)
	OpGet.Handle(r, q.get)
	OpLog.Handle(r, func(_ op.Call, in LogInput) (store.Page[Request], error) { return q.log.page(in.Before) })
	OpDecide.Handle(r, q.decide)
	OpRevoke.Handle(r, q.revoke)
	OpOwn.Handle(r, q.own)
	OpGrantable.Handle(r, func(op.Call, op.None) ([]string, error) { return q.grantable(), nil })
}

func (q *Queue) watch(call op.Call, in WatchInput) (Overview, error) {
	version, err := q.changes.Wait(call, in.Seen)
	if err != nil {
		return Overview{}, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	overview := Overview{Version: version, Grants: q.grants.inForce(time.Now())}
	for _, e := range q.waiting {
		e.shownTo(call.Caller)
		overview.Waiting = append(overview.Waiting, e.brief())
	}
	return overview, nil
}

func (q *Queue) own(call op.Call, _ op.None) (own []Request, _ error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range q.waiting {
		if e.askedBy(call.Session) {
			own = append(own, e.brief())
		}
	}
	return own, nil
}

func (q *Queue) get(call op.Call, in ID) (Request, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e := q.find(in.ID); e != nil {
		e.shownTo(call.Caller)
		return e.Request, nil
	}
	return q.log.get(in.ID)
}

func (q *Queue) grantable() (tools []string) {
	for _, tool := range q.registry.Tools() {
		if tool.Class == op.Approval {
			tools = append(tools, tool.Name)
		}
	}
	return tools
}
