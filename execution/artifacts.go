package execution

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"omicos/internal/op"
	"omicos/store"
)

// Extension is that of the artifact's kind of file, with its dot.
func (a Artifact) Extension() string { return figureExtensions[a.Mime] }

// ReadArtifact returns an artifact's bytes, once it has checked their place, size and hash.
func (s *Service) ReadArtifact(a Artifact) ([]byte, error) {
	damaged := func(how string) error {
		return op.Errorf(op.Damaged, "the figure's file %s %s; omicos never redraws one, so restore it or run its code again", a.Path, how)
	}
	// A root refuses a link that leads out of it.
	file, err := os.OpenInRoot(s.ledger.Path(), filepath.Join("files", a.SHA256+a.Extension()))
	if os.IsNotExist(err) {
		return nil, damaged("is missing")
	} else if err != nil {
		return nil, damaged("cannot be read (" + err.Error() + ")")
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(a.Bytes)+1))
	if err == nil && (len(data) != a.Bytes || store.Hash(data) != a.SHA256) {
		return nil, damaged("has changed")
	}
	return data, err
}

// Captured finds an artifact of a finished execution. The execution's ID may be cut short.
func (s *Service) Captured(executionID, artifactID string) (Receipt, Artifact, error) {
	receipt, err := s.Get(s.resolve(executionID))
	if err != nil {
		return receipt, Artifact{}, err
	}
	at := slices.IndexFunc(receipt.Artifacts, func(a Artifact) bool { return a.ID == artifactID })
	if receipt.State.Active() {
		return receipt, Artifact{}, op.Errorf(op.Invalid, "the execution %.8s has not ended; wait for it", receipt.ID)
	} else if at < 0 {
		return receipt, Artifact{}, op.Errorf(op.NotFound, "the execution %.8s has no figure %q; omicos figure list shows those there are", receipt.ID, artifactID)
	}
	return receipt, receipt.Artifacts[at], nil
}
