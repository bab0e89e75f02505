package imports

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"omicos/internal/op"
	"omicos/store"
)

// Why a running import was told to stop.
var (
	errPaused      = errors.New("paused")
	errCanceled    = errors.New("canceled")
	errHostStopped = errors.New("the host stopped")
)

func (s *Service) control(call op.Call, in ControlInput) ([]Outcome, error) {
	if !slices.Contains([]Action{Pause, Resume, Cancel}, in.Action) {
		return nil, op.Errorf(op.Invalid, "the action is pause, resume or cancel")
	}
	s.mu.Lock()
	outcomes, chosen := s.choose(in)
	var running []chan struct{}
	var idle []*job
	for _, j := range chosen {
		if j.stop == nil {
			idle = append(idle, j)
		} else if in.Action != Resume {
			j.stop(map[Action]error{Pause: errPaused, Cancel: errCanceled}[in.Action])
			running = append(running, j.done)
		}
	}
	var err error
	switch in.Action {
	case Pause:
		err = s.change(records, func(r *record) { r.State = Paused }, idle...)
	case Resume:
		err = s.resume(slices.DeleteFunc(idle, func(j *job) bool { return j.State != Paused }), meansOf(call))
	case Cancel:
		err = s.change(records, func(r *record) { r.Error = ""; r.end(Canceled) }, idle...)
	}
	s.mu.Unlock()
	for _, done := range running {
		<-done
	}
	if in.Action == Cancel {
		for _, j := range idle {
			// Even if the ledger is too full to say so: this is what makes room.
			s.cleanUp(j)
		}
	}
	return outcomes, err
}

// choose finds the jobs that an action applies to.
func (s *Service) choose(in ControlInput) (outcomes []Outcome, chosen []*job) {
	if in.All {
		for _, j := range inOrder(s.jobs) {
			if j.refuses(in.Action) == nil && (in.Action == Cancel || (j.State == Paused) == (in.Action == Resume)) {
				outcomes, chosen = append(outcomes, outcome(j.ID, j.Name, nil)), append(chosen, j)
			}
		}
		return outcomes, chosen
	}
	for _, id := range in.IDs {
		r, err := s.find(id)
		if err != nil {
			outcomes = append(outcomes, outcome("", id, err))
			continue
		}
		if err = r.refuses(in.Action); err == nil && s.jobs[r.ID] != nil && !slices.Contains(chosen, s.jobs[r.ID]) {
			chosen = append(chosen, s.jobs[r.ID])
		}
		outcomes = append(outcomes, outcome(r.ID, r.Name, err))
	}
	return outcomes, chosen
}

func (r *record) refuses(action Action) error {
	switch {
	case r.State.Ended():
		return fmt.Errorf("its import has ended (%s)", r.State)
	case action == Pause && r.publishing():
		return errors.New("it is being published, which cannot be paused")
	case action == Cancel && r.State == Committing:
		return errors.New("it is being committed, which cannot be canceled")
	case action == Resume && r.Source == Stdin && !r.BodyComplete:
		return errors.New("it comes from standard input; to resume, run the same import again with the same input")
	}
	return nil
}

// resume needs the lock.
func (s *Service) resume(paused []*job, with means) error {
	err := s.change(records, func(r *record) { r.State, r.Error = Queued, "" }, paused...)
	for _, j := range paused {
		s.enqueue(j, with)
	}
	s.dispatch()
	return err
}

func inOrder(jobs map[string]*job) []*job {
	return slices.SortedFunc(maps.Values(jobs), func(a, b *job) int { return a.order - b.order })
}

// find returns the import whose ID starts so, as it is now. It needs the lock.
func (s *Service) find(id string) (r *record, err error) {
	err = s.host.Ledger.View(func(tx store.Tx) error {
		r, err = records.Get(tx, records.Expand(tx, id))
		return err
	})
	if err == nil && s.jobs[r.ID] != nil {
		r = &s.jobs[r.ID].record
	}
	return r, err
}
