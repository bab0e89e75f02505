package pipeline

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"omicos/internal/proc"
	"omicos/pipeline/segment"
)

// The variables that list where programs and libraries are looked for. They differ from one login to
// the next, so they are judged by what is found there.
const (
	programPath = "PATH"
	libraryPath = "LD_LIBRARY_PATH"
)

func isSearchPath(variable string) bool { return variable == programPath || variable == libraryPath }

func searchPaths(environment []string) map[string]string {
	return map[string]string{programPath: proc.Getenv(environment, programPath), libraryPath: proc.Getenv(environment, libraryPath)}
}

// foundElsewhere names a program or library that a unit may have used, and that a search path now finds in another file.
func (t *trial) foundElsewhere(m *memo, variable string) string {
	before := m.Basis.Search[variable]
	key := variable + "=" + before
	if t.moved[key] == nil {
		t.moved[key] = movedNames(t.folders(variable, before), t.folders(variable, t.basis.Search[variable]))
	}
	used := map[string]bool{}
	for _, name := range slices.Concat(m.Trail.Programs, segment.CommandWords(t.code)) {
		used[name] = true
	}
	for _, file := range m.Trail.Files {
		used[filepath.Base(string(file.Path))] = true
	}
	for _, name := range slices.Sorted(maps.Keys(t.moved[key])) {
		if replaced := t.moved[key][name]; used[name] || replaced && (variable == libraryPath || used[segment.AnyProgram]) {
			return name
		}
	}
	return ""
}

func (t *trial) folders(variable, value string) []string {
	folders := filepath.SplitList(value)
	for i, folder := range folders {
		if !filepath.IsAbs(folder) {
			folders[i] = t.path(folder)
		}
	}
	if variable == libraryPath {
		system, _ := filepath.Glob("/usr/lib/*-linux-gnu")
		folders = append(append(folders, system...), "/usr/lib64", "/usr/lib")
	}
	return folders
}

// movedNames has the names that two lists of folders resolve differently, with true for those that both find.
func movedNames(before, now []string) map[string]bool {
	shared := func(folder string) bool { return slices.Contains(before, folder) && slices.Contains(now, folder) }
	order := func(folders []string) []string {
		return slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return !shared(folder) })
	}
	find := func(folders []string, name string) os.FileInfo {
		for _, folder := range folders {
			if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.Mode().IsRegular() {
				return info
			}
		}
		return nil
	}
	moved, reordered := map[string]bool{}, !slices.Equal(order(before), order(now))
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, now)))) {
		if shared(folder) && !reordered {
			continue
		}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if old, found := find(before, entry.Name()), find(now, entry.Name()); (old != nil || found != nil) && !os.SameFile(old, found) {
				moved[entry.Name()] = old != nil && found != nil
			}
		}
	}
	return moved
}
