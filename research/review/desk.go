package review

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"omicos/feature"
	"omicos/internal/op"
	"omicos/record"
	"omicos/store"
)

// Desk is a kind in a host. It keeps the list of what waits for review, and agents' drafts in the approval queue.
type Desk[R Entry] struct {
	Kind[R]
	Host feature.Host
	// Allow, if set, has the last word on a decision. It runs before the transaction, on the revision that is decided.
	Allow func(call op.Call, r R, state string) error
	// Apply, if set, completes a decision inside its transaction.
	Apply func(tx store.Tx, r R) error
	// Decider, if set, takes the place of all that Decide does.
	Decider func(op.Call, record.Decision) (R, error)
	// Unqueued keeps drafts out of the approval queue, for a kind whose agents have a tool to ask with.
	Unqueued bool

	mu sync.Mutex
	// posted has the revision of each record in the queue.
	posted map[string]int
}

// Serve adds the kind's operations.
func (d *Desk[R]) Serve(r op.Registry) {
	d.OpRead.Handle(r, func(_ op.Call, in Query) (store.Page[R], error) { return d.Find(in, nil) })
	d.OpDecide.Handle(r, d.Decide)
}

// Find answers a query. visible and has are as in record.Shelf.Read.
func (d *Desk[R]) Find(query Query, visible func(R) bool, has ...string) (store.Page[R], error) {
	if query.State == "" || query.ID != "" {
		return d.Read(d.Host.Ledger, query.Query, visible, has...)
	}
	if states := slices.Compact([]string{d.Proposed, d.Accepted, d.Refused, Withdrawn}); !slices.Contains(states, query.State) && query.State != "superseded" {
		return store.Page[R]{}, op.Errorf(op.Invalid, "a %s's state is one of %s", d.Kind.Kind, strings.Join(states, ", "))
	}
	inState := func(r R) bool { return r.Head().State == query.State && (visible == nil || visible(r)) }
	return d.Read(d.Host.Ledger, query.Query, inState, append(has, store.Member("state", query.State))...)
}

// One returns a record's latest revision, or an earlier one if that is not zero.
func (d *Desk[R]) One(id string, revision int) (r R, _ error) {
	if id == "" {
		return r, op.Errorf(op.Invalid, "name a %s by its id", d.Kind.Kind)
	}
	page, err := d.Read(d.Host.Ledger, record.Query{ID: id, Revision: revision}, nil)
	if err != nil {
		return r, err
	}
	return page.Items[0], nil
}

// Propose saves new content, which nobody has reviewed.
func (d *Desk[R]) Propose(call op.Call, edit record.Edit, request any, write func(store.Tx, R) error) (R, error) {
	saved, err := d.Amend(call, edit, request, func(tx store.Tx, r R) error {
		err := write(tx, r)
		r.Head().Author, r.Head().State, r.Head().Review = call.Actor(), d.Proposed, nil
		return err
	})
	if err != nil {
		return saved, err
	}
	defer d.Sync()
	return d.AcceptIfNoted(call, saved)
}

// Amend is record.Shelf.Change that also keeps the list of what waits for review.
func (d *Desk[R]) Amend(call op.Call, edit record.Edit, request any, change func(store.Tx, R) error) (R, error) {
	return d.Change(call, d.Host.Ledger, edit, request, func(tx store.Tx, r R) error {
		return cmp.Or(change(tx, r), d.Track(tx, r))
	})
}

// AcceptIfNoted accepts an agent's draft if the owner approved its call with a note, as the preview offered.
func (d *Desk[R]) AcceptIfNoted(call op.Call, r R) (R, error) {
	consent := call.Consent
	if consent == nil || strings.TrimSpace(consent.Note) == "" || r.Head().State != d.Proposed {
		return r, nil
	}
	call.Caller = &op.Caller{Role: op.Owner, Env: []string{"USER=" + consent.By}, Settings: call.Settings}
	operationID := store.Hash([]byte(consent.Request + r.Head().ID))
	accepted, err := d.Decide(call, record.Decision{Edit: r.Head().Edit(operationID), State: d.Accepted, Note: consent.Note})
	if code := op.CodeOf(err); code == op.Denied || code == op.Conflict {
		return r, nil // it is saved all the same, and its state says that it still waits
	}
	return accepted, err
}

// Decide records the owner's decision.
func (d *Desk[R]) Decide(call op.Call, in record.Decision) (R, error) {
	if d.Decider != nil {
		return d.Decider(call, in)
	}
	seen, err := d.One(in.ID, max(in.Revision, 0))
	if err != nil {
		return seen, err
	}
	var refusal error
	if d.Allow != nil {
		refusal = d.Allow(call, seen, in.State)
	}
	decided, err := d.Amend(call, in.Edit, in, func(tx store.Tx, r R) error {
		head := r.Head()
		review, err := in.Review(call, r, MaxNote, slices.Compact([]string{d.Accepted, d.Refused, Withdrawn})...)
		if err == nil && head.State == in.State {
			err = op.Errorf(op.Conflict, "the %s is %s already", d.Kind.Kind, head.State)
		}
		if err = cmp.Or(err, refusal); err != nil {
			return err
		}
		if head.State, head.Review = in.State, &review; d.Apply != nil {
			err = d.Apply(tx, r)
		}
		return err
	})
	if err == nil {
		d.settle(call, decided.Head().ID, in)
	}
	return decided, err
}

// Proposal is the preview of an agent's call that saves content, in place of the record that edit names, if any.
func (d *Desk[R]) Proposal(edit record.Edit, title string, parts []op.Part) (op.Preview, error) {
	effect := "With a note, it is saved and " + d.Accepted + " at once.\nWithout one, it only waits for your review."
	preview := op.Preview{Title: "Proposed " + d.Kind.Kind + ": " + title, Note: op.NoteAccepts}
	if edit.ID != "" {
		old, err := d.One(edit.ID, 0)
		if err != nil {
			return preview, err
		} else if old.Head().Revision != edit.Revision {
			return preview, store.StaleRevision(d.Kind.Kind, edit.Revision, old.Head().Revision)
		}
		oldTitle, _ := old.Heading()
		preview.Title = "Proposed change to the " + d.Kind.Kind + " " + oldTitle
		if old.Head().State != d.Proposed {
			effect += "\nThe revision that is " + old.Head().State + " now goes to the history."
		}
		parts = []op.Part{{Label: "changes", Text: flatten(title, parts), Before: new(flatten(oldTitle, old.Parts()))}}
	}
	preview.Parts = append(parts, op.Part{Label: "if you approve", Text: effect})
	return preview, store.CheckOperationID(edit.OperationID, 150)
}

func flatten(title string, parts []op.Part) string {
	for _, part := range parts {
		title += "\n\n" + part.Label + ":\n" + part.Text
	}
	return title
}
