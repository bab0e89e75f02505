package imports

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/op"
	"omicos/store"
)

const maxOperationID = 150

// candidate is one file of a start.
type candidate struct {
	record
	operation store.Operation
	refusal   error
	// earlier is the import that answers for it, if it is not a new one.
	earlier string
	resume  bool
}

func (s *Service) start(call op.Call, in StartInput) ([]Outcome, error) {
	if err := store.CheckOperationID(in.OperationID, maxOperationID); err != nil {
		return nil, err
	}
	to, err := s.destination(call, in.Directory)
	if err != nil {
		return nil, err
	}
	with := meansOf(call)
	var outcomes []Outcome
	for files := range slices.Chunk(in.Files, batchSize) {
		batch := make([]candidate, len(files))
		for i, file := range files {
			c := &batch[i]
			c.record, c.refusal = newRecord(file, to, with.limit)
			if c.OperationID = in.OperationID; len(in.Files) > 1 {
				c.OperationID += fmt.Sprintf("-%d", len(outcomes)+i+1)
			}
			c.operation = store.Operation{Scope: "import", ID: c.OperationID, Request: []any{in.Directory, file}}
		}
		if err := s.startBatch(call, batch, to, with, in.Reuse); err != nil {
			return nil, err
		}
		for _, c := range batch {
			outcomes = append(outcomes, outcome(cmp.Or(c.earlier, c.ID), c.Name, c.refusal))
		}
	}
	return outcomes, nil
}

func outcome(id, name string, refusal error) Outcome {
	if refusal != nil {
		return Outcome{Name: name, Refusal: refusal.Error()}
	}
	return Outcome{ID: id, Name: name}
}

func (s *Service) startBatch(call op.Call, batch []candidate, to destination, with means, reuse bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.host.Ledger.Update(func(tx store.Tx) error {
		for i := range batch {
			if err := batch[i].enter(tx, reuse); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	var paused []*job
	for i, c := range batch {
		j := s.jobs[c.earlier]
		switch {
		case c.refusal != nil:
		case c.earlier == "":
			j = &job{record: c.record, device: to.device}
			s.admit(j)
			s.enqueue(j, with)
			j.expectFeed(call)
		case !c.resume || j == nil || slices.Contains(paused, j):
		case j.Source == Stdin && j.BodyComplete:
			batch[i].refusal = fmt.Errorf("an earlier import has all its input for %s; run omicos data resume %s, or cancel it", j.Target, j.ID)
		case j.State == Paused:
			j.expectFeed(call)
			paused = append(paused, j)
		case j.Source == Stdin:
			batch[i].refusal = fmt.Errorf("another client is sending %s now", j.Target)
		}
	}
	return s.resume(paused, with)
}

// enter stores a candidate as a new import, or finds why it is none. It fails only if the ledger does.
func (c *candidate) enter(tx store.Tx, reuse bool) (err error) {
	if c.earlier, err = tx.Done(c.operation); err != nil || c.earlier != "" {
		c.refusal = err
		return nil
	}
	if c.refusal != nil {
		return nil
	}
	holder := &claim{Header: store.Header{ID: c.claimID()}}
	if claims.Has(tx, holder.ID) {
		var earlier *record
		if holder, err = claims.Get(tx, holder.ID); err == nil {
			earlier, err = records.Get(tx, holder.Import)
		}
		switch {
		case err != nil:
			return err
		case !earlier.State.Ended() && !c.sameRequest(earlier):
			c.refusal = fmt.Errorf("%s is the target of another, unfinished import; end that with omicos data cancel %s", c.Target, earlier.ID)
			return nil
		case !earlier.State.Ended(),
			reuse && earlier.State == Completed && c.sameRequest(earlier) && atomicfile.StampOf(c.path()) == earlier.TargetStamp:
			c.earlier, c.resume = earlier.ID, true
			return tx.MarkDone(c.operation, c.earlier)
		}
	}
	if _, err := os.Lstat(c.path()); !errors.Is(err, fs.ErrNotExist) {
		c.refusal = cmp.Or(err, fmt.Errorf("%s already exists, and is never overwritten; move it away, or give another --name", c.Target))
		return nil
	}
	c.ID, c.CreatedAt = strings.ToLower(rand.Text()[:12]), time.Now().UTC()
	holder.Import = c.ID
	return errors.Join(c.put(tx, records), claims.Put(tx, holder), tx.MarkDone(c.operation, c.ID))
}
