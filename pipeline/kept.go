package pipeline

import (
	"maps"
	"os"
	"slices"

	"omicos/internal/safepath"
	"omicos/pipeline/segment"
	"omicos/store"
)

// leftFiles is what one unit of a run left in the project, whether it ran or was reused. A recovery that keeps the unit builds on it.
type leftFiles struct {
	store.Header
	Declared []Pin `json:"declared"`
	// Others are the rest that it wrote. One that it removed, or that is too large, has no hash.
	Others []Pin `json:"others,omitempty"`
}

func (l *live) leftID(u unit) string { return l.id + "/" + u.slot }

// keepFiles records what a unit left, if a checkpoint lets a recovery keep it.
func (l *live) keepFiles(p *part, u unit, pins []Pin, trail segment.Trail) {
	if !slices.ContainsFunc(l.Steps[p.first:], func(s Step) bool { return s.Checkpoint != nil }) {
		return
	}
	left := &leftFiles{Header: store.Header{ID: l.leftID(u)}, Declared: slices.DeleteFunc(slices.Clone(pins), func(pin Pin) bool { return !u.declares(pin.Path) })}
	for _, file := range trail.Files {
		if path, inside := safepath.Within(l.host.Project.Root, string(file.Path)); inside && file.Wrote && !file.Want.Dir && !u.declares(path) {
			left.Others = append(left.Others, Pin{path, file.Want.Size, file.SHA256})
		}
	}
	l.staged = append(l.staged, func(tx store.Tx) error {
		if err := lefts.Delete(tx, left.ID); err != nil {
			return err
		}
		return lefts.Put(tx, new(*left))
	})
}

func (u unit) declares(path string) bool {
	return slices.ContainsFunc(u.Tasks, func(task segment.Task) bool { return slices.Contains(task.Files, path) })
}

// keptFiles pins what the steps before the next have left. Of undeclared files, which may be scratch, it leaves
// out those that are gone and those that this run's later steps wrote too.
func (l *live) keptFiles() ([]Pin, error) {
	return view(l.Service, func(tx store.Tx) ([]Pin, error) {
		declared, others := map[string]Pin{}, map[string]Pin{}
		for _, p := range l.parts {
			for _, u := range p.units {
				if p.end > l.run.NextStep || !lefts.Has(tx, l.leftID(u)) {
					continue
				}
				left, err := lefts.Get(tx, l.leftID(u))
				if err != nil {
					return nil, err
				}
				for _, pin := range left.Others {
					delete(declared, pin.Path)
					others[pin.Path] = pin
				}
				for _, pin := range left.Declared {
					declared[pin.Path] = pin
				}
			}
		}
		all, err := entries(tx, attempts, l.id, 1, l.run.Counts.Attempts)
		for _, a := range all {
			if slices.ContainsFunc(l.Steps[l.run.NextStep:], func(s Step) bool { return s.ID == a.Step }) {
				for _, path := range a.Wrote {
					delete(others, path)
				}
			}
		}
		maps.DeleteFunc(others, func(path string, pin Pin) bool {
			_, gone := os.Stat(l.path(path))
			return gone != nil || pin.SHA256 == ""
		})
		maps.Copy(others, declared)
		var pins []Pin
		for _, path := range slices.Sorted(maps.Keys(others)) {
			pins = append(pins, others[path])
		}
		return pins, err
	})
}
