package execution

import (
	"omicos/internal/op"
	"omicos/kernel"
)

func (s *Service) job(id string) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jobs[id]
}

// Cancel stops executions: queued ones at once, running ones by an interrupt.
// Code that ignores it shows as stopping, since its kernel may hold hours of work.
func (s *Service) Cancel(by op.Actor, ids ...string) {
	wanted, slots := map[*job]bool{}, map[*slot]bool{}
	for _, id := range ids {
		if j := s.job(id); j != nil {
			wanted[j], slots[j.slot] = true, true
		}
	}
	var queued []*job
	for sl := range slots {
		queued = append(queued, s.take(sl, func(j *job) bool { return wanted[j] })...)
	}
	for _, j := range queued {
		delete(wanted, j)
		j.mu.Lock()
		j.canceledBy = by
		j.mu.Unlock()
	}
	for j := range wanted {
		j.interrupt(by)
		s.changes.Bump()
	}
	s.dismiss(queued, Canceled, "canceled before it began")
}

// signCancel records who canceled the code. The reason names them too, unless they are who ran it, and no agent.
func (r *record) signCancel(by op.Actor) {
	r.CanceledBy = by
	if by.Kind == string(op.Agent) || by.Kind != "" && by.Kind != r.By.Kind {
		r.Error += "; it was stopped by " + by.String()
	}
}

// interrupt holds the job's lock throughout, so that nothing of it reaches the job that follows.
func (j *job) interrupt(by op.Actor) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.record.State.Active() {
		return
	}
	if !j.canceled {
		j.canceled, j.canceledBy = true, by
	}
	if j.kernel != nil {
		j.kernel.Interrupt()
	}
	j.tellLocked()
}

func (s *Service) interruptKernel(call op.Call, in KernelRef) (op.None, error) {
	sl, err := s.slotFor(call.Caller, in.target())
	if err != nil {
		return op.None{}, err
	}
	var ids []string
	s.mu.Lock()
	for _, j := range append([]*job{sl.running}, sl.queue...) {
		if j != nil {
			ids = append(ids, j.id)
		}
	}
	s.mu.Unlock()
	s.Cancel(call.Actor(), ids...)
	return op.None{}, nil
}

// StopKernel ends a kernel, with its variables and its work. The next code starts a new one.
func (s *Service) StopKernel(call op.Call, in KernelRef) (op.None, error) {
	sl, err := s.slotFor(call.Caller, in.target())
	if err != nil {
		return op.None{}, err
	}
	s.mu.Lock()
	queued, running := sl.queue, sl.kernel
	if sl.queue = nil; sl.abandonStart != nil {
		sl.abandonStart()
	}
	s.mu.Unlock()
	s.dismiss(queued, Interrupted, "the kernel was shut down before this code began")
	if running != nil {
		running.Close()
		s.bury(sl, running)
	}
	return op.None{}, nil
}

func (s *Service) answer(_ op.Call, in AnswerInput) (op.None, error) {
	var running kernel.Kernel
	if j := s.job(in.ID); j != nil && j.Answerable {
		j.mu.Lock()
		if running = j.kernel; running != nil && j.Observer != nil {
			j.Observer.Answered()
		}
		j.mu.Unlock()
	}
	switch {
	case running == nil:
		return op.None{}, op.Errorf(op.Conflict, "that code is not running, or takes no input")
	case in.End:
		running.EndInput()
	default:
		running.Answer(in.Line)
	}
	return op.None{}, nil
}
