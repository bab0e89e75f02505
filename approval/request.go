package approval

import (
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/store"
)

// State is what became of a request.
type State string

// A request goes from Waiting to one of the others, once.
const (
	Waiting  State = "waiting"
	Approved State = "approved"
	// Granted was let through by a standing grant.
	Granted State = "granted"
	Denied  State = "denied"
	// Expired got no answer in time. Withdrawn was given up by whoever asked.
	Expired   State = "expired"
	Withdrawn State = "withdrawn"
)

// Request is one question to the owner. What it shows never changes: another question has another ID.
type Request struct {
	store.Header
	// From is an agent, or for a standing request a feature, with its Kind and Name.
	From op.Actor `json:"from"`
	// Tool is empty in a standing request, for which there are no grants.
	Tool        string `json:"tool,omitempty"`
	OperationID string `json:"operationId,omitempty"`
	// Preview has no parts in a list; OpGet gives them.
	op.Preview
	// Headline is the first line of the first part, for lists.
	Headline string    `json:"headline,omitempty"`
	AskedAt  time.Time `json:"askedAt"`
	// ExpiresAt is zero in a standing request.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`

	State     State     `json:"state"`
	DecidedAt time.Time `json:"decidedAt,omitzero"`
	DecidedBy op.Actor  `json:"decidedBy,omitzero"`
	Reason    string    `json:"reason,omitempty"`
	// Grant is the one that covered the call, or that was made with its approval.
	Grant string `json:"grant,omitempty"`
	// Failure is the error of a call that was let through.
	Failure string `json:"failure,omitempty"`
}

func (r Request) brief() Request {
	r.Parts = nil
	return r
}

// record is a decided request as the ledger holds it.
type record struct {
	Request
	// Arguments is the hash of a call's tool and arguments, and Pinned what its preview added to them.
	Arguments string       `json:"arguments,omitempty"`
	Pinned    jsonx.Object `json:"pinned,omitempty"`
	// Answered says that the call returned a result, so that a retry only fetches it.
	Answered bool `json:"answered,omitzero"`
}

// Verdict is the owner's answer.
type Verdict struct {
	Approve bool `json:"approve"`
	// Reason goes to whoever asked.
	Reason string `json:"reason,omitempty"`
}

// Grant lets one agent call some tools unasked, for a time.
type Grant struct {
	ID        string    `json:"id"`
	Agent     op.Actor  `json:"agent"`
	Tools     []string  `json:"tools"`
	By        op.Actor  `json:"by"`
	GrantedAt time.Time `json:"grantedAt"`
	ExpiresAt time.Time `json:"expiresAt"`
}
