package checkpoint

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"omicos/internal/filehash"
	"omicos/internal/project"
	"omicos/internal/safepath"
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
	// listed has the places of listed folders by their real paths, as one may be written to under another name.
	listed map[string][]int
}

// Continue starts from the files of a restored checkpoint.
func (t *Trail) Continue(files Files) {
	t.files, t.places, t.listed = slices.Clone(files), map[string]int{}, map[string][]int{}
	for i, file := range files {
		if t.places[string(file.Path)] = i; file.Listed {
			t.noteListing(i)
		}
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
		t.Continue(nil)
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
			file.Listed, file.Names = true, t.withoutOwn(path, access.Names)
			t.noteListing(place)
		}
	}
	var written []string
	for _, access := range record.Accesses {
		if access.Wrote {
			written = append(written, string(access.Path))
			t.noteWrite(string(access.Path))
		}
	}
	t.Made(written)
}

func (t *Trail) noteListing(place int) {
	folder, _ := safepath.Real(string(t.files[place].Path))
	t.listed[folder] = append(t.listed[folder], place)
}

// noteWrite takes the state that the code has left as the one to expect. What
// another program changes in a later cell then shows as a change.
func (t *Trail) noteWrite(path string) {
	if place, known := t.places[path]; known {
		t.files[place].Want, t.files[place].SHA256 = observe.StateOf(path), ""
	}
}

// Made takes the coming or going of some paths as the code's own doing. Any other since their folder was listed is a change.
func (t *Trail) Made(paths []string) {
	if len(t.listed) == 0 {
		return
	}
	resolved := map[string]string{}
	for _, path := range paths {
		parent, name := filepath.Split(path)
		if _, known := resolved[parent]; !known {
			resolved[parent], _ = safepath.Real(parent)
		}
		for _, place := range t.listed[resolved[parent]] {
			folder, state := &t.files[place], observe.StateOf(path)
			at, listed := slices.BinarySearchFunc(folder.Names, []byte(name), bytes.Compare)
			if exists := (state.Exists || state.Link != "") && !t.Own(path); exists && !listed {
				folder.Names = slices.Insert(folder.Names, at, []byte(name))
			} else if !exists && listed {
				folder.Names = slices.Delete(folder.Names, at, at+1)
			}
		}
	}
}

func (t *Trail) withoutOwn(folder string, names [][]byte) [][]byte {
	return slices.DeleteFunc(slices.Clone(names), func(name []byte) bool { return t.Own(filepath.Join(folder, string(name))) })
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
		case file.Listed && !slices.EqualFunc(t.withoutOwn(path, observe.NamesIn(path)), file.Names, bytes.Equal):
			return "the folder " + path + " has other entries"
		}
	}
	return ""
}
