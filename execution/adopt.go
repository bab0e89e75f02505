package execution

import (
	"net"

	"omicos/internal/op"
	"omicos/kernel"
)

// Adopt takes the kernel that another process hands over at socket, as the
// named one. A kernel of that name must be idle, and is shut down first.
func (s *Service) Adopt(call op.Call, target Target, socket, generation string, count int) error {
	s.admit.Lock()
	defer s.admit.Unlock()
	sl, err := s.slotFor(call.Caller, target)
	if err != nil {
		return err
	}
	s.mu.Lock()
	busy := sl.working || s.closing.Err() != nil
	s.mu.Unlock()
	if busy {
		return op.Errorf(op.Busy, "the kernel %s is busy", sl.name)
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	adopted, err := kernel.Adopt(conn)
	if err != nil {
		return err
	}
	if _, err := s.StopKernel(call, KernelRef{Kernel: sl.name}); err != nil {
		adopted.Kill()
		return err
	}
	s.occupy(s.closing, sl, adopted, func() {
		sl.wish, sl.generation, sl.count, sl.chosen, sl.substitute = sl.wishFor(target), generation, count, adopted.Info().Executable, ""
		sl.passed = nil
		delete(s.untold, sl.name)
		s.current[sl.language], sl.notebooks[target.Notebook] = sl, true
	})
	s.saveUntold(sl.name)
	return nil
}
