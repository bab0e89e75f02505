package assembly

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"omicos/figures/page"
	"omicos/figures/studio"
	"omicos/internal/filehash"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/store"
)

const maxFileBytes = 100_000_000

// The states of a source, and of all the sources of an assembly.
const (
	Verified    = "verified"
	Changed     = "changed"
	Unavailable = "unavailable"
	NeedsReview = "needs-review"
)

// Source is a panel's origin, pinned, and what is known of it now.
type Source struct {
	Origin
	Title string `json:"title"`
	// State is Changed if the figure has a newer revision, and Unavailable if the bytes are missing or differ.
	State   string `json:"state"`
	Problem string `json:"problem,omitempty"`
	// Review is the state of the figure's revision. A file has none.
	Review    string `json:"review,omitempty"`
	Execution string `json:"executionId,omitempty"`

	forms map[page.Format][]byte
}

// Integrity is the state of an assembly's sources now. It changes no review.
type Integrity struct {
	State   string   `json:"state"`
	Sources []Source `json:"sources"`
}

// Picture is a source, with what an editor needs to place it.
type Picture struct {
	Source
	// Aspect is its height over its width.
	Aspect    float64 `json:"aspect"`
	Thumbnail []byte  `json:"thumbnail,omitempty"`
}

// PictureInput asks for a Picture, with a thumbnail if Side is set.
type PictureInput struct {
	Origin
	Side int `json:"side,omitzero"`
}

// open reads and verifies every form of a picture. It never draws one again.
func (s *Service) open(call op.Call, origin Origin) (Source, error) {
	source := Source{Origin: origin, Title: cmp.Or(origin.File, origin.FigureID), State: Verified, forms: map[page.Format][]byte{}}
	var err error
	switch {
	case (origin.File == "") == (origin.FigureID == ""):
		err = op.Errorf(op.Invalid, "name either a figure or a file")
	case origin.File != "":
		err = s.openFile(call, &source)
	default:
		err = s.openFigure(&source)
	}
	if err == nil && origin.SHA256 != "" && origin.SHA256 != source.SHA256 {
		err = op.Errorf(op.Damaged, "%s has changed since it was placed; put it back, or save the assembly with its latest sources", source.Title)
	}
	if err != nil {
		source.Origin, source.State, source.Problem = origin, Unavailable, err.Error()
	}
	return source, err
}

func (s *Service) openFile(call op.Call, source *Source) error {
	data, err := s.readFile(call, source.File, maxFileBytes)
	if err != nil {
		return err
	}
	format, err := page.FormatOf(data)
	if err != nil {
		return op.Errorf(op.Invalid, "%s: %v", source.File, err)
	}
	source.File, source.SHA256, source.forms[format] = filepath.Clean(source.File), store.Hash(data), data
	return nil
}

// readFile reads a file of the project, or of a data root.
func (s *Service) readFile(call op.Call, path string, limit int64) ([]byte, error) {
	resolved, err := safepath.New(s.host.Project, call.Settings.Data).Resolve(path)
	if err != nil {
		return nil, err
	}
	if stamp, err := filehash.StampOf(resolved); os.IsNotExist(err) {
		return nil, op.Errorf(op.NotFound, "there is no file %s", path)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if stamp.Size > limit {
		return nil, op.Errorf(op.Invalid, "%s is over %s", path, human.Bytes(limit))
	}
	return os.ReadFile(resolved)
}

func (s *Service) openFigure(source *Source) error {
	figure, err := studio.Find(s.host, studio.Ref{ID: source.FigureID, Revision: source.FigureRevision})
	if err != nil {
		return err
	}
	ref := figure.Ref()
	source.Origin = Origin{FigureID: ref.ID, FigureRevision: ref.Revision, SHA256: figure.Artifact.SHA256}
	source.Title, source.Review, source.Execution = figure.Name(), cmp.Or(figure.Review.State, "not saved"), figure.Execution.ID
	if latest, err := studio.Find(s.host, studio.Ref{ID: ref.ID}); err != nil {
		return err
	} else if latest.Revision != ref.Revision {
		source.State, source.Problem = Changed, fmt.Sprintf("revision %d is placed, and there is a revision %d", ref.Revision, latest.Revision)
	}
	forms, err := figure.Forms(s.host)
	if err != nil {
		return err
	}
	for _, file := range forms.Files {
		data, err := s.host.Executions.ReadArtifact(file)
		if err != nil {
			return err
		}
		if format, err := page.FormatOf(data); err == nil && source.forms[format] == nil {
			source.forms[format] = data
		}
	}
	if len(source.forms) == 0 {
		return op.Errorf(op.Invalid, "%s is not a PNG, JPEG, PDF or SVG", source.Title)
	}
	return nil
}

// awaitCopies keeps an export that follows a cell closely from placing a PNG where a vector copy is about to be.
func (s *Service) awaitCopies(ctx context.Context, layout Layout) error {
	for _, panel := range layout.Panels {
		figure, err := studio.Find(s.host, studio.Ref{ID: panel.FigureID, Revision: panel.FigureRevision})
		if err != nil {
			continue // it is a file, or opening it will say what is wrong
		}
		if _, err := s.host.Executions.DrawnForms(ctx, figure.Execution.ID, figure.Artifact); err != nil {
			return err
		}
	}
	return nil
}

// integrity opens each panel's source. The error is that of the first which is unavailable.
func (s *Service) integrity(call op.Call, layout Layout) (all Integrity, first error) {
	all.State = Verified
	for i, panel := range layout.Panels {
		source, err := s.open(call, panel.Origin)
		if all.Sources = append(all.Sources, source); source.State != Verified {
			all.State = NeedsReview
		}
		if err != nil && first == nil {
			first = op.Errorf(op.CodeOf(err), "%s: %v", page.Name(i, panel.Label), err)
		}
	}
	return all, first
}

func (s *Service) picture(call op.Call, in PictureInput) (p Picture, err error) {
	const longestSide = 2000
	if p.Source, err = s.open(call, in.Origin); err != nil {
		return p, err
	}
	if p.Aspect, err = page.Aspect(call, p.forms); err == nil && in.Side > 0 {
		p.Thumbnail, err = page.Thumbnail(call, p.forms, min(in.Side, longestSide))
	}
	if err != nil {
		return p, op.Errorf(op.Invalid, "%s: %v", p.Title, err)
	}
	return p, nil
}
