package document

import (
	"strings"

	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/store"
)

// reachable holds an agent to the path rules, unless the notebook has been opened, which then only the owner can have done.
func (s *Service) reachable(call op.Call, reference string) error {
	path, err := s.pathOf(reference)
	if err != nil || call.Role == op.Owner {
		return err
	}
	opened := s.ledger.View(func(tx store.Tx) error {
		_, err := revisions.Get(tx, idOf(path))
		return err
	}) == nil
	if opened {
		return nil
	}
	if _, err = safepath.New(s.project, call.Settings.Data).Resolve(path); err == nil && strings.Contains("/"+path, "/.") {
		err = op.Errorf(op.Denied, "%q is hidden, or in a hidden folder; its owner can open it for you", reference)
	}
	return err
}
