package cells

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/op"
	"omicos/kernel"
	"omicos/record"
)

func (s *Service) toInit(call op.Call, in InitInput) (f folder, language Language, err error) {
	w, err := s.workspace(call)
	if err == nil {
		f, err = w.folder(in.Name)
	}
	if err == nil {
		language, err = parseLanguage(in.Language, Python)
	}
	return f, language, err
}

// init runs nothing in a project that exists.
func (s *Service) init(call op.Call, in InitInput) (opened Opened, err error) {
	f, language, err := s.toInit(call, in)
	if err == nil && !f.exists(manifestFile) {
		opened.Committed, err = s.create(call, f, language)
	}
	if err != nil {
		return opened, err
	}
	f, m, err := s.use(call, ProjectRef{f.name})
	if err != nil {
		return opened, err
	}
	opened.Name, opened.Root, opened.Environment = f.name, f.root, m.Environment
	return opened, s.choose(func(chosen *choices) { chosen.Active[call.Session] = f.name })
}

func (s *Service) create(call op.Call, f folder, language Language) (Committed, error) {
	software, err := s.software(call, language)
	for _, name := range []string{"code", "data", "figures"} {
		if err == nil {
			err = os.MkdirAll(filepath.Join(f.root, name), 0o777)
		}
	}
	if err != nil {
		return Committed{}, err
	}
	return f.changeFrom(func() (*Manifest, error) {
		if f.exists(manifestFile) { // another call was quicker
			return f.load()
		} else if f.exists(indexFile) {
			return nil, op.Errorf(op.Conflict, "%s has an index.md, which a new project would replace, but no manifest.json; restore that, or choose another name", f.root)
		}
		return &Manifest{SchemaVersion: schemaVersion, Name: f.name, Environment: Environment{Language: language}}, nil
	}, func(m *Manifest) (string, error) {
		if m.Environment.LockFile != "" {
			return "", nil
		}
		m.Environment = m.describe(language, software)
		_, err := f.compareLock(m.Environment, software)
		return "init " + f.name, err
	})
}

// software asks the interpreter that cells would get.
func (s *Service) software(call op.Call, language Language) (kernel.Environment, error) {
	spec, err := s.spec(call, language)
	if err != nil {
		return kernel.Environment{}, err
	}
	started, err := kernel.Start(call, spec)
	if err != nil {
		return kernel.Environment{}, err
	}
	defer started.Close()
	return started.Environment(), nil
}

func (s *Service) relock(call op.Call, in InitInput) (opened Opened, err error) {
	f, m, err := s.use(call, ProjectRef{in.Name})
	if err != nil {
		return opened, err
	}
	language, err := parseLanguage(in.Language, m.Environment.Language)
	if err != nil {
		return opened, err
	}
	software, err := s.software(call, language)
	if err != nil {
		return opened, err
	}
	opened = Opened{Name: f.name, Root: f.root, Environment: m.describe(language, software)}
	opened.Committed, err = f.change(func(m *Manifest) (string, error) {
		if opened.Environment.LockFile == lockFile {
			m.Environment.Interpreter = opened.Environment.Interpreter
		}
		return "lock " + opened.Environment.Interpreter, f.writeLock(opened.Environment, software)
	})
	return opened, err
}

func (f folder) toNote(m *Manifest, in FeedbackInput) (*Artifact, error) {
	artifact := m.artifact(f.relative(in.ArtifactPath), in.CellID)
	if artifact == nil {
		return nil, op.Errorf(op.NotFound, "%s has no artifact %q; give the path as its cell lists it, such as figures/cell_0001_umap.png", m.Name, in.ArtifactPath)
	}
	return artifact, record.CheckText("the feedback", in.Text, 1, 20_000)
}

func (s *Service) addFeedback(call op.Call, in FeedbackInput) (noted Noted, err error) {
	f, _, err := s.use(call, in.ProjectRef)
	if err != nil {
		return noted, err
	}
	noted.Committed, err = f.change(func(m *Manifest) (string, error) {
		artifact, err := f.toNote(m, in)
		if err != nil {
			return "", err
		}
		artifact.Feedback = append(artifact.Feedback, Feedback{At: stamp(time.Now()), Text: in.Text, By: call.Actor().String()})
		noted = Noted{OK: true, ArtifactPath: artifact.Path, FeedbackCount: len(artifact.Feedback)}
		text := []rune(in.Text)
		return "feedback on " + artifact.Path + ": " + string(text[:min(80, len(text))]), nil
	})
	return noted, err
}

func (s *Service) mark(call op.Call, in MarkInput) (marked Marked, err error) {
	f, _, err := s.use(call, in.ProjectRef)
	if err != nil {
		return marked, err
	}
	marked = Marked{OK: true, CellID: in.CellID, Final: in.Final}
	marked.Committed, err = f.change(func(m *Manifest) (string, error) {
		cell, err := m.cell(in.CellID)
		if err != nil {
			return "", err
		}
		if cell.Final = &in.Final; in.Final {
			return "mark final " + cell.ID, nil
		}
		return "unmark final " + cell.ID, nil
	})
	return marked, err
}

// doomed lists the files that go with a cell: only those in code/ and figures/ that no other cell has.
func (m *Manifest) doomed(cell *Cell) (files []string) {
	if path.Dir(cell.Script) == "code" {
		files = append(files, cell.Script)
	}
	for _, file := range cell.Artifacts {
		if artifact := m.artifact(file, cell.ID); inFigures(file) && artifact != nil {
			file = cmp.Or(artifact.KeptAt, file)
		}
		if inFigures(file) {
			files = append(files, file)
		}
	}
	for i := range m.Cells {
		if other := &m.Cells[i]; other != cell {
			files = slices.DeleteFunc(files, func(file string) bool { return file == other.Script || slices.Contains(other.Artifacts, file) })
		}
	}
	return files
}

func inFigures(file string) bool { return strings.HasPrefix(path.Clean(file), "figures/") }

func (s *Service) delete(call op.Call, in CellRef) (deleted Deleted, err error) {
	f, _, err := s.use(call, in.ProjectRef)
	if err != nil {
		return deleted, err
	}
	brief, cancel := context.WithTimeout(call, time.Second)
	defer cancel()
	unlock, err := f.lock(brief, runLock)
	if err != nil {
		return deleted, err
	}
	defer unlock()
	deleted = Deleted{OK: true, DeletedCell: in.CellID}
	deleted.Committed, err = f.change(func(m *Manifest) (string, error) {
		cell, err := m.cell(in.CellID)
		if err != nil {
			return "", err
		}
		for _, file := range m.doomed(cell) {
			file = path.Clean(file)
			if dir, outside := f.own(path.Dir(file)); outside == nil {
				// A link goes, not what it leads to. A folder stays unless it is empty, since others may have files there.
				if err := os.Remove(filepath.Join(dir, path.Base(file))); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
					return "", err
				}
			}
		}
		m.Artifacts = slices.DeleteFunc(m.Artifacts, func(a Artifact) bool { return a.ProducedBy == cell.ID && slices.Contains(cell.Artifacts, a.Path) })
		for i := range m.Cells {
			if &m.Cells[i] == cell {
				m.Cells, m.DeletedCells = slices.Delete(m.Cells, i, i+1), append(m.DeletedCells, in.CellID)
				break
			}
		}
		return "delete " + in.CellID, nil
	})
	return deleted, err
}
