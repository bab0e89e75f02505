package imports

import (
	"context"
	"slices"
	"time"

	"omicos/internal/op"
	"omicos/store"
)

// progressGap is how often a follower learns of progress alone.
const progressGap = 200 * time.Millisecond

// describe needs the lock.
func (s *Service) describe(r *record, asDownload bool) Receipt {
	j := s.jobs[r.ID]
	if j == nil {
		return r.receipt(asDownload)
	}
	receipt := j.receipt(asDownload)
	if j.stop != nil {
		receipt.Progress = j.meter.read()
	}
	return receipt
}

func (s *Service) receipts(ids ...string) ([]Receipt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	receipts := make([]Receipt, len(ids))
	for i, id := range ids {
		r, err := s.find(id)
		if err != nil {
			return receipts, err
		}
		receipts[i] = s.describe(r, r.remote())
	}
	return receipts, nil
}

func (s *Service) follow(call op.Call, id string) (Receipt, error) {
	ctx, cancel := context.WithTimeout(call, progressGap)
	defer cancel()
	for {
		version, _ := s.version.Now()
		receipts, err := s.receipts(id)
		if err != nil || !receipts[0].State.Moving() || ctx.Err() != nil {
			return receipts[0], err
		}
		_, _ = s.version.Wait(ctx, version)
	}
}

func (s *Service) overview(call op.Call, in OverviewInput) (view Overview, err error) {
	if in.Seen != 0 && s.Work() != "" {
		// Bytes move without a new version, and versions may come faster than anyone reads.
		time.Sleep(progressGap)
	} else if _, err := s.version.Wait(call, in.Seen); err != nil {
		return view, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	view.Version, _ = s.version.Now()
	view.Moving, view.Paused, view.Failed = s.moving, len(s.jobs)-s.moving, len(s.failed)
	var running, paused, queued []*job
	for _, j := range inOrder(s.jobs) {
		switch {
		case j.stop != nil:
			running = append(running, j)
		case j.State == Paused:
			paused = append(paused, j)
		default:
			queued = append(queued, j)
		}
	}
	limit, first := max(in.Limit, 1), slices.Concat(running, inOrder(s.failed), paused, queued)
	for _, j := range first[:min(limit, len(first))] {
		view.Receipts = append(view.Receipts, s.describe(&j.record, j.remote()))
	}
	if view.More = len(first) >= limit; view.More {
		return view, nil
	}
	err = s.host.Ledger.View(func(tx store.Tx) error {
		ended, err := records.Page(tx, store.Query[*record]{Limit: limit - len(first), Keep: func(r *record) bool {
			listed := s.failed[r.path()]
			return r.State.Ended() && (listed == nil || listed.ID != r.ID)
		}})
		for _, r := range ended.Items {
			view.Receipts = append(view.Receipts, r.receipt(r.remote()))
		}
		view.More = ended.Next != ""
		return err
	})
	return view, err
}

// state serves both tools. A download counts as a local import too once its bytes are all here.
func (s *Service) state(in StateInput, downloads bool) (page store.Page[Receipt], err error) {
	belongs := func(r *record) bool { return r.remote() == downloads || r.remote() && r.BodyComplete }
	var found store.Page[*record]
	err = s.host.Ledger.View(func(tx store.Tx) (err error) {
		if in.ID == "" {
			found, err = records.Page(tx, store.Query[*record]{Before: in.Before, Keep: belongs})
			return err
		}
		r, err := records.Get(tx, in.ID)
		if found.Items = []*record{r}; err == nil && !belongs(r) {
			err = op.Errorf(op.NotFound, "the import %q is of the other kind; ask the other import tool", in.ID)
		}
		return err
	})
	if err != nil {
		return page, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range found.Items {
		page.Items = append(page.Items, s.describe(r, downloads))
	}
	page.Next = found.Next
	return page, nil
}
