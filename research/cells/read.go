package cells

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"omicos/execution"
	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/store"
)

// maxCompared keeps a look at a cell quick. Larger files are compared only if their hash is known.
const maxCompared = 256 << 20

func (s *Service) projects(call op.Call, _ op.None) (entries []Entry, err error) {
	w, err := s.workspace(call)
	if err != nil {
		return nil, err
	}
	for _, f := range w.all() {
		entry := Entry{Name: f.name, Root: f.root}
		if m, err := f.load(); err != nil {
			entry.Error = err.Error()
		} else {
			entry.Cells, entry.Artifacts = len(m.Cells), len(m.Artifacts)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (s *Service) overview(call op.Call, in ProjectRef) (overview Overview, err error) {
	overview.Platform = runtime.GOOS
	if overview.Projects, err = s.projects(call, op.None{}); err != nil {
		return overview, err
	}
	f, m, err := s.open(call, in)
	if op.CodeOf(err) == op.NotFound {
		return overview, nil
	} else if err != nil {
		return overview, err
	}
	overview.Current = &Current{Name: f.name, Root: f.root, Manifest: m}
	for _, a := range m.Artifacts {
		if a.Kind == Figure {
			overview.Current.Figures = append(overview.Current.Figures, FigureRef{cmp.Or(a.KeptAt, a.Path), mimeOf(a.Path), a.OutputHash, a.ProducedBy})
		}
	}
	return overview, nil
}

func (s *Service) brief(f folder, cell Cell) Brief {
	brief := Brief{f.name, cell, cell.Status}
	if cell.Unfinished {
		if brief.State = Interrupted; s.isRunning(f, cell) {
			brief.State = Running
		}
	}
	return brief
}

func (s *Service) isRunning(f folder, cell Cell) bool {
	r := s.runIn(f)
	return r != nil && r.receipt.ID == cell.ExecutionID
}

func (s *Service) list(call op.Call, in Query) (listing Listing, err error) {
	w, err := s.workspace(call)
	if err != nil {
		return listing, err
	}
	listing.ProjectsRoot = w.ProjectsRoot
	f, m, err := s.open(call, in.ProjectRef)
	if errors.Is(err, &errNoProject) {
		return listing, nil
	} else if err != nil {
		return listing, err
	}
	listing.Name, listing.Language = f.name, m.Environment.Language.known()
	end, err := strconv.Atoi(cmp.Or(in.Before, strconv.Itoa(len(m.Cells))))
	if err != nil || end < 0 {
		return listing, op.Errorf(op.Invalid, "before must be the next of an earlier page")
	}
	for i, cell := range slices.Backward(m.Cells[:min(end, len(m.Cells))]) {
		brief := s.brief(f, cell)
		text := cell.ID + "\n" + cell.Title + "\n" + cell.Status + "\n" + brief.State
		if cell.IsFinal() {
			text += "\nfinal"
		}
		if !strings.Contains(strings.ToLower(text), strings.ToLower(in.Text)) {
			continue
		} else if len(listing.Cells) == store.PageSize && !in.All {
			listing.Next = strconv.Itoa(i + 1)
			break
		}
		listing.Cells = append(listing.Cells, brief)
	}
	return listing, nil
}

func (s *Service) openCell(call op.Call, in CellRef) (f folder, m *Manifest, cell *Cell, err error) {
	if f, m, err = s.open(call, in.ProjectRef); err == nil {
		cell, err = m.cell(in.CellID)
	}
	return f, m, cell, err
}

func (s *Service) detail(call op.Call, in CellRef) (detail Detail, err error) {
	f, m, cell, err := s.openCell(call, in)
	if err != nil {
		return detail, err
	}
	detail.Brief = s.brief(f, *cell)
	if detail.Code, _, err = f.readScript(cell); err != nil {
		detail.Problem = err.Error()
	}
	for _, artifact := range m.Artifacts {
		if artifact.ProducedBy != cell.ID {
			continue
		}
		file, recorded := File{Artifact: artifact}, map[string]*string{}
		maps.Copy(recorded, artifact.InputHashes)
		recorded[cmp.Or(artifact.KeptAt, artifact.Path)] = artifact.OutputHash
		for _, name := range slices.Sorted(maps.Keys(recorded)) {
			if recorded[name] != nil && s.differs(call, f, name, *recorded[name]) {
				file.Changed = append(file.Changed, name)
			}
		}
		detail.Files = append(detail.Files, file)
	}
	family, _ := splitID(cell.ID)
	for _, other := range m.Cells {
		if theirs, _ := splitID(other.ID); theirs == family {
			detail.Lineage = append(detail.Lineage, s.brief(f, other))
		}
	}
	return detail, nil
}

func (s *Service) differs(call op.Call, f folder, file, recorded string) bool {
	real, err := f.data(file)
	if err != nil {
		return true
	}
	hashes := s.host.Executions.Hashes()
	if stamp, _ := f.stampOf(real); stamp.Size > maxCompared && hashes.Last(real).Stamp != stamp {
		return false
	}
	now, err := f.sum(call, hashes, real, func(string, *filehash.Entry) {})
	return err != nil || now != recorded
}

func (s *Service) image(call op.Call, in ImageRef) ([]byte, error) {
	f, m, cell, err := s.openCell(call, in.CellRef)
	if err != nil {
		return nil, err
	}
	artifact := m.artifact(in.Path, cell.ID)
	if artifact == nil || artifact.OutputHash == nil {
		return nil, op.Errorf(op.NotFound, "%s did not make %s", cell.ID, in.Path)
	}
	real, err := f.data(cmp.Or(artifact.KeptAt, artifact.Path))
	if err != nil {
		return nil, err
	}
	var data []byte
	if stamp, err := filehash.StampOf(real); stamp.Size > execution.MaxArtifactBytes {
		return nil, op.Errorf(op.Invalid, "%s is too large to show", in.Path)
	} else if err == nil {
		data, _ = os.ReadFile(real)
	}
	if store.Hash(data) != *artifact.OutputHash {
		return nil, op.Errorf(op.Damaged, "%s is missing, or has changed since %s made it", in.Path, cell.ID)
	}
	return data, nil
}
