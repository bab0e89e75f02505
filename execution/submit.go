package execution

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"omicos/internal/op"
	"omicos/kernel"
	"omicos/store"
)

// Target names the kernel for some code.
type Target struct {
	Language kernel.Language
	// Kernel is a kernel's name. Empty means the project's current one of that language.
	Kernel string
	// Dir, when set, lets a kernel of that name be made, to start in this folder.
	Dir        string
	Kernelspec string
	// Notebook is the path of the notebook that asks, if one does.
	Notebook string
}

// Submission is one piece of code to queue.
type Submission struct {
	Code                   string
	OperationID, SessionID string
	// ExpectedGeneration, when set, keeps the code from any other start of the kernel.
	ExpectedGeneration string
	// Answerable says that a person can answer prompts.
	Answerable bool
	// When a submission does not succeed, and MayFail is false, those of its Group behind it are canceled.
	Group   string
	MayFail bool
	// Observer may be nil.
	Observer Observer
	// first, if set, acts on the kernel before the code runs. If it fails, so does all that is queued.
	first func(kernel.Kernel) error
}

// Observer follows one execution. Its calls come in order and must not call the Service.
type Observer interface {
	// Changed is told each state once it is durable, and when the code is asked to stop.
	Changed(Receipt)
	Output(kernel.Output)
	// Answered says that the last input request is over.
	Answered()
}

func (sub Submission) check() error {
	switch {
	case strings.TrimSpace(sub.Code) == "":
		return op.Errorf(op.Invalid, "there is no code to run")
	case utf8.RuneCountInString(sub.Code) > MaxCode:
		return op.Errorf(op.Invalid, "code can be at most %d characters; put data in a file", MaxCode)
	}
	return store.CheckOperationID(sub.OperationID, maxOperationID)
}

// Submit queues submissions together, and returns once their receipts are
// durable. One whose operation ID is known gives its first receipt and is not
// queued again. link, if set, is given the receipts inside the same transaction.
func (s *Service) Submit(caller *op.Caller, target Target, submissions []Submission, link func(store.Tx, []Receipt) error) ([]Receipt, error) {
	s.admit.Lock()
	defer s.admit.Unlock()
	return s.admitted(caller, target, submissions, link)
}

// admitted is Submit for one who holds admit.
func (s *Service) admitted(caller *op.Caller, target Target, submissions []Submission, link func(store.Tx, []Receipt) error) ([]Receipt, error) {
	if s.closing.Err() != nil {
		return nil, op.Errorf(op.Failed, "the project's host is stopping; nothing was run")
	}
	slot, err := s.slotFor(caller, target)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	wish, err := slot.wishFor(target), slot.refusal(launcherOf(caller))
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	var accepted []Receipt
	var fresh []*job
	err = s.ledger.Update(func(tx store.Tx) error {
		for _, sub := range submissions {
			r, isNew, err := accept(tx, caller, sub, target, slot)
			if err != nil {
				return err
			}
			accepted = append(accepted, r.brief())
			if isNew {
				fresh = append(fresh, s.newJob(sub, r, slot, caller, wish))
			}
		}
		if link == nil {
			return nil
		}
		return link(tx, accepted)
	})
	if err != nil {
		return nil, err
	}
	for _, j := range fresh {
		j.tell()
	}
	s.enqueue(caller, target, slot, fresh)
	return accepted, nil
}

func (sub Submission) session() string { return cmp.Or(sub.SessionID, SharedSession) }

// operation holds the kernel as it was asked for, since the current one may change before a retry.
func (sub Submission) operation(target Target) store.Operation {
	language := cmp.Or(target.Language, kernel.Python)
	if target.Kernel != "" {
		language = ""
	}
	return store.Operation{
		Scope: "execution", ID: sub.OperationID,
		Request: []string{string(language), target.Kernel, sub.Code, sub.session(), sub.ExpectedGeneration},
	}
}

// earlier returns the record of the submission's first try, or nil.
func (sub Submission) earlier(tx store.Tx, target Target) (*record, error) {
	id, err := tx.Done(sub.operation(target))
	if err != nil || id == "" {
		return nil, err
	}
	return receipts.Get(tx, id)
}

func accept(tx store.Tx, caller *op.Caller, sub Submission, target Target, slot *slot) (r *record, isNew bool, err error) {
	if err := sub.check(); err != nil {
		return nil, false, err
	}
	if r, err = sub.earlier(tx, target); r != nil || err != nil {
		return r, false, err
	}
	r = &record{Receipt: Receipt{
		Header: store.Header{ID: uuid.NewString()}, OperationID: sub.OperationID, SessionID: sub.session(), By: caller.Actor(),
		Language: slot.language, Code: sub.Code, State: Queued, CreatedAt: time.Now().UTC(), Kernel: slot.name,
	}}
	if err := r.put(tx); err != nil {
		return nil, false, err
	}
	return r, true, tx.MarkDone(sub.operation(target), r.ID)
}

func (s *Service) enqueue(caller *op.Caller, target Target, slot *slot, jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, j := range jobs {
		s.jobs[j.id] = j
	}
	slot.queue = append(slot.queue, jobs...)
	s.settle(caller, slot)
	if target.Notebook != "" {
		s.current[slot.language], slot.notebooks[target.Notebook] = slot, true
	}
	if !slot.working {
		slot.working = true
		s.workers.Go(func() { s.work(slot) })
	}
	s.changes.Bump()
}
