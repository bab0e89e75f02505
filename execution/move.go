package execution

import (
	"cmp"
	"time"

	"omicos/internal/config"
	"omicos/internal/op"
)

// MoveInput asks for a kernel's variables in a new kernel, which for a Slurm profile is in a new allocation.
type MoveInput struct {
	ProfileInput
	// Partly moves them even if some cannot be saved.
	Partly bool `json:"partly,omitzero"`
}

// Moved is how a move went. Unless Done, the variables are saved and the old kernel lives on.
type Moved struct {
	SavedVariables
	Done bool `json:"done"`
}

// OpMove answers once the variables are restored. If its caller leaves before, the move goes on.
var OpMove = op.Def[MoveInput, Moved]{Name: "kernel.move", Class: op.HumanOnly}

func (s *Service) move(call op.Call, in MoveInput) (Moved, error) {
	caller, ref := *call.Caller, KernelRef{Kernel: in.Kernel}
	caller.Kernels.Profile, caller.Kernels.ProfileAt = cmp.Or(in.Profile, config.LocalProfile), time.Now()
	if _, err := caller.Kernels.FindProfile(caller.Kernels.Profile); err != nil {
		return Moved{}, op.Errorf(op.NotFound, "%v", err)
	}
	sl, err := s.slotFor(&caller, ref.target())
	if err != nil {
		return Moved{}, err
	}
	progress := func() (int, bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return sl.count, sl.running != nil || len(sl.queue) > 0
	}
	before, _ := progress()
	saved, err := s.saveVariables(call, ref)
	if err != nil || saved.Left != "" && !in.Partly {
		return Moved{SavedVariables: saved}, err
	}
	call.Caller = &caller
	saved, err = s.restoreAfter(call, ref.target(), func() error {
		if after, busy := progress(); after != before || busy {
			return op.Errorf(op.Busy, "code was run while the variables were being saved, so the kernel is kept; try again")
		}
		_, err := s.StopKernel(call, ref)
		return err
	})
	if op.CodeOf(err) == op.Busy {
		return Moved{}, err
	} else if err != nil {
		return Moved{}, op.Errorf(op.CodeOf(err), "%v. The variables are still saved: restore them from the palette", err)
	}
	return Moved{saved, true}, nil
}
