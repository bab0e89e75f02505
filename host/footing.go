package host

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"omicos/internal/project"
)

// footing holds a host's folders open, which tells one that was deleted, and
// perhaps made again, from one that was moved or cannot be reached.
type footing struct{ root, private *os.File }

// openFooting leaves out a folder that cannot be read; it then never counts as deleted.
func openFooting(p project.Project) (f footing) {
	f.root, _ = os.Open(p.Root)
	f.private, _ = os.Open(p.Private())
	return f
}

func (f footing) close() { _, _ = f.root.Close(), f.private.Close() }

func (f footing) projectDeleted() bool { return deleted(f.root) }
func (f footing) stateDeleted() bool   { return deleted(f.private) }

func deleted(folder *os.File) bool {
	held, err := folder.Stat()
	if err != nil || held.Sys().(*syscall.Stat_t).Nlink > 0 {
		return false
	}
	// Some file systems count no links at all.
	now, err := os.Stat(folder.Name())
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(held, now)
}
