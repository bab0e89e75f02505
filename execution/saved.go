package execution

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook/checkpoint"
	"omicos/store"
)

// SavedVariables describes a kernel's saved variables.
type SavedVariables struct {
	SavedAt time.Time `json:"savedAt"`
	Count   int       `json:"count"`
	Bytes   int64     `json:"bytes"`
	// Left names what is not saved as it was, and why.
	Left string `json:"left,omitempty"`
	// OtherEnvironment is true when they were saved under other packages than the kernel's.
	OtherEnvironment bool `json:"otherEnvironment,omitzero"`
}

func describeSaved(saved *checkpoint.Checkpoint) SavedVariables {
	left := slices.DeleteFunc(slices.Clone(saved.Snapshot.Unfaithful), func(u kernel.Unfaithful) bool { return u.Implicit || u.Reordered })
	return SavedVariables{SavedAt: saved.SavedAt, Count: saved.Snapshot.Saved, Bytes: saved.Bytes, Left: checkpoint.Describe(left)}
}

func (s *Service) savedKey(name string) string {
	return store.Hash([]byte(s.project.Load().Root + "\x00" + name))
}

// history returns the code that has succeeded in one start of a kernel, oldest first.
func (s *Service) history(generation string) (code []string, err error) {
	err = s.ledger.View(func(tx store.Tx) error {
		page, err := receipts.Page(tx, store.Query[*record]{Limit: -1, Has: []string{store.Member("kernelGeneration", generation)}, Keep: func(r *record) bool {
			return r.KernelGeneration == generation && r.State == Succeeded
		}})
		for _, r := range slices.Backward(page.Items) {
			code = append(code, r.Code)
		}
		return err
	})
	return code, err
}

func (s *Service) saveVariables(call op.Call, in KernelRef) (SavedVariables, error) {
	idle, status, err := s.idleKernel(call.Caller, in)
	if err != nil {
		return SavedVariables{}, err
	}
	saved := &checkpoint.Checkpoint{}
	if saved.History, err = s.history(status.Generation); err != nil {
		return SavedVariables{}, err
	}
	s.mu.Lock()
	saved.History = slices.Concat(s.slots[status.Name].restored, saved.History)
	s.mu.Unlock()
	checkpoints, err := checkpoint.Open(call.Kernels.Checkpoints)
	if err == nil {
		err = checkpoints.Save(s.savedKey(status.Name), idle, saved)
	}
	return describeSaved(saved), err
}

// RestoreVariables loads what was last saved for a kernel, and starts it if it is cold.
func (s *Service) RestoreVariables(call op.Call, target Target) (SavedVariables, error) {
	return s.restoreAfter(call, target, func() error { return nil })
}

// restoreAfter calls prepare once the variables are found. No code is accepted between that and their place in the queue.
func (s *Service) restoreAfter(call op.Call, target Target, prepare func() error) (SavedVariables, error) {
	sl, err := s.slotFor(call.Caller, target)
	if err != nil {
		return SavedVariables{}, err
	}
	checkpoints, err := checkpoint.Open(call.Kernels.Checkpoints)
	if err != nil {
		return SavedVariables{}, err
	}
	saved, err := checkpoints.Find(s.savedKey(sl.name))
	if err != nil {
		return SavedVariables{}, op.Errorf(op.Damaged, "the saved variables cannot be used: %v", err)
	} else if saved == nil {
		return SavedVariables{}, op.Errorf(op.NotFound, "no variables are saved for the kernel %s", sl.name)
	}
	restore := func(running kernel.Kernel) error {
		if err := saved.Restore(running); err != nil {
			return fmt.Errorf("the variables are only partly restored: %w", err)
		}
		s.change(func() { sl.restored = saved.History })
		return nil
	}
	// The comment starts the kernel, marks the place in the history, and keeps later code behind the variables.
	var marks []Receipt
	s.admit.Lock()
	if err = prepare(); err == nil {
		marks, err = s.admitted(call.Caller, target, []Submission{{
			Code:        "# The variables saved at " + saved.SavedAt.Format(time.RFC3339) + " are restored here.",
			OperationID: uuid.NewString(), SessionID: call.Session, first: restore,
		}}, nil)
	}
	s.admit.Unlock()
	if err != nil {
		return SavedVariables{}, err
	}
	mark, err := s.Wait(call, marks[0].ID)
	switch {
	case err != nil:
		return SavedVariables{}, err
	case mark.State != Succeeded && mark.StartedAt.IsZero():
		return SavedVariables{}, op.Errorf(op.Failed, "nothing was restored: %s", mark.Error)
	case mark.State != Succeeded:
		return SavedVariables{}, op.Errorf(op.Failed, "%s", mark.Error)
	}
	described := describeSaved(saved)
	described.OtherEnvironment = mark.Environment != nil && saved.Fingerprint != mark.Environment.Fingerprint
	return described, nil
}
