package record

import (
	"slices"
	"strings"
	"time"

	"omicos/internal/op"
)

// Draft is the state of a record that nobody has reviewed since it was last saved.
const Draft = "draft"

// Review is the owner's word on one revision. It attests to a decision, not to the science.
type Review struct {
	State string    `json:"state"`
	Actor *op.Actor `json:"actor,omitempty"`
	Note  string    `json:"note,omitempty"`
	At    time.Time `json:"at,omitzero"`
	// AssessedDigest is that of the revision which the owner saw.
	AssessedDigest string `json:"assessedDigest,omitempty"`
}

// Decision is the input of an operation by which the owner reviews a record.
type Decision struct {
	Edit
	State string `json:"state"`
	Note  string `json:"note"`
}

// Review checks a decision on a record, which must be for one of some states and have a note.
func (d Decision) Review(call op.Call, of Record, longestNote int, states ...string) (Review, error) {
	if of.meta().Revision == 0 || !slices.Contains(states, d.State) {
		return Review{}, op.Errorf(op.Invalid, "a review names a record, and here makes it %s", strings.Join(states, " or "))
	}
	return Review{d.State, new(call.Actor()), d.Note, time.Now().UTC(), of.meta().Digest}, CheckText("a review's note", d.Note, 1, longestNote)
}
