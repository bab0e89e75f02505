package pipeline

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/filehash"
	"omicos/internal/op"
)

// maxHolding is how many runs may have kernels on this machine at once.
const maxHolding = 4

// reservation is the declared files of an active run, by what they resolve to.
type reservation map[string]use

type use struct {
	path   string
	writes bool
}

// reserve resolves links, ignores letter case as some file systems do, and knows an existing file by its inode too.
func (l *layout) reserve(resolve func(string) (string, error)) (reservation, error) {
	reserved, inputs := reservation{}, map[string]string{}
	add := func(paths []string, writes bool) error {
		for _, path := range paths {
			resolved, err := resolve(path)
			if err != nil {
				return err
			}
			keys := []string{strings.ToLower(resolved)}
			if stamp, err := filehash.StampOf(resolved); err == nil {
				keys = append(keys, fmt.Sprint(stamp))
			}
			if !writes && slices.Contains(l.inputs, path) {
				inputs[resolved] = path
			} else if writes && len(inputs) > 0 {
				// A link at the output's own name is set aside before the step runs, so only its folder can lead to an input.
				folder, _ := resolve(filepath.Dir(path))
				if input := inputs[filepath.Join(folder, filepath.Base(path))]; input != "" {
					return op.Errorf(op.Invalid, "the output %s is the same file as the input %s", path, input)
				}
			}
			for _, key := range keys {
				if !reserved[key].writes {
					reserved[key] = use{path, writes}
				}
			}
		}
		return nil
	}
	err := add(l.inputs, false)
	for task := range l.tasks {
		if err == nil {
			err = add(task.Inputs, false)
		}
		if err == nil {
			err = add(task.Files, true)
		}
	}
	return reserved, err
}

func (l *layout) holdsKernel() bool {
	return slices.ContainsFunc(l.parts, func(p *part) bool { return !p.onSlurm })
}

// makeRoom refuses a run that the other active ones leave no room for.
func (s *Service) makeRoom(id string, l *layout, wanted reservation) error {
	holding := 0
	for _, other := range s.active() {
		if other.id == id {
			continue
		}
		if other.holdsKernel() {
			holding++
		}
		for key, mine := range wanted {
			if theirs, both := other.reserved[key]; both && (mine.writes || theirs.writes) {
				verb := map[bool]string{true: "writes", false: "reads"}
				return op.Errorf(op.Conflict, "this run %s %s, and the run %s (%s) %s %s; wait for that run, or cancel it",
					verb[mine.writes], mine.path, other.id, other.Title, verb[theirs.writes], theirs.path)
			}
		}
	}
	if holding >= maxHolding && l.holdsKernel() {
		return op.Errorf(op.Conflict, "%d runs hold kernels, which is the most; wait for one, or cancel it", maxHolding)
	}
	return nil
}
