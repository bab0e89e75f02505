package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// inherit gives temp the old file's owner, attributes and mode. It reports
// false when a rename could not keep the file's identity.
func inherit(temp *os.File, target string, old fs.FileInfo) bool {
	stat := old.Sys().(*syscall.Stat_t)
	if stat.Nlink > 1 {
		return false
	}
	if now, err := temp.Stat(); err == nil {
		own := now.Sys().(*syscall.Stat_t)
		if (own.Uid != stat.Uid || own.Gid != stat.Gid) && temp.Chown(int(stat.Uid), int(stat.Gid)) != nil {
			return false
		}
	}
	copyAttributes(temp, target)
	// Some network file systems have no modes to keep.
	_ = temp.Chmod(old.Mode())
	return true
}

func copyAttributes(temp *os.File, target string) {
	const xattrMax = 64 << 10
	buffer := make([]byte, xattrMax)
	size, err := unix.Listxattr(target, buffer)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buffer[:size]), "\x00") {
		if size, err := unix.Getxattr(target, name, buffer); err == nil {
			_ = unix.Fsetxattr(int(temp.Fd()), name, buffer[:size], 0)
		}
	}
}

// overwrite copies the finished temp into the existing file. The file grows
// first, so a full disk is met while the old content is still whole, and temp
// survives a crash during the copy.
func overwrite(target string, temp *os.File) error {
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	oldSize, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	newSize, err := temp.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	copyRange := func(from, to int64) error {
		if _, err := io.Copy(io.NewOffsetWriter(file, from), io.NewSectionReader(temp, from, to-from)); err != nil {
			return err
		}
		return file.Sync()
	}
	if newSize > oldSize {
		if err := copyRange(oldSize, newSize); err != nil {
			return errors.Join(err, file.Truncate(oldSize))
		}
	}
	if err := errors.Join(file.Truncate(newSize), copyRange(0, min(oldSize, newSize))); err != nil {
		// The old content may be damaged by now, so the whole new copy must stay.
		kept := temp.Name() + ".whole"
		return errors.Join(fmt.Errorf("%v; a whole copy is in %s", err, kept), os.Rename(temp.Name(), kept))
	}
	return nil
}
