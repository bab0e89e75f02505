package usage

import (
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"omicos/internal/filehash"
)

// Use is what is about to be done to a path. The drivers send these letters.
type Use byte

// The uses.
const (
	Read    Use = 'r'
	Replace Use = 'w'
	Append  Use = 'a'
	Update  Use = 'u'
	// Mention may be any of those, or nothing.
	Mention Use = 'n'
)

// quickBytes is how much is hashed before the next code runs, which might overwrite it.
const quickBytes = 2 << 20

// entry is what is known so far of one path.
type entry struct {
	path string
	how  How
	// before is zero if there was no file at the first use.
	before                          filehash.Entry
	read, write, replaced, extended bool
	// mentioned leaves it to what happens to the file, and opened is set once that was a read.
	mentioned, opened bool
	// late was found when it was already being written.
	late bool
	// openFor counts the earlier pieces of code that left it open.
	openFor int
}

// Watcher follows one kernel. It is safe for concurrent use.
type Watcher struct {
	how     How
	dir     string
	ignored ignorer

	mu      sync.Mutex
	pid     int
	began   time.Time
	entries []*entry
	places  map[string]*entry
	// counts are of the entries that write, and of the others.
	counts   [2]int
	cut      bool
	programs bool
	// folders have the beginnings of names that a program's outputs may have there.
	folders map[string][]string
	budget  int64
	hashes  filehash.Cache
	opens   opens
	sampler *time.Timer
	// earlier are the files that earlier code used, and unclosed those that it left open for writing.
	earlier  map[string]bool
	unclosed []*entry
}

// NewWatcher follows the interpreter at a path, which starts in dir with that home folder.
func NewWatcher(how How, interpreter, dir, home string) *Watcher {
	return &Watcher{how: how, dir: dir, ignored: newIgnorer(interpreter, dir, home), earlier: map[string]bool{}}
}

// Ignore leaves out all that is in some folders. It must come before the first Begin.
func (w *Watcher) Ignore(folders []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, folder := range folders {
		w.ignored.folders = append(w.ignored.folders, folder+"/")
	}
}

// Begin must come before the process gets the code. pid is zero for one that has yet to start.
func (w *Watcher) Begin(pid int, code string, isCommand bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pid, w.began, w.places, w.budget = pid, time.Now(), map[string]*entry{}, quickBytes
	for _, e := range w.unclosed {
		w.entries, w.places[e.path] = append(w.entries, e), e
	}
	if w.how == SystemCall {
		return
	}
	if isCommand {
		w.command(w.dir, code)
	} else {
		w.code(code)
	}
	w.sampleAfter(firstSample, w.began)
}

// Note takes a use of an absolute path, before it happens.
func (w *Watcher) Note(use Use, path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.note(use, path, w.how)
}

// Opening is Note for the flags of open(2).
func (w *Watcher) Opening(flags int, path string) {
	switch mode := flags & syscall.O_ACCMODE; {
	case mode == syscall.O_RDONLY:
		w.Note(Read, path)
	case flags&(syscall.O_TRUNC|syscall.O_EXCL) == syscall.O_TRUNC:
		w.Note(Replace, path)
	case mode == syscall.O_RDWR:
		w.Note(Update, path)
	default:
		w.Note(Append, path)
	}
}

// Move takes the renaming of a file or a folder, before it happens.
func (w *Watcher) Move(from, to string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.places == nil || w.ignored.has(to) {
		return
	}
	w.note(Replace, to, w.how) // a fork does not wait, and may be done already
	_ = filepath.WalkDir(from, func(path string, found fs.DirEntry, _ error) error {
		if found != nil && found.Type().IsRegular() {
			w.note(Read, path, w.how)
			w.note(Append, path, w.how)
			w.note(Replace, to+strings.TrimPrefix(path, from), w.how)
		}
		return nil
	})
}

func (w *Watcher) note(use Use, path string, how How) *entry {
	e := w.entry(path, use != Read && use != Mention)
	switch {
	case e == nil:
		return nil
	case use == Mention:
		if !e.mentioned && !e.read && !e.write {
			e.how = Named
			w.opens.watch(e)
		}
		e.mentioned = true
		return e
	}
	// What the code has made itself is no input.
	untouched := !e.replaced && !e.late && e.before.Inode != 0
	if untouched && e.how != "" {
		now, _ := filehash.StampOf(path)
		untouched = now == e.before.Stamp
	}
	if use == Read && !untouched {
		return e
	}
	e.read = e.read || use == Read
	// HDF5 opens a file for update just before it replaces it, so only a read counts.
	if use == Update && untouched && e.how == "" {
		w.opens.watch(e)
	}
	if use != Read {
		w.opens.collect()
		if !e.write && (e.read || e.opened) {
			w.budget = hashVersion(&w.hashes, path, &e.before, w.budget)
		}
		e.write, e.replaced = true, e.replaced || use == Replace
		e.extended = !e.replaced && (e.extended || untouched && use != Replace)
	}
	e.how = how
	return e
}

func (w *Watcher) entry(path string, writes bool) *entry {
	if e, known := w.places[path]; known || w.places == nil || w.ignored.has(path) {
		return e
	}
	count := &w.counts[0]
	if writes {
		count = &w.counts[1]
	}
	if *count++; *count > MaxFiles {
		w.cut = true
		return nil
	}
	e := &entry{path: path}
	e.before.Stamp, _ = filehash.StampOf(path)
	w.entries, w.places[path] = append(w.entries, e), e
	return e
}
