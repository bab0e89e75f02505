package execution

import (
	"context"

	"omicos/internal/op"
	"omicos/kernel"
)

// Follow gives show all of an execution's outputs, and returns its receipt at the end.
func Follow(ctx context.Context, client op.Client, id string, show func(kernel.Output), paused func(reason string)) (Receipt, error) {
	for at := (FollowInput{ID: id}); ; {
		progress, err := OpFollow.Call(ctx, client, at)
		if err != nil {
			return Receipt{}, err
		}
		for _, output := range progress.Outputs {
			show(output)
		}
		if progress.Receipt != nil {
			return *progress.Receipt, nil
		}
		if progress.Paused != "" && progress.Paused != at.Paused {
			paused(progress.Paused)
		}
		at.Offset, at.Paused = progress.Offset, progress.Paused
	}
}

func (s *Service) follow(call op.Call, in FollowInput) (Progress, error) {
	for j := s.job(in.ID); j != nil; j = s.job(in.ID) {
		_, changed := j.changes.Now()
		hostChanged := s.Changed()
		progress := Progress{Paused: s.holdUp(j)}
		var err error
		j.mu.Lock()
		progress.Outputs, progress.Offset, err = j.log.read(max(in.Offset, 0))
		j.mu.Unlock()
		if err != nil || progress.Offset > in.Offset || progress.Paused != in.Paused {
			return progress, err
		}
		select {
		case <-changed:
		case <-hostChanged:
		case <-j.ended:
		case <-call.Done():
			return progress, call.Err()
		}
	}
	r, err := s.record(in.ID)
	if err != nil {
		return Progress{}, err
	}
	if r.State.Active() {
		return Progress{}, op.Errorf(op.Gone, "the host stopped before it could record the result")
	}
	var progress Progress
	log := storedLog(s.ledger, r)
	if progress.Outputs, progress.Offset, err = log.read(max(in.Offset, 0)); progress.Offset >= log.size() {
		progress.Receipt = new(r.brief())
	}
	return progress, err
}
