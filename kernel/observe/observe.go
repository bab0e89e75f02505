// Package observe records the files that a process and all its descendants
// touch, whatever library or language they use. It needs no root, ptrace or
// preloading: Linux's seccomp tells the parent of each call that names a file,
// and the parent lets it go on.
package observe

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Command is the hidden subcommand that runs Main.
const Command = "observed"

// State is what a path was at some moment. The zero State is a path with nothing there.
type State struct {
	Exists bool `json:"exists,omitzero"`
	Dir    bool `json:"dir,omitzero"`
	// Link is where a symbolic link points.
	Link string `json:"link,omitzero"`
	// Of a regular file. Changed cannot be set back, as the modification time can.
	Size    int64  `json:"size,omitzero"`
	Changed int64  `json:"changed,string,omitzero"`
	Inode   uint64 `json:"inode,string,omitzero"`
}

// StateOf follows links, so one that now leads elsewhere is a change.
func StateOf(path string) State {
	var state State
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		target, _ := os.Readlink(path)
		state.Link = strings.ToValidUTF8(target, "?")
		info, err = os.Stat(path)
	}
	if err != nil {
		return state
	}
	state.Exists, state.Dir = true, info.IsDir()
	if stat := info.Sys().(*syscall.Stat_t); info.Mode()&fs.ModeType == 0 {
		state.Size, state.Changed, state.Inode = info.Size(), changeTime(stat), stat.Ino
	}
	return state
}

// Access is how one path was used. With none of its flags set, it was only asked about.
type Access struct {
	// Path holds bytes because a name need not be UTF-8.
	Path []byte `json:"path"`
	// Before is the path's state at its first use.
	Before State `json:"before"`
	Read   bool  `json:"read,omitzero"`
	// Wrote also covers making, renaming and removing.
	Wrote  bool `json:"wrote,omitzero"`
	Listed bool `json:"listed,omitzero"`
	// Appended says that every write only added to the end, as to a log.
	Appended bool `json:"appended,omitzero"`
	// Names are a folder's entries when it was first listed, in order.
	Names [][]byte `json:"names,omitempty"`
}

// NamesIn lists a folder as Access.Names does.
func NamesIn(folder string) (names [][]byte) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		names = append(names, []byte(entry.Name()))
	}
	return names
}

// Record is the accesses during some span.
type Record struct {
	Accesses []Access `json:"accesses"`
	// Programs has the names of those that were started, wherever they are.
	Programs []string `json:"programs,omitempty"`
	// Gap says why some may be missing, or is empty.
	Gap string `json:"gap,omitempty"`
}

// MaxPaths bounds one Record.
const MaxPaths = 1_000_000

// Witness hears of each call that may read or change a file, before the call goes on.
type Witness interface {
	// Opening has the flags of open(2), or the nearest to what another call does.
	Opening(flags int, path string)
	Move(from, to string)
}

// Log collects accesses as they happen.
type Log struct {
	witness Witness
	// listening is one end of a pipe, whose closing ends the listener.
	listening *os.File

	mu     sync.Mutex
	record Record
	places map[string]int
}

// Take returns what has happened since the last Take.
func (l *Log) Take() Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	record := l.record
	l.record, l.places = Record{}, nil
	return record
}

// Close stops listening, which before Linux 5.9 does not end with the last process. The calls of any that is left then fail.
func (l *Log) Close() { _ = l.listening.Close() }

func (l *Log) missed(why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.record.Gap = why
}

func (l *Log) started(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if name := strings.ToValidUTF8(filepath.Base(path), "?"); !slices.Contains(l.record.Programs, name) {
		l.record.Programs = append(l.record.Programs, name)
	}
}

func (l *Log) add(path string, use Access) {
	if IsSoftware(path) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	place, known := l.places[path]
	if !known {
		if len(l.places) >= MaxPaths {
			l.record.Gap = "over a million files were used"
			return
		}
		if place = len(l.places); l.places == nil {
			l.places = map[string]int{}
		}
		l.places[path] = place
		l.record.Accesses = append(l.record.Accesses, Access{Path: []byte(path), Before: StateOf(path)})
	}
	access := &l.record.Accesses[place]
	if use.Wrote {
		access.Wrote, access.Appended = true, use.Appended && (access.Appended || !access.Wrote)
	}
	access.Read = access.Read || use.Read && !access.Before.Dir
	if use.Read && access.Before.Dir && !access.Listed {
		access.Listed, access.Names = true, NamesIn(path)
	}
}

var (
	// Not all of /usr, /run and /dev: sites keep homes, disks and data there too.
	systemFolders = strings.Fields(`/proc/ /sys/ /etc/ /lib/ /lib64/ /bin/ /sbin/ /var/cache/ /dev/fd/ /dev/pts/ /dev/std /dev/shm/sem.
		/usr/bin/ /usr/sbin/ /usr/lib /usr/include/ /usr/share/ /usr/local/bin/ /usr/local/lib /usr/local/share/fonts/`)
	libraryFolders = []string{"/site-packages/", "/dist-packages/", "/__pycache__/"}
	// homes says of each folder that is named like an interpreter's own whether it is one.
	homes sync.Map
)

// IsSoftware leaves out the system and installed packages, which the environment's fingerprint stands for.
func IsSoftware(path string) bool {
	path = filepath.Clean(path) + "/"
	return slices.ContainsFunc(systemFolders, func(folder string) bool { return strings.HasPrefix(path, folder) }) ||
		slices.ContainsFunc(libraryFolders, func(folder string) bool { return strings.Contains(path, folder) }) ||
		inHome(path, "/lib/python3", "os.py", "site-packages") || inHome(path, "/lib/R/", "library/base")
}

// inHome reports whether a path is in a folder whose name begins so and that has one of some marks, which tell
// an interpreter's files from a project's own lib/R.
func inHome(path, start string, marks ...string) bool {
	at := strings.Index(path, start)
	if at < 0 {
		return false
	}
	at += len(start) - 1
	home := path[:at+strings.IndexByte(path[at:], '/')]
	is, known := homes.Load(home)
	if !known {
		// Python looks for a python312.zip beside its folder.
		is = strings.HasSuffix(home, ".zip") || slices.ContainsFunc(marks, func(mark string) bool { return StateOf(home + "/" + mark).Exists })
		homes.Store(home, is)
	}
	return is.(bool)
}
