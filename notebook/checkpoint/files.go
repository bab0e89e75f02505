package checkpoint

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"omicos/internal/filehash"
	"omicos/internal/project"
	"omicos/kernel/observe"
)

// hashLimit is the size up to which a file is known by its content, so that
// touching or copying it changes nothing. Reading larger ones would cost too much.
const hashLimit = 64 << 20

// File is a path that some code used, and how it must be for that code's results to stand.
type File struct {
	observe.Access
	// Want is the state that the code saw or, if it wrote there, left.
	Want   observe.State `json:"want"`
	SHA256 string        `json:"sha256,omitempty"`
	// Names are a listed folder's entries.
	Names [][]byte `json:"names,omitempty"`
}

// Files are the paths that some code used.
type Files []File

// Trail gathers the files that a run's cells use.
type Trail struct {
	// Own reports whether a path is omicos's doing, and no concern of the code's.
	Own func(path string) bool
	// Gap says why the trail is not whole.
	Gap string
	// Hashes, if set, spares reading a file again.
	Hashes *filehash.Cache

	files  Files
	places map[string]int
}

// Continue starts from the files of a restored checkpoint.
func (t *Trail) Continue(files Files) {
	t.files, t.places = slices.Clone(files), map[string]int{}
	for i, file := range files {
		t.places[string(file.Path)] = i
	}
}

// Add takes what one cell touched.
func (t *Trail) Add(record *observe.Record) {
	if record == nil || record.Gap != "" {
		if t.Gap = "its files were not observed"; record != nil {
			t.Gap = record.Gap
		}
		return
	}
	if t.places == nil {
		t.places = map[string]int{}
	}
	for _, access := range record.Accesses {
		path := string(access.Path)
		if t.Own(path) {
			continue
		}
		place, known := t.places[path]
		if !known {
			place, t.places[path] = len(t.files), len(t.files)
			t.files = append(t.files, File{Access: observe.Access{Path: access.Path, Before: access.Before}, Want: access.Before})
		}
		file := &t.files[place]
		file.Read, file.Wrote = file.Read || access.Read, file.Wrote || access.Wrote
		if access.Listed && !file.Listed {
			file.Listed, file.Names = true, t.namesIn(path)
		}
	}
	for _, access := range record.Accesses {
		if access.Wrote {
			t.noteWrite(string(access.Path))
		}
	}
}

// noteWrite takes the state that the code has left as the one to expect. What
// another program changes in a later cell then shows as a change.
func (t *Trail) noteWrite(path string) {
	if place, known := t.places[path]; known {
		t.files[place].Want, t.files[place].SHA256 = observe.StateOf(path), ""
	}
	if place, known := t.places[filepath.Dir(path)]; known && t.files[place].Listed {
		folder, name := &t.files[place], []byte(filepath.Base(path))
		at, listed := slices.BinarySearchFunc(folder.Names, name, bytes.Compare)
		if exists := observe.StateOf(path).Exists && !t.Own(path); exists && !listed {
			folder.Names = slices.Insert(folder.Names, at, name)
		} else if !exists && listed {
			folder.Names = slices.Delete(folder.Names, at, at+1)
		}
	}
}

func (t *Trail) namesIn(folder string) [][]byte {
	entries, _ := os.ReadDir(folder)
	names := [][]byte{}
	for _, entry := range entries {
		if !t.Own(filepath.Join(folder, entry.Name())) {
			names = append(names, []byte(entry.Name()))
		}
	}
	return names
}

// Files returns the trail for a checkpoint that is taken now.
func (t *Trail) Files() Files {
	for i := range t.files {
		file := &t.files[i]
		now := observe.StateOf(string(file.Path))
		if file.Wrote && now.Inode == file.Want.Inode && now != file.Want && !file.Read {
			// A handle that an earlier cell opened has written more.
			file.Want, file.SHA256 = now, ""
		}
		if file.SHA256 == "" && now == file.Want && (file.Read || file.Wrote) && now.Size <= hashLimit {
			file.SHA256 = t.hashOf(string(file.Path))
		}
	}
	return t.files
}

// hashOf is empty for what is not a regular file.
func (t *Trail) hashOf(path string) string {
	if t.Hashes == nil {
		t.Hashes = &filehash.Cache{}
	}
	entry, _ := t.Hashes.Sum(context.Background(), path)
	return entry.SHA256
}

var litter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/(\.omicos-save-\w+|` + regexp.QuoteMeta(project.LabFolder) + `|__pycache__|\.ipynb_checkpoints|slurm-[\d_]+\.out|Rtmp\w{6}|[^/]*\.nb[ic]|\.nfs[0-9a-f]{16,}|(pymp-|joblib_memmapping_folder_)[\w-]+(/.*)?)$`)
})

// IsLitter recognises what omicos, a scheduler or an interpreter leaves around a run.
func IsLitter(path string) bool { return litter().MatchString(path) }

// Changed names the first file that is not as the code left it, or is empty.
func (t *Trail) Changed(saved *Checkpoint) string {
	for _, file := range saved.Files {
		path := string(file.Path)
		if !file.Read && slices.Contains(saved.Snapshot.Logs, path) {
			continue // the cell that failed has usually added to it
		}
		switch now := observe.StateOf(path); {
		case now.Exists != file.Want.Exists:
			return path + map[bool]string{true: " has appeared", false: " is gone"}[now.Exists]
		case now != file.Want && (file.SHA256 == "" || now.Size != file.Want.Size || t.hashOf(path) != file.SHA256):
			return path + " has changed"
		case file.Listed && !slices.EqualFunc(t.namesIn(path), file.Names, bytes.Equal):
			return "the folder " + path + " has other entries"
		}
	}
	return ""
}
