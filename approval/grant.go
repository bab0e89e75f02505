package approval

import (
	"log"
	"slices"
	"strings"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
)

// MaxGrant is the longest that a grant can last.
const MaxGrant = 24 * time.Hour

// newGrant checks what the owner wants to grant to a request's agent.
func (q *Queue) newGrant(e *entry, by op.Actor, in DecideInput) (Grant, error) {
	if !(in.Seconds > 0 && in.Seconds <= MaxGrant.Seconds()) {
		return Grant{}, op.Errorf(op.Invalid, "a grant needs a time, of at most %.0f hours", MaxGrant.Hours())
	}
	tools, known := slices.Compact(slices.Sorted(slices.Values(in.Tools))), q.grantable()
	if len(tools) == 0 {
		tools = []string{e.Tool}
	}
	for _, tool := range tools {
		if tool != e.Tool && !slices.Contains(known, tool) {
			return Grant{}, op.Errorf(op.Invalid, "%q is not a tool that needs approval; omicos call lists the tools", tool)
		}
	}
	now := time.Now().UTC()
	return Grant{ID: q.newID(), Agent: e.From, Tools: tools, By: by, GrantedAt: now, ExpiresAt: now.Add(seconds(in.Seconds))}, nil
}

// announceExpiry tells the screens when a grant has run out.
func (q *Queue) announceExpiry(grant Grant) {
	time.AfterFunc(time.Until(grant.ExpiresAt), func() { q.changes.Bump() })
}

// endWith revokes a grant when its agent disconnects. It needs mu.
func (q *Queue) endWith(connection <-chan struct{}, grant Grant) {
	if q.grants.followed[grant.ID] {
		return
	}
	q.grants.followed[grant.ID] = true
	go func() {
		select {
		case <-connection:
		case <-time.After(time.Until(grant.ExpiresAt)):
			return
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.closed {
			return // it is the host that left, and the agent will connect to the next
		}
		if _, err := q.endGrant(grant.ID, op.Actor{}, "the agent disconnected"); err != nil && op.CodeOf(err) != op.NotFound {
			log.Print(err)
		}
	}()
}

func (q *Queue) revoke(call op.Call, in ID) (Grant, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.endGrant(in.ID, call.Actor(), "revoked")
}

// endGrant needs mu.
func (q *Queue) endGrant(id string, by op.Actor, reason string) (Grant, error) {
	for _, grant := range q.grants.inForce(time.Now()) {
		if grant.ID == id {
			ended := grant.record()
			ended.State, ended.Reason, ended.DecidedBy, ended.DecidedAt = Withdrawn, reason, by, time.Now().UTC()
			q.log.soon(ended)
			q.changes.Bump()
			return grant, q.grants.remove(id)
		}
	}
	return Grant{}, op.Errorf(op.NotFound, "there is no grant %q in force; omicos approvals lists them", id)
}

// record is the grant's entry in the log, which tells of it and gives no rights.
func (g Grant) record() record {
	tools := strings.Join(g.Tools, ", ")
	r := record{Request: Request{From: g.Agent, Headline: tools, AskedAt: g.GrantedAt, ExpiresAt: g.ExpiresAt, State: Granted, DecidedAt: g.GrantedAt, DecidedBy: g.By}}
	r.ID, r.Title = g.ID, "Go on unasked for "+human.Duration(g.ExpiresAt.Sub(g.GrantedAt))
	r.Parts = []op.Part{{Label: "granted by " + g.By.String(), Text: tools}}
	return r
}
