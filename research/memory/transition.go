package memory

import (
	"cmp"
	"time"

	"omicos/internal/op"
	"omicos/record"
	"omicos/research/review"
	"omicos/store"
)

// The actions of a transition.
const (
	Confirm  = "confirm"
	Withdraw = "withdraw"
	Move     = "move"
)

// TransitionInput is the arguments of omicos_memory_transition.
type TransitionInput struct {
	ID                  string `json:"id" jsonschema:"the entry"`
	Revision            int    `json:"revision" jsonschema:"the revision that you read"`
	Action              string `json:"action" jsonschema:"confirm, withdraw or move"`
	OperationID         string `json:"operation_id" jsonschema:"your own ID for this call; a retry with the same ID does nothing twice"`
	ParentID            string `json:"parent_id,omitempty" jsonschema:"with move, the new topic; none is the top"`
	Reason              string `json:"reason,omitempty" jsonschema:"kept with the decision"`
	SupersedeSources    bool   `json:"supersede_sources,omitzero" jsonschema:"when confirming a summary, retire the entries that it sums up"`
	AllowScopePromotion bool   `json:"allow_scope_promotion,omitzero" jsonschema:"when confirming, let content of one session be seen by others"`
}

// mayDecide keeps code in a kernel from deciding. An agent has passed the owner's approval.
func mayDecide(call op.Call) error {
	if call.Role != op.Owner {
		return nil
	}
	return call.Reserved(op.OwnerOnly)
}

func (s *Service) transition(call op.Call, in TransitionInput) (*Entry, error) {
	if err := mayDecide(call); err != nil {
		return nil, err
	} else if in.ID == "" {
		return nil, notFound(in.ID)
	}
	return s.Amend(call, record.Edit{OperationID: in.OperationID, ID: in.ID, Revision: in.Revision}, in, func(tx store.Tx, e *Entry) error {
		retired, err := newTree(tx, call).transition(e, in, call.Actor())
		for _, source := range retired {
			source.Revision-- // the tree has seen it as it will be
			err = cmp.Or(err, Kind.Store(tx, source), Kind.Track(tx, source))
		}
		return err
	})
}

// transition changes an entry, and returns the others that it retires. It stores nothing.
func (t *tree) transition(e *Entry, in TransitionInput, by op.Actor) (retired []*Entry, err error) {
	decision := &record.Review{Actor: &by, Note: in.Reason, At: time.Now().UTC(), AssessedDigest: e.Digest}
	switch err := record.CheckText("the reason", in.Reason, 0, review.MaxNote); {
	case !t.visible(e):
		return nil, notFound(in.ID)
	case err != nil:
		return nil, err
	case in.SupersedeSources && (in.Action != Confirm || e.Kind != Summary):
		return nil, op.Errorf(op.Invalid, "only confirming a summary supersedes its sources")
	case in.Action == Move:
		e.ParentID = in.ParentID
		return nil, t.place(e, e.Kind == Topic)
	case in.Action == Withdraw && e.State != review.Withdrawn:
		e.State, e.Review, decision.State = review.Withdrawn, decision, review.Withdrawn
		return nil, nil
	case in.Action != Confirm && in.Action != Withdraw:
		return nil, op.Errorf(op.Invalid, "the action is confirm, withdraw or move, not %q", in.Action)
	case e.State != Proposed:
		return nil, op.Errorf(op.Conflict, "this memory is %s; editing it proposes it again", e.State)
	case e.SharesSession && !in.AllowScopePromotion:
		return nil, op.Errorf(op.Denied, "this shares what was noted for one session with others, which needs allow_scope_promotion (--share)")
	}
	if in.SupersedeSources {
		if retired, err = t.retireSources(e); err != nil {
			return nil, err
		}
	}
	if id := t.brokenSource(e); id != "" {
		return nil, op.Errorf(op.Conflict, "it would be out of date at once, through its source %.8s, so nothing was changed; edit its sources", id)
	}
	e.State, e.Review, decision.State = Confirmed, decision, Confirmed
	e.ApprovedBy, e.ApprovedAt, e.SharesSession = &by, decision.At, false
	return retired, nil
}

func (t *tree) retireSources(summary *Entry) (retired []*Entry, _ error) {
	if why := t.hindrance(summary); why != "" {
		return nil, op.Errorf(op.Conflict, "the summary would not be in effect, since %s; nothing was changed", why)
	}
	for _, pin := range summary.Sources {
		if pin.Kind != "memory" {
			continue
		}
		source, err := t.get(pin.Ref)
		switch {
		case err != nil:
			return nil, err
		case source.Kind == Topic:
			return nil, op.Errorf(op.Invalid, "a summary cannot supersede the topic %q", source.Title)
		case summary.Scope == Session && source.SessionID != summary.SessionID:
			return nil, op.Errorf(op.Invalid, "a session's summary cannot supersede %q, which others see", source.Title)
		case source.State != Superseded:
			source.State, source.SupersededBy, source.Digest = Superseded, summary.ID, ""
			source.Revision++
			retired = append(retired, source)
		}
	}
	clear(t.supported)
	return retired, nil
}

func (s *Service) explainTransition(call op.Call, in *TransitionInput) (preview op.Preview, err error) {
	err = s.view(call, func(t *tree) error {
		found, err := t.named(cmp.Or(in.ID, "?"))
		if err != nil {
			return err
		} else if found.Revision != in.Revision {
			return store.StaleRevision(Kind.Kind, in.Revision, found.Revision)
		}
		e := *found
		retired, err := t.transition(&e, *in, call.Actor())
		verb := map[string]string{Confirm: "Confirm, for agents to rely on: ", Withdraw: "Withdraw the memory ", Move: "Move the memory "}[in.Action]
		preview = op.Preview{Title: verb + e.Title, Parts: append(found.Parts(), review.Labelled("reason", in.Reason)...)}
		if in.Action == Move {
			preview.Parts = append(preview.Parts, op.Part{Label: "to the topic", Text: "none"})
			if parent := t.known[e.ParentID]; parent != nil {
				preview.Parts[len(preview.Parts)-1].Text = parent.Title
			}
		}
		for _, source := range retired {
			preview.Parts = append(preview.Parts, op.Part{Label: "retires " + source.Title, Text: source.Text})
		}
		return err
	})
	return preview, err
}
