package execution

import (
	"context"
	"slices"

	"omicos/internal/op"
	"omicos/kernel"
	"omicos/store"
)

const snapshotSize = 100

// Get returns one execution's receipt, whatever its age.
func (s *Service) Get(id string) (receipt Receipt, err error) {
	if j := s.job(id); j != nil {
		return j.receipt(), nil
	}
	err = s.ledger.View(func(tx store.Tx) error {
		r, err := receipts.Get(tx, id)
		if err == nil {
			if receipt, err = r.whole(tx); err != nil { // a salvage may have left it so
				receipt.Notes, err = append(receipt.Notes, "its list of packages is lost"), nil
			}
		}
		return err
	})
	return receipt, err
}

// resolve completes an ID as a caller gave it, which may be cut short or be a headless run's.
func (s *Service) resolve(id string) string {
	s.TakeInJournals()
	_ = s.ledger.View(func(tx store.Tx) error {
		if id != "" {
			id = receipts.Expand(tx, id)
		}
		return nil
	})
	return id
}

// Brief is Get for an execution that has ended, without the list of packages.
func (s *Service) Brief(id string) (Receipt, error) {
	r, err := s.record(id)
	if err != nil {
		return Receipt{}, err
	}
	return r.brief(), nil
}

func (s *Service) record(id string) (r *record, err error) {
	err = s.ledger.View(func(tx store.Tx) error {
		r, err = receipts.Get(tx, id)
		return err
	})
	return r, err
}

// Wait returns the receipt once the execution has ended, or as it is when ctx ends.
func (s *Service) Wait(ctx context.Context, id string) (Receipt, error) {
	if j := s.job(id); j != nil {
		select {
		case <-j.ended:
		case <-ctx.Done():
		}
	}
	return s.Get(id)
}

// Outputs rebuilds what a cell shows for an execution that has ended.
func (s *Service) Outputs(id string) ([]kernel.Output, error) {
	r, err := s.record(id)
	if err != nil {
		return nil, err
	}
	collector := kernel.Collector{Overflow: OverflowNote(id)}
	err = storedLog(s.ledger, r).each(0, collector.Add)
	return collector.Outputs(), err
}

// OverflowNote tells a Collector where an execution's text past the limit is.
func OverflowNote(id string) func(string) string {
	return func(string) string { return "is printed by omicos history " + id + " --output" }
}

// History returns a page of receipts, newest first, without their lists of packages.
func (s *Service) History(in HistoryInput, limit int) (store.Page[Receipt], error) {
	var found store.Page[Receipt]
	language, err := in.language()
	if err != nil {
		return found, err
	}
	if in.State != "" && !slices.Contains([]State{Queued, Running, Succeeded, Failed, Canceled, Interrupted}, in.State) {
		return found, op.Errorf(op.Invalid, "%q is not a state; use queued, running, succeeded, failed, canceled or interrupted", in.State)
	}
	s.TakeInJournals()
	var page store.Page[*record]
	var has []string
	if in.State != "" {
		has = append(has, store.Member("state", in.State))
	}
	if language != "" {
		has = append(has, store.Member("language", language))
	}
	err = s.ledger.View(func(tx store.Tx) (err error) {
		page, err = receipts.Page(tx, store.Query[*record]{
			Before: in.Before, Limit: limit, Search: in.Query, Has: has, Fields: []string{"code", "output", "error", "id", "operationId", "kernel"},
			Text: func(r *record) []string { return []string{r.ID, r.OperationID, r.Kernel, r.Code, r.Output, r.Error} },
			Keep: func(r *record) bool {
				return (language == "" || r.Language == language) && (in.State == "" || r.State == in.State)
			},
		})
		return err
	})
	found.Next = page.Next
	for _, r := range page.Items {
		receipt := r.brief()
		if j := s.job(r.ID); j != nil {
			live := j.receipt()
			receipt.Text, receipt.Stopping = live.Text, live.Stopping
		}
		found.Items = append(found.Items, receipt)
	}
	return found, err
}

// LatestOf gives the last execution of each piece of code that has ended, among the receipts with any of some
// store.Members. They are in the order of the code, where a piece that is repeated has its last place.
func (s *Service) LatestOf(code []string, members ...string) (ids []string, err error) {
	s.TakeInJournals()
	latest, place := map[string]*record{}, map[string]int{}
	for at, piece := range code {
		place[piece] = at
	}
	err = s.ledger.View(func(tx store.Tx) error {
		for _, member := range members {
			seen := map[string]bool{}
			if _, err := receipts.Page(tx, store.Query[*record]{Limit: len(place), Has: []string{member}, Keep: func(r *record) bool {
				if _, wanted := place[r.Code]; !wanted || seen[r.Code] || r.State.Active() || r.StartedAt.IsZero() {
					return false
				} else if seen[r.Code] = true; latest[r.Code] == nil || r.StartedAt.After(latest[r.Code].StartedAt) {
					latest[r.Code] = r
				}
				return true
			}}); err != nil {
				return err
			}
		}
		return nil
	})
	for at, piece := range code {
		if r := latest[piece]; r != nil && place[piece] == at {
			ids = append(ids, r.ID)
		}
	}
	return ids, err
}

// Search pages through the receipts in any ledger that have some text in their code, output or error.
func Search(tx store.Tx, text, before string, limit int) (found store.Page[Receipt], _ error) {
	page, err := receipts.Page(tx, store.Query[*record]{
		Before: before, Limit: limit, Search: text, Fields: []string{"code", "output", "error"},
		Text: func(r *record) []string { return []string{r.Code, r.Output, r.Error} },
	})
	for _, r := range page.Items {
		found.Items = append(found.Items, r.brief())
	}
	found.Next, found.Scanned = page.Next, page.Scanned
	return found, err
}

// language is empty for all languages.
func (in HistoryInput) language() (kernel.Language, error) {
	if in.Language == "" {
		return "", nil
	}
	return parseLanguage(in.Language)
}

func parseLanguage(name string) (kernel.Language, error) {
	language, err := kernel.ParseLanguage(name)
	if err != nil {
		return "", op.Errorf(op.Invalid, "%v", err)
	}
	return language, nil
}

func (s *Service) snapshot(op.Call, op.None) (Snapshot, error) {
	s.TakeInJournals()
	var snapshot Snapshot
	// The number is read first, so that resuming after it can repeat a change but not miss one.
	err := s.ledger.View(func(tx store.Tx) error {
		snapshot.LastEvent, snapshot.Total = tx.LastEvent(), receipts.Count(tx)
		return nil
	})
	if err != nil {
		return snapshot, err
	}
	page, err := s.History(HistoryInput{}, snapshotSize)
	snapshot.Executions, snapshot.Shown, snapshot.HasMore, snapshot.Active = page.Items, len(page.Items), page.Next != "", s.Active()
	return snapshot, err
}

func (s *Service) chronicle(_ op.Call, in ChronicleInput) (page store.Page[Receipt], err error) {
	s.TakeInJournals()
	err = s.ledger.View(func(tx store.Tx) error {
		records, err := receipts.After(tx, in.After)
		for _, r := range records {
			if page.Next = r.ID; r.Language == in.Language {
				page.Items = append(page.Items, r.brief())
			}
		}
		return err
	})
	return page, err
}
