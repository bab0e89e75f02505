package pipeline

import (
	"slices"
	"time"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/pipeline/segment"
	"omicos/store"
)

const (
	historyPage  = 20
	eventsAtOnce = 200
	shownOutput  = 1000
	shownPaths   = 20
)

// list returns a page with the number of all that match. A whole ID opens its record, whatever else is asked.
func list[R store.Record, T any](s *Service, table store.Table[R], query store.Query[R], summarize func(R) T) (List[T], error) {
	return view(s, func(tx store.Tx) (found List[T], err error) {
		if table.Has(tx, query.Search) {
			record, err := table.Get(tx, query.Search)
			if err != nil {
				return found, err
			}
			return List[T]{Items: []T{summarize(record)}, Total: 1}, nil
		}
		page, err := table.Page(tx, query)
		for _, record := range page.Items {
			found.Items = append(found.Items, summarize(record))
		}
		if found.Next, found.Total = page.Next, table.Count(tx); err == nil && (query.Search != "" || query.Keep != nil) {
			query.Before, query.Limit = "", -1
			page, err = table.Page(tx, query)
			found.Total = len(page.Items)
		}
		return found, err
	})
}

func (s *Service) listDefinitions(_ op.Call, in ListInput) (List[DefinitionSummary], error) {
	return list(s, definitions, store.Query[*savedDefinition]{
		Before: in.Before, Search: in.Query, Text: func(d *savedDefinition) []string { return []string{d.ID, d.Summary.Title} },
	}, func(d *savedDefinition) DefinitionSummary { return d.Summary })
}

func (s *Service) listRuns(_ op.Call, in ListInput) (List[RunSummary], error) {
	query := store.Query[*record]{Before: in.Before, Search: in.Query, Text: func(r *record) []string { return []string{r.ID, r.Title, r.OperationID, r.Source} }}
	if states := []State{Preparing, Running, Waiting, Cancelling, Succeeded, Failed, Canceled, Interrupted}; slices.Contains(states, in.State) {
		query.Keep = func(r *record) bool { return r.State == in.State }
	} else if in.State != "" {
		return List[RunSummary]{}, op.Errorf(op.Invalid, "a run's state is one of %v", states)
	}
	return list(s, runs, query, func(r *record) RunSummary {
		return RunSummary{r.ID, r.Revision, r.DefinitionID, r.OperationID, r.Title, r.Source, r.State, r.NextStep, len(r.Steps), r.CreatedAt, r.UpdatedAt}
	})
}

func (s *Service) runView(_ op.Call, in ID) (RunView, error) {
	return view(s, func(tx store.Tx) (shown RunView, err error) {
		run, err := getRun(tx, in.ID)
		if err != nil {
			return shown, err
		}
		for _, kind := range []string{"attempts", "checkpoints", "recoveries"} {
			if err := shown.read(tx, run, HistoryInput{Kind: kind}); err != nil {
				return shown, err
			}
		}
		shown.Run = run.Run
		return shown, nil
	})
}

func (s *Service) history(_ op.Call, in HistoryInput) (History, error) {
	return view(s, func(tx store.Tx) (history History, err error) {
		run, err := getRun(tx, in.RunID)
		if err != nil {
			return history, err
		}
		if (in.Before != 0 || in.Revision != 0) && in.Revision != run.Revision {
			return history, op.Errorf(op.Conflict, "the run is at revision %d, not %d; start over from its latest entries", run.Revision, in.Revision)
		}
		err = history.read(tx, run, in)
		return history, err
	})
}

