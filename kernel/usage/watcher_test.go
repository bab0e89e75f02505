package usage

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/jsonx"
	_ "omicos/internal/testenv/seeded"
)

func hashOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// Whatever cells do, a record has just what they left, and no version has another's hash.
func TestRecordsMatchWhatHappened(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		dir, _ := filepath.EvalSymlinks(t.TempDir())
		w, disk, serial := NewWatcher(SystemCall, "/no/python", dir, ""), map[string]string{}, 0
		paths := rapid.SampledFrom([]string{dir + "/a", dir + "/b", dir + "/c"})
		for range rapid.IntRange(1, 4).Draw(r, "cells") {
			before, read, wrote := maps.Clone(disk), map[string]bool{}, map[string]bool{}
			w.Begin(0, "", false)
			for range rapid.IntRange(0, 5).Draw(r, "uses") {
				path := paths.Draw(r, "path")
				content, exists := disk[path]
				switch use, to := rapid.SampledFrom([]Use{Read, Replace, 'm'}).Draw(r, "use"), paths.Draw(r, "to"); {
				case use == Replace:
					w.Note(use, path)
					serial++
					disk[path], wrote[path] = fmt.Sprintf("%04d", serial), true
					_ = os.WriteFile(path, []byte(disk[path]), 0o600)
				case use == Read:
					w.Note(use, path)
					read[path] = read[path] || exists && !wrote[path]
				case exists && to != path:
					w.Move(path, to)
					_ = os.Rename(path, to)
					read[path] = read[path] || !wrote[path]
					delete(disk, path)
					disk[to], wrote[to], wrote[path] = content, true, false
				}
			}
			for _, file := range w.Take().Files {
				path := string(file.Path)
				if (file.Read != nil) != read[path] || file.Read != nil && file.Read.SHA256 != hashOf(before[path]) {
					r.Fatalf("%s was read as %+v", path, file.Read)
				}
				if (file.Wrote != nil) != wrote[path] || file.Wrote != nil && file.Wrote.SHA256 != hashOf(disk[path]) {
					r.Fatalf("%s was written as %+v", path, file.Wrote)
				}
				read[path], wrote[path] = false, false
			}
			for _, path := range []string{dir + "/a", dir + "/b", dir + "/c"} {
				if read[path] || wrote[path] {
					r.Fatalf("%s is not in the record", path)
				}
			}
		}
	})
}

func TestAnyNameSurvivesJSON(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		var back Path
		name := Path(rapid.SliceOf(rapid.SampledFrom([]byte("\"\\/a\xff\xc3\xa9\n"))).Draw(r, "name"))
		if err := jsonx.Unmarshal(jsonx.Raw(name), &back); err != nil || back != name {
			r.Fatalf("%q came back as %q (%v)", name, back, err)
		}
	})
}
