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
// we can take a stale or half-written file for its work. Each path that it returns must be settled.
func (l leftovers) clearWay(task Task) (paths []string, err error) {
	if _, err := os.Stat(l.root); err != nil { // making the outputs' folders would make it anew
		return nil, fmt.Errorf("the project was moved or deleted: %w", err)
	}
	for _, declared := range task.Files {
		path, err := place(filepath.Join(l.root, declared))
		if err == nil {
			paths, err = append(paths, path), os.MkdirAll(filepath.Dir(path), 0o777)
		}
		if old, left := l.states[declared]; err == nil && left && old == stateOfOutput(path) {
			l.settle(path, false) // an attempt that was killed has left its own file there, and the good one aside
			_, err = moveTo(path, l.asides(path))
		}
		if err != nil {
			return paths, fmt.Errorf("cannot prepare the output %s: %w", declared, err)
		}
	}
	return paths, nil
}

// settle drops an old output that a success has replaced, and else puts it back. It says where
// a failure's file has then gone, to stay until the next success.
func (l leftovers) settle(path string, succeeded bool) (partial string) {
	for _, aside := range l.asides(path) {
		if _, err := os.Lstat(aside); err != nil {
			continue
		}
		_, missing := os.Lstat(path)
		if missing == nil && succeeded {
			_ = os.Remove(aside)
			continue
		} else if missing == nil {
			l.dropPartial(path)
			_ = os.MkdirAll(filepath.Dir(l.partials(path)[0]), 0o700)
			partial, _ = moveTo(path, l.partials(path))
		}
		_ = os.MkdirAll(filepath.Dir(path), 0o777) // the step may have removed it
		_ = os.Rename(aside, path)
	}
	if succeeded {
		l.dropPartial(path)
	}
	return partial
}

func (l leftovers) dropPartial(path string) {
	for _, partial := range l.partials(path) {
		_ = os.RemoveAll(partial)
	}
}

// moveTo moves a file to the first of two places that is on its file system.
func moveTo(path string, places [2]string) (moved string, err error) {
	for _, moved := range places {
		if err = os.Rename(path, moved); err == nil {
			return moved, nil
		}
	}
	return "", err
}

// asidePrefix begins the names of files that no step's trail includes.
const asidePrefix = ".omicos-save-"

func keyOf(path string) string { return store.Hash([]byte(path))[:16] }

// asides are where an old output waits: out of the code's sight or, on another file system, beside itself.
func (l leftovers) asides(path string) [2]string {
	name := asidePrefix + keyOf(path)
	return [2]string{project.Project{Root: l.root}.Private(name), filepath.Join(filepath.Dir(path), name)}
}

// partials are the same for what a failed attempt wrote.
func (l leftovers) partials(path string) [2]string {
	private := project.Project{Root: l.root}.Private("failed", keyOf(path)[:8]+"-"+filepath.Base(path))
	return [2]string{private, l.asides(path)[1] + "_failed"}
}
