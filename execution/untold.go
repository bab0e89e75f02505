package execution

import "omicos/store"

// untoldEnd is why the kernel with this name died while no code ran. It is in the
// ledger because a host with no kernel exits, perhaps hours before the next code.
type untoldEnd struct {
	store.Header
	Reason string `json:"reason"`
}

var untoldEnds = store.Table[*untoldEnd]{Kind: "untold kernel end", Quiet: true}

func (s *Service) loadUntold() error {
	return s.ledger.View(func(tx store.Tx) error {
		page, err := untoldEnds.Page(tx, store.Query[*untoldEnd]{Limit: -1})
		for _, end := range page.Items {
			s.untold[end.ID] = end.Reason
		}
		return err
	})
}

// saveUntold brings the ledger into step for one kernel. If it cannot, this host still remembers.
func (s *Service) saveUntold(name string) {
	_ = s.ledger.Update(func(tx store.Tx) error {
		s.mu.Lock()
		reason := s.untold[name]
		s.mu.Unlock()
		if err := untoldEnds.Delete(tx, name); err != nil || reason == "" {
			return err
		}
		return untoldEnds.Put(tx, &untoldEnd{store.Header{ID: name}, reason})
	})
}
