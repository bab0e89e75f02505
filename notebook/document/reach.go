package document

import (
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/internal/secret"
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
	_, err = safepath.New(s.project, call.Settings.Data).Resolve(path)
	if why := secret.Suspect(path, ""); err == nil && why != "" {
		err = op.Errorf(op.Denied, "%q %s; its owner can open it for you", reference, why)
	}
	return err
}
