package usage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/filehash"
)

// Take ends the span that Begin began.
func (w *Watcher) Take() Record {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sampler != nil {
		w.sampler.Stop()
	}
	w.opens.collect()
	w.opens.forget()
	w.lookNearby()
	record := Record{How: w.how, Programs: w.programs, Cut: w.cut}
	after, written := make([]filehash.Stamp, len(w.entries)), map[uint64]bool{}
	for i, e := range w.entries {
		if after[i], _ = filehash.StampOf(e.path); w.wrote(e, after[i]) {
			written[after[i].Inode] = true
		}
	}
	links, seen := resolver{}, map[string]bool{}
	for i, e := range w.entries {
		file := File{Path: Path(e.path), How: e.how}
		gone := after[i].Inode == 0
		if moved := gone && e.mentioned && written[e.before.Inode]; (e.read || e.opened || moved) && !w.madeItself(e, after[i]) {
			file.Read, file.Removed = new(e.before), gone && (e.write || w.programs)
		}
		if w.wrote(e, after[i]) {
			if file.Wrote = (&filehash.Entry{Stamp: after[i]}); !e.write && e.how.Doubt() == 0 {
				file.How = Named
			}
			if e.extended && file.Read == nil && e.before.Size > 0 {
				file.Extended = new(e.before)
			}
		}
		if file.Read == nil && file.Wrote == nil {
			continue
		}
		target := links.resolve(e.path)
		if strings.Contains(e.path, "/../") {
			file.Path = Path(target)
		} else if target != e.path {
			file.Target = Path(target)
		}
		// /proc gives a file that the code opened through a link under its other name.
		if !w.ignored.has(target) && (!seen[target] || e.how != Held) {
			record.Files, seen[target], w.earlier[target] = append(record.Files, file), true, true
		}
	}
	Hash(&w.hashes, w.dir, record.Files, w.budget)
	if len(written) > 0 || len(w.unclosed) > 0 {
		record.Closed = w.keepUnclosed(after)
	}
	for _, e := range w.unclosed {
		path := e.path
		if strings.Contains(path, "/../") {
			path = links.resolve(path)
		}
		record.Open = append(record.Open, OpenFile{Path(path), e.how, e.before.Stamp, e.openFor - 1})
	}
	w.entries, w.places, w.counts, w.cut, w.programs, w.folders = nil, nil, [2]int{}, false, false, nil
	return record
}

func (w *Watcher) wrote(e *entry, after filehash.Stamp) bool {
	before := e.before
	changed := after.Inode != before.Inode || after.Size != before.Size || after.Modified != before.Modified
	switch {
	case after.Inode == 0:
		return false
	case e.write:
		// A write within one tick of the file system's clock leaves the same times.
		return changed || (e.replaced || e.late) && w.isRecent(after)
	}
	// A file that the interpreter only read, and that changed, was changed by somebody else.
	return e.mentioned && changed && (!e.read || w.programs)
}

// madeItself recognises a file that first appeared, unseen, while the code ran, and that the code then replaced or removed.
func (w *Watcher) madeItself(e *entry, after filehash.Stamp) bool {
	born := e.before.Changed >= w.began.UnixNano() || e.before.Changed%int64(time.Second) != 0 && w.isRecent(e.before.Stamp) && !w.earlier[e.path]
	return born && (after.Inode == 0 || e.replaced)
}

// isRecent reports whether a file may have changed since Begin, by a clock that lags or keeps whole seconds.
func (w *Watcher) isRecent(stamp filehash.Stamp) bool {
	since := w.began.Add(-10 * time.Millisecond)
	if stamp.Changed%int64(time.Second) == 0 {
		since = since.Truncate(time.Second)
	}
	return stamp.Changed >= since.UnixNano()
}

// lookNearby finds what programs made under names that no command has, as gzip and samtools index do.
func (w *Watcher) lookNearby() {
	for folder, beginnings := range w.folders {
		found, _ := os.ReadDir(folder)
		for _, file := range found {
			path := filepath.Join(folder, file.Name())
			if w.places[path] != nil || w.earlier[path] || strings.HasSuffix(path, ".ipynb") ||
				!slices.ContainsFunc(beginnings, func(beginning string) bool { return strings.HasPrefix(file.Name(), beginning) }) {
				continue
			}
			if stamp, err := filehash.StampOf(path); err == nil && w.isRecent(stamp) {
				if e := w.entry(path, true); e != nil {
					e.how, e.write, e.late = Nearby, true, true
				}
			}
		}
	}
}

// keepUnclosed goes on watching the files that are still open for writing, such as a PDF of several pages.
func (w *Watcher) keepUnclosed(after []filehash.Stamp) (closed int) {
	w.unclosed = nil
	open := map[uint64]bool{}
	for path, use := range openFiles(w.pid) {
		if stamp, err := filehash.StampOf(path); err == nil && use != Read {
			open[stamp.Inode] = true
		}
	}
	for i, e := range w.entries {
		if open[after[i].Inode] {
			w.unclosed = append(w.unclosed, &entry{
				path: e.path, how: e.how, before: filehash.Entry{Stamp: after[i]}, write: true, extended: true, openFor: e.openFor + 1,
			})
		} else if w.wrote(e, after[i]) {
			closed = max(closed, e.openFor)
		}
	}
	return closed
}

// resolver follows links, and those of each folder only once.
type resolver map[string]string

func (r resolver) resolve(path string) string {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
	}
	folder, name := filepath.Split(path)
	if r[folder] == "" {
		if r[folder], _ = filepath.EvalSymlinks(folder); r[folder] == "" {
			r[folder] = folder
		}
	}
	return filepath.Join(r[folder], name)
}
