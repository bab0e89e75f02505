package host

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"omicos/internal/proc"
)

// footing holds the project's folder open, which tells one that was deleted, and perhaps made again,
// from one that was moved or cannot be reached. One that could not be opened counts as in place.
type footing struct{ folder *os.File }

// isAt is also true if path cannot be examined, which proves nothing.
func (f footing) isAt(path string) bool {
	held, err := f.folder.Stat()
	if err != nil {
		return true
	}
	now, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist) && (err != nil || os.SameFile(held, now))
}

// movedTo is where a folder that has left its place is now, or empty.
func (f footing) movedTo() string {
	path, err := proc.PathOf(f.folder)
	if err != nil || !f.isAt(path) {
		return ""
	}
	return path
}

// deleted is for a folder that has left its place.
func (f footing) deleted() bool {
	held, err := f.folder.Stat()
	return err == nil && held.Sys().(*syscall.Stat_t).Nlink == 0
}
