package usage

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"omicos/internal/proc"
)

// Open files are looked at after these pauses, each twice the one before.
const (
	firstSample = 50 * time.Millisecond
	lastSample  = time.Second
)

// sampleAfter catches the large files that compiled code and other programs work on. It needs mu.
func (w *Watcher) sampleAfter(pause time.Duration, span time.Time) {
	w.sampler = time.AfterFunc(pause, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.places == nil || w.began != span {
			return
		}
		for pids := []int{cmp.Or(w.pid, os.Getpid())}; len(pids) > 0; pids = append(pids[1:], proc.Children(pids[0])...) {
			for path, use := range openFiles(pids[0]) {
				w.held(path, use, pids[0] == w.pid)
			}
		}
		w.sampleAfter(min(2*pause, lastSample), span)
	})
}

func (w *Watcher) held(path string, use Use, byInterpreter bool) {
	switch known := w.places[path]; {
	case known == nil && byInterpreter && w.earlier[path]: // earlier code left it open
	case known == nil:
		if e := w.note(use, path, Held); e != nil {
			e.late, e.extended = use != Read, false
		}
	case known.how == Named && use == Read:
		w.note(Read, path, Held)
	case known.how == Named:
		known.how, known.write = Held, true
	}
}

// openFiles gives Read or Append for each. It gives nothing without /proc.
func openFiles(pid int) iter.Seq2[string, Use] {
	return func(yield func(string, Use) bool) {
		folder := "/proc/" + strconv.Itoa(pid) + "/fd/"
		links, _ := os.ReadDir(folder)
		for _, link := range links {
			path, _ := os.Readlink(folder + link.Name())
			if !filepath.IsAbs(path) || strings.HasPrefix(path, "/dev/pts/") {
				continue
			}
			// A link's permissions are the mode in which its file was opened.
			info, err := link.Info()
			use := Read
			if err == nil && info.Mode()&0o200 != 0 {
				use = Append
			}
			if err == nil && !yield(path, use) {
				return
			}
		}
	}
}
