package segment

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/proc"
	"omicos/internal/project"
	"omicos/internal/safepath"
	"omicos/kernel/observe"
	"omicos/notebook/checkpoint"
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
	// made has files of its own that a listing may not have: logs, and outputs that omicos or a daemon writes for it.
	made []string
	// matched has what the patterns of code that is not observed matched before it began.
	matched map[string]bool
}

// IsOwn reports whether a path is no concern of a step's code.
func IsOwn(path string) bool {
	return checkpoint.IsLitter(path) || strings.Contains(path, "/"+project.LabFolder+"/")
}

func (r *Runner) newTracker(unit Unit) *tracker {
	t := &tracker{Runner: r, unit: unit, began: time.Now(), used: checkpoint.Trail{Own: IsOwn, Hashes: r.Hashes}}
	if !r.Spec.Observe || observe.Available() != nil {
		t.matched = t.matches()
	}
	for _, task := range unit.Tasks {
		for _, path := range task.Files {
			t.made = append(t.made, r.path(path))
		}
	}
	return t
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
			if access.Appended || access.Wrote && t.used.Gap != "" {
				t.made = append(t.made, path)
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
	t.used.Made(t.made)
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
