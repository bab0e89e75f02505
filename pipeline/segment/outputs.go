package segment

import (
	"fmt"
	"os"
	"path/filepath"

	"omicos/internal/project"
	"omicos/internal/safepath"
	"omicos/kernel/observe"
	"omicos/store"
)

// place is where an output's name is. It follows the links of its folders, but not one at the
// name itself: that is an old output, and what it leads to, such as raw data, is not the step's.
func place(path string) (string, error) {
	folder, err := safepath.Real(filepath.Dir(path))
	return filepath.Join(folder, filepath.Base(path)), err
}

// leftovers are the outputs that were there before a unit began.
type leftovers struct {
	root   string
	states map[string]observe.State
}

func findLeftovers(root string, unit Unit) leftovers {
	l := leftovers{root, map[string]observe.State{}}
	for _, task := range unit.Tasks {
		for _, path := range task.Replaces {
			if state := stateOfOutput(filepath.Join(root, path)); state.Inode != 0 || state.Link != "" {
				l.states[path] = state
			}
		}
	}
	return l
}

// stateOfOutput leaves out what a link leads to, and the change time, which another name of the file also moves.
func stateOfOutput(path string) observe.State {
	state := observe.StateOf(path)
	if state.Link != "" {
		return observe.State{Link: state.Link}
	}
	if info, err := os.Stat(path); err == nil {
		state.Changed = info.ModTime().UnixNano()
	}
	return state
}

// clearWay makes the folders of a task's files and sets its old outputs aside, so that neither the code nor
// we can take a stale or half-written file for its work. settle puts back those that it did not replace,
// also the ones that an attempt which was killed had set aside.
func (l leftovers) clearWay(task Task) (settle func(), err error) {
	var paths []string
	settle = func() {
		for _, path := range paths {
			for _, aside := range l.asides(path) {
				if _, err := os.Lstat(path); err == nil {
					_ = os.Remove(aside)
				} else {
					_ = os.Rename(aside, path)
				}
			}
		}
	}
	if _, err := os.Stat(l.root); err != nil { // making the outputs' folders would make it anew
		return settle, fmt.Errorf("the project was moved or deleted: %w", err)
	}
	for _, declared := range task.Files {
		path, err := place(filepath.Join(l.root, declared))
		if err == nil {
			paths, err = append(paths, path), os.MkdirAll(filepath.Dir(path), 0o777)
		}
		if old, left := l.states[declared]; err == nil && left && old == stateOfOutput(path) && os.Rename(path, l.asides(path)[0]) != nil {
			err = os.Rename(path, l.asides(path)[1])
		}
		if err != nil {
			return settle, fmt.Errorf("cannot prepare the output %s: %w", declared, err)
		}
	}
	return settle, nil
}

// asides are where an old output waits: out of the code's sight or, on another file system, beside itself.
func (l leftovers) asides(path string) [2]string {
	name := ".omicos-save-" + store.Hash([]byte(path))[:16]
	return [2]string{project.Project{Root: l.root}.Private(name), filepath.Join(filepath.Dir(path), name)}
}
