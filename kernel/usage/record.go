// Package usage finds the versions of files that each piece of code read and wrote. It merges what the
// system calls, the interpreter, /proc and the code's own words show, and keeps how each file was seen.
package usage

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"omicos/internal/filehash"
)

// How is the way in which a use of a file was seen.
type How string

// The ways, from the surest down.
const (
	SystemCall  How = "system call"
	Interpreter How = "interpreter"
	// Declared is a pipeline step's own word.
	Declared How = "declared"
	// Saved is the notebook that a headless run wrote when it ended.
	Saved How = "saved"
	// Held was among a process's open files when those were looked at.
	Held How = "held open"
	// Named is in the code or on a command line, and some process read or changed it meanwhile.
	Named How = "named"
	// Nearby changed meanwhile in a folder that a command names, or is called like a file that it names.
	Nearby How = "nearby"
)

// Doubt orders the ways. It is zero where the use is known to be the code's own.
func (h How) Doubt() int {
	switch h {
	case Named:
		return 1
	case Nearby:
		return 2
	}
	return 0
}

// Path is a file's name, which need not be UTF-8.
type Path string

// In makes the path absolute.
func (p Path) In(root string) string { return absolute(root, string(p)) }

// MarshalText quotes a name that JSON could not hold.
func (p Path) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) && !strings.HasPrefix(string(p), `"`) {
		return []byte(p), nil
	}
	return strconv.AppendQuote(nil, string(p)), nil
}

// UnmarshalText undoes MarshalText.
func (p *Path) UnmarshalText(text []byte) (err error) {
	name := string(text)
	if strings.HasPrefix(name, `"`) {
		name, err = strconv.Unquote(name)
	}
	*p = Path(name)
	return err
}

// File is what some code did with one regular file. A version has no hash if that would have held the code up.
type File struct {
	Path Path `json:"path"`
	// Target is where links led, if Path has any.
	Target Path            `json:"target,omitempty"`
	How    How             `json:"how"`
	Read   *filehash.Entry `json:"read,omitempty"`
	Wrote  *filehash.Entry `json:"wrote,omitempty"`
	// Extended is the version that the code added to, without reading it.
	Extended *filehash.Entry `json:"extended,omitempty"`
	// Removed says that the code moved or deleted what it had read.
	Removed bool `json:"removed,omitzero"`
	// Holds are the earlier executions whose outputs are in a Saved notebook.
	Holds []string `json:"holds,omitempty"`
}

// Record is what one piece of code used.
type Record struct {
	// How is the surest way that was at hand.
	How   How    `json:"how"`
	Files []File `json:"files,omitempty"`
	// Programs says that the code started other programs, whose system calls were not seen.
	Programs bool `json:"programs,omitzero"`
	// Closed says that it finished a file which had been open during that many earlier pieces of code.
	Closed int `json:"closed,omitzero"`
	// Open are the files that it has left open for writing. They are not stored.
	Open []OpenFile `json:"open,omitempty"`
	// Cut says that it used more than MaxFiles.
	Cut bool `json:"cut,omitzero"`
}

// OpenFile is as it was when some code ended. For counts the earlier pieces of code that left it open too.
type OpenFile struct {
	Path  Path           `json:"path"`
	How   How            `json:"how"`
	Stamp filehash.Stamp `json:"stamp"`
	For   int            `json:"for,omitzero"`
}

// Exited adds what the interpreter's exit has written to the files that were open. Paths may be from root.
func (r *Record) Exited(root string) {
	for _, open := range r.Open {
		now, _ := filehash.StampOf(open.Path.In(root))
		if now == open.Stamp || now.Inode != open.Stamp.Inode {
			continue
		}
		at := slices.IndexFunc(r.Files, func(f File) bool { return f.Path == open.Path })
		if at < 0 {
			at, r.Files = len(r.Files), append(r.Files, File{Path: open.Path, How: open.How})
		}
		if file := &r.Files[at]; file.Wrote == nil || file.Wrote.Stamp != now {
			file.Wrote = &filehash.Entry{Stamp: now}
		}
		r.Closed = max(r.Closed, open.For)
	}
	r.Open = nil
}

// MaxFiles bounds the files that one Record lists as read, and as written.
const MaxFiles = 50_000

// Hash fills in the hashes of the versions that are still there, reading at most budget bytes.
func Hash(hashes *filehash.Cache, root string, files []File, budget int64) (left int64) {
	for _, file := range files {
		budget = hashVersion(hashes, file.Path.In(root), file.Wrote, budget)
		budget = hashVersion(hashes, file.Path.In(root), file.Read, budget)
	}
	return budget
}

// openCost is what opening a file counts for, in bytes.
const openCost = 16 << 10

func hashVersion(hashes *filehash.Cache, path string, version *filehash.Entry, budget int64) int64 {
	if version == nil || version.SHA256 != "" || version.Size+openCost > budget {
		return budget
	}
	if now, _ := filehash.StampOf(path); now != version.Stamp {
		return budget
	}
	if entry, err := hashes.Sum(context.Background(), path); err == nil && entry.Stamp == version.Stamp {
		*version = entry
	}
	return budget - version.Size - openCost
}

// Merge makes one record of those of consecutive pieces of code.
func Merge(records []*Record) (whole Record) {
	places := map[Path]int{}
	for _, record := range records {
		whole.How, whole.Programs, whole.Cut = record.How, whole.Programs || record.Programs, whole.Cut || record.Cut
		whole.Open = record.Open
		for _, file := range record.Files {
			at, known := places[file.Path]
			if !known {
				places[file.Path], whole.Files = len(whole.Files), append(whole.Files, file)
			} else if earlier := &whole.Files[at]; file.Removed {
				earlier.Wrote, earlier.Removed = nil, true
			} else if file.Wrote != nil {
				earlier.Wrote, earlier.Removed = file.Wrote, false
			}
		}
	}
	return whole
}
