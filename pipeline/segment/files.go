package segment

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/filehash"
	"omicos/internal/proc"
	"omicos/internal/project"
	"omicos/internal/safepath"
	"omicos/kernel/observe"
	"omicos/notebook/checkpoint"
	"omicos/store"
)

// maxListed bounds the paths that an Event lists as read, and as written.
const maxListed = 1000

// tracker follows the files of one unit.
type tracker struct {
	*Runner
	unit     Unit
	used     checkpoint.Trail
	programs []string
	began    time.Time
	// leftover has the outputs that were there before the unit began.
	leftover map[string]filehash.Stamp
}

// IsOwn reports whether a path is no concern of a step's code.
func IsOwn(path string) bool {
	return checkpoint.IsLitter(path) || strings.Contains(path, "/"+project.LabFolder+"/")
}

func (r *Runner) newTracker(unit Unit) *tracker {
	t := &tracker{Runner: r, unit: unit, began: time.Now(), used: checkpoint.Trail{Own: IsOwn, Hashes: r.Hashes}, leftover: map[string]filehash.Stamp{}}
	for _, task := range unit.Tasks {
		for _, path := range task.Replaces {
			if stamp, err := filehash.StampOf(r.path(path)); err == nil {
				t.leftover[path] = stamp
			}
		}
	}
	return t
}

// clearWay makes the folders of a task's files and sets its old outputs aside, so that neither the code nor
// we can take a stale or half-written file for its work. settle puts back those that it did not replace,
// also the ones that an attempt which was killed had set aside.
func (t *tracker) clearWay(task Task) (settle func(), err error) {
	var paths []string
	settle = func() {
		for _, path := range paths {
			for _, aside := range t.asides(path) {
				if _, err := os.Lstat(path); err == nil {
					_ = os.Remove(aside)
				} else {
					_ = os.Rename(aside, path)
				}
			}
		}
	}
	for _, declared := range task.Files {
		path, err := safepath.Real(t.path(declared))
		if err == nil {
			paths, err = append(paths, path), os.MkdirAll(filepath.Dir(path), 0o777)
		}
		if now, missing := filehash.StampOf(path); err == nil && missing == nil && now == t.leftover[declared] && os.Rename(path, t.asides(path)[0]) != nil {
			err = os.Rename(path, t.asides(path)[1])
		}
		if err != nil {
			return settle, fmt.Errorf("cannot prepare the output %s: %w", declared, err)
		}
	}
	return settle, nil
}

// asides are where an old output waits: out of the code's sight or, on another file system, beside itself.
func (t *tracker) asides(path string) [2]string {
	name := ".omicos-save-" + store.Hash([]byte(path))[:16]
	return [2]string{project.Project{Root: t.Spec.Dir}.Private(name), filepath.Join(filepath.Dir(path), name)}
}

// add takes what one task touched, and lists the files that it read and wrote.
func (t *tracker) add(records []*observe.Record) (read, wrote []string) {
	if at := slices.IndexFunc(records, func(record *observe.Record) bool { return record == nil || record.Gap != "" }); at >= 0 {
		t.used.Add(records[at])
		records = []*observe.Record{t.seenOtherwise()}
	}
	for _, record := range records {
		t.programs = append(t.programs, record.Programs...)
		for _, access := range record.Accesses {
			path := string(access.Path)
			shown := strings.TrimPrefix(path, t.Spec.Dir+"/")
			if access.Read && access.Before.Inode != 0 && !IsOwn(path) {
				read = append(read, shown)
			}
			if access.Wrote && observe.StateOf(path).Inode != 0 && !IsOwn(path) {
				wrote = append(wrote, shown)
			}
		}
		// A log that many steps add to decides nothing; a step that reads it answers for that itself.
		record.Accesses = slices.DeleteFunc(record.Accesses, func(access observe.Access) bool { return access.Appended && !access.Read })
		t.used.Add(record)
	}
	listed := func(paths []string) []string {
		slices.Sort(paths)
		paths = slices.Compact(paths)
		return paths[:min(len(paths), maxListed)]
	}
	return listed(read), listed(wrote)
}

// trail leaves out the temporary files that the unit made, which may go with its kernel or its node.
func (t *tracker) trail() *Trail {
	if t.used.Gap != "" {
		t.used.Add(t.named())
		t.used.Add(t.withinReach())
	}
	temporary := t.temporaryFolders()
	files := slices.DeleteFunc(slices.Clone(t.used.Files()), func(file checkpoint.File) bool {
		path := string(file.Path)
		_, inProject := safepath.Within(t.Spec.Dir, path)
		return !inProject && slices.ContainsFunc(temporary, func(folder string) bool {
			_, inside := safepath.Within(folder, path)
			return path == folder || inside && file.Wrote && !file.Before.Exists
		})
	})
	return &Trail{files, slices.Compact(slices.Sorted(slices.Values(t.programs))), t.used.Gap}
}

func (t *tracker) temporaryFolders() []string {
	return []string{"/tmp", "/var/tmp", "/dev/shm", filepath.Clean(cmp.Or(proc.Getenv(t.Spec.Env, "TMPDIR"), "/tmp"))}
}
