package execution

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/store"
)

var figureExtensions = map[string]string{
	"image/png": ".png", "image/jpeg": ".jpg", "image/svg+xml": ".svg", "application/pdf": ".pdf",
}

// Figures returns the figures that the cell shows in the end, so not the earlier frames
// of an animation. It adds the bytes of each to files by their hash, and says what it left out.
func (t *Transcript) Figures(files map[string][]byte) (artifacts []Artifact, notes []string) {
	for _, output := range t.displays.Outputs() {
		shown := ""
		for _, mime := range []string{"image/png", "image/jpeg", "image/svg+xml", "application/pdf"} {
			if _, has := output.Data[mime]; !has {
				continue
			}
			data, ok := output.Data.Bytes(mime)
			if !ok || len(data) > MaxArtifactBytes {
				notes = append(notes, fmt.Sprintf("a figure (%s, %s) is malformed or over 32 MiB, and is only in the output",
					mime, human.Bytes(int64(len(data)))))
				continue
			}
			a := Artifact{ID: fmt.Sprintf("figure-%d", len(artifacts)+1), Mime: mime, SHA256: store.Hash(data), Bytes: len(data), Of: shown}
			artifacts, files[a.SHA256], shown = append(artifacts, a), data, cmp.Or(shown, a.ID)
		}
	}
	return artifacts, notes
}

func (s *Service) keepFigures(j *job, r *record) error {
	if r.State == Canceled {
		return nil
	}
	files := map[string][]byte{}
	r.Artifacts, r.Notes = j.transcript.Figures(files)
	return s.putFiles(r.Artifacts, files)
}

// putFiles stores the bytes of artifacts, and gives each its path.
func (s *Service) putFiles(artifacts []Artifact, files map[string][]byte) error {
	for i, a := range artifacts {
		path, _, err := s.ledger.PutFile(files[a.SHA256], a.Extension())
		if err != nil {
			return err
		}
		artifacts[i].Path = path
		if s.project.Load().StateDir == "" {
			artifacts[i].Path = project.Project{}.Private(store.FilesFolder, filepath.Base(path))
		}
	}
	return nil
}

// Extension is that of the artifact's kind of file, with its dot.
func (a Artifact) Extension() string { return figureExtensions[a.Mime] }

// ReadArtifact returns an artifact's bytes, once it has checked their place, size and hash.
func (s *Service) ReadArtifact(a Artifact) ([]byte, error) {
	damaged := func(how string) error {
		return op.Errorf(op.Damaged, "the figure's file %s %s; omicos never redraws one, so restore it or run its code again", a.Path, how)
	}
	// A root refuses a link that leads out of it.
	file, err := os.OpenInRoot(s.ledger.Path(), filepath.Join(store.FilesFolder, a.SHA256+a.Extension()))
	if os.IsNotExist(err) {
		return nil, damaged("is missing")
	} else if err != nil {
		return nil, damaged("cannot be read (" + err.Error() + ")")
	}
	defer func() { _ = file.Close() }()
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

// MimeOf is the type of figure that a file's name says, or empty.
func MimeOf(name string) string {
	asked := strings.Replace(strings.ToLower(filepath.Ext(name)), ".jpeg", ".jpg", 1)
	for mime, extension := range figureExtensions {
		if extension == asked {
			return mime
		}
	}
	return ""
}