func (h *History) read(tx store.Tx, run *record, in HistoryInput) (err error) {
	span := func(count int) (from, to int) {
		if in.Position != 0 {
			return in.Position, in.Position
		} else if in.Before != 0 {
			count = min(count, in.Before-1)
		}
		return count - historyPage + 1, count
	}
	switch in.Kind {
	case "attempts":
		from, to := span(run.Counts.Attempts)
		h.Attempts, err = entries(tx, attempts, run.ID, from, to)
	case "checkpoints":
		from, to := span(run.Counts.Checkpoints)
		h.Checkpoints, err = entries(tx, checkpoints, run.ID, from, to)
	case "recoveries":
		from, to := span(run.Counts.Recoveries)
		h.Recoveries, err = entries(tx, recoveries, run.ID, from, to)
	default:
		return op.Errorf(op.Invalid, "history_kind must be attempts, checkpoints or recoveries")
	}
	if in.Position == 0 {
		h.shorten()
	} else if err == nil && len(jsonx.Raw(h)) > maxDefinitionBytes {
		return op.Errorf(op.Invalid, "that entry is over 2 MB; omicos pipeline export writes it whole")
	}
	return err
}

func (h *History) shorten() {
	for i := range h.Attempts {
		a := &h.Attempts[i]
		a.OutputTail, a.Error = human.Last(a.OutputTail, shownOutput), human.Last(a.Error, shownOutput)
		a.Read, a.Wrote = a.Read[:min(len(a.Read), shownPaths)], a.Wrote[:min(len(a.Wrote), shownPaths)]
	}
	for _, recovery := range h.Recoveries {
		if recovery.ExpectedEnvironment != nil {
			recovery.ExpectedEnvironment.Packages, recovery.ObservedEnvironment.Packages = nil, nil
		}
	}
}

func (s *Service) watch(call op.Call, in WatchInput) (watched Watched, err error) {
	if watched.Version, err = s.changes.Wait(call, in.Seen); err == nil && in.RunID != "" {
		watched.Run, err = pointer(s.snapshot(in.RunID))
	}
	watched.Active = len(s.active())
	return watched, err
}

func (s *Service) samples(_ op.Call, in SamplesInput) ([]Sample, error) {
	return view(s, func(tx store.Tx) (samples []Sample, err error) {
		run, err := getRun(tx, in.RunID)
		if err != nil {
			return nil, err
		}
		all, err := entries(tx, attempts, run.ID, 1, run.Counts.Attempts)
		places := map[string]int{}
		for _, a := range all {
			if a.Step != in.Step || a.Kind != KindStep {
				continue
			}
			if _, known := places[a.Sample]; !known {
				places[a.Sample], samples = len(samples), append(samples, Sample{})
			}
			samples[places[a.Sample]] = Sample{a.Sample, a.Position, a.ExecutionID, a.State, a.StartedAt, a.EndedAt, a.PeakBytes, human.LastLine(a.Error)}
		}
		return samples, err
	})
}

func (s *Service) events(_ op.Call, in EventsInput) ([]Event, error) {
	return view(s, func(tx store.Tx) ([]Event, error) {
		run, err := getRun(tx, in.RunID)
		if err != nil {
			return nil, err
		}
		saved, err := entries(tx, events, run.ID, in.After+1, min(max(in.After, 0)+eventsAtOnce, run.Counts.Events))
		found := make([]Event, len(saved))
		for i := range saved {
			found[i] = saved[i].Event
		}
		return found, err
	})
}

// logEvery is how often a live log is looked at for a reader who waits.
const logEvery = 100 * time.Millisecond

// readLog reads a file while the attempt lasts, and then its receipt's log, which has the same lines.
func (s *Service) readLog(call op.Call, in LogInput) (Log, error) {
	for {
		s.mu.Lock()
		path, lasts := s.logs[in.ExecutionID]
		s.mu.Unlock()
		if !lasts {
			break
		}
		outputs, offset, err := segment.ReadLines[kernel.Output](path, max(in.Offset, 0))
		if err != nil || len(outputs) > 0 || !in.Wait {
			return Log{Outputs: outputs, Offset: offset}, err
		}
		select {
		case <-call.Done():
			return Log{}, call.Err()
		case <-time.After(logEvery):
		}
	}
	answer, err := s.host.Registry.Invoke(call, execution.OpFollow.Name, jsonx.Raw(execution.FollowInput{ID: in.ExecutionID, Offset: in.Offset}))
	progress, _ := answer.(execution.Progress)
	return Log{progress.Outputs, progress.Offset, progress.Receipt != nil}, err
}
