package review

import (
	"fmt"
	"log"
	"strings"

	"github.com/google/uuid"

	"omicos/approval"
	"omicos/internal/op"
	"omicos/record"
	"omicos/store"
)

// mostQueued is how many drafts of a kind are in the approval queue. Older ones move up as these are decided.
const mostQueued = 20

// pending marks a record that waits for review, so that nobody has to read them all to find those.
type pending struct {
	store.Header
	ByAgent bool `json:"byAgent,omitzero"`
}

func (k Kind[R]) pending() store.Table[*pending] {
	return store.Table[*pending]{Kind: "unreviewed " + k.Kind, Quiet: true}
}

// Track must see every record that is stored, in the same transaction.
func (k Kind[R]) Track(tx store.Tx, r R) error {
	head := r.Head()
	if err := k.pending().Delete(tx, head.ID); err != nil || head.State != k.Proposed {
		return err
	}
	return k.pending().Put(tx, &pending{store.Header{ID: head.ID}, head.Author.Kind == string(op.Agent)})
}

func (k Kind[R]) unreviewed(tx store.Tx, limit int, has ...string) (records []R, err error) {
	page, err := k.pending().Page(tx, store.Query[*pending]{Limit: limit, Has: has})
	for _, mark := range page.Items {
		r, err := k.Get(tx, mark.ID)
		if op.CodeOf(err) == op.NotFound {
			continue // a salvage has lost it
		} else if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, err
}

// Waiting returns the latest records that wait for review, and how many do in all.
func (k Kind[R]) Waiting(tx store.Tx, limit int) (latest []Summary, count int, err error) {
	records, err := k.unreviewed(tx, limit)
	for _, r := range records {
		latest = append(latest, k.Summarize(r))
	}
	return latest, k.pending().Count(tx), err
}

// Start implements feature.Worker.
func (d *Desk[R]) Start() error {
	d.Sync()
	return nil
}

// Work is empty, since drafts keep.
func (d *Desk[R]) Work() string { return "" }

// Close implements feature.Worker.
func (d *Desk[R]) Close() {}

func (d *Desk[R]) key(id string) string { return d.Kind.Kind + "/" + id }

// Sync makes the approval queue hold the latest drafts of agents. The owner is not asked about their own.
func (d *Desk[R]) Sync() {
	if d.Unqueued {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	var drafts []R
	if err := d.Host.Ledger.View(func(tx store.Tx) (err error) {
		drafts, err = d.unreviewed(tx, mostQueued, store.Member("byAgent", true))
		return err
	}); err != nil {
		log.Print(err)
		return
	}
	posted := map[string]int{}
	for i := len(drafts) - 1; i >= 0; i-- {
		head := drafts[i].Head()
		if posted[head.ID] = head.Revision; d.posted[head.ID] != head.Revision {
			d.Host.Approvals.Post(d.question(drafts[i]))
		}
	}
	for id := range d.posted {
		if posted[id] == 0 {
			d.Host.Approvals.Withdraw(d.key(id), "it was edited, or newer drafts took its place")
		}
	}
	d.posted = posted
}

func (d *Desk[R]) question(r R) approval.Standing {
	head, kind := r.Head(), d.Kind.Kind
	title, _ := r.Heading()
	about := fmt.Sprintf("Saved by %s on %s, as revision %d.\nYour answer marks it %s or %s, and needs a note.",
		strings.TrimSpace(head.Author.Kind+" "+head.Author.Name), head.UpdatedAt.Local().Format("Jan 2 15:04"), head.Revision, d.Accepted, d.Refused)
	return approval.Standing{
		Key: d.key(head.ID), From: op.Actor{Kind: "review", Name: kind},
		Preview: op.Preview{Title: "Review the draft " + kind + " " + title, Note: op.NoteNeeded, Parts: append([]op.Part{{Text: about}}, r.Parts()...)},
		Decide: func(call op.Call, verdict approval.Verdict) error {
			decision := record.Decision{Edit: head.Edit(uuid.NewString()), State: d.Refused, Note: verdict.Reason}
			if strings.TrimSpace(verdict.Reason) == "" {
				return op.Errorf(op.Invalid, "a review needs a note that says why")
			} else if verdict.Approve {
				decision.State = d.Accepted
			}
			_, err := d.Decide(call, decision)
			return err
		},
	}
}

// settle takes a decided record out of the queue.
func (d *Desk[R]) settle(call op.Call, id string, decision record.Decision) {
	if !d.Unqueued {
		d.Host.Approvals.Settle(call, d.key(id), approval.Verdict{Approve: decision.State == d.Accepted, Reason: decision.Note})
		d.Sync()
	}
}
