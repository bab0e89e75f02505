package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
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
	// Some network file systems have no modes to keep. The mode goes first, as setting it rewrites an ACL.
	_ = temp.Chmod(old.Mode())
	return copyAttributes(temp.Name(), target)
}

// copyAttributes reports whether temp now has the ACL and the user's attributes of target, and no others.
func copyAttributes(temp, target string) bool {
	const xattrMax = 64 << 10
	buffer, faithful := make([]byte, xattrMax), true
	list := func(path string) []string {
		size, err := unix.Listxattr(path, buffer)
		if err != nil {
			return nil
		}
		return strings.FieldsFunc(string(buffer[:size]), func(r rune) bool { return r == 0 })
	}
	// Other attributes, such as a security label or a stripe layout, are the system's to choose.
	note := func(name string, err error) {
		if err != nil && (strings.HasPrefix(name, "system.") || strings.HasPrefix(name, "user.")) {
			faithful = false
		}
	}
	wanted := list(target)
	// The folder's default ACL would open the file to people whom its owner had shut out.
	for _, name := range list(temp) {
		if !slices.Contains(wanted, name) {
			note(name, unix.Removexattr(temp, name))
		}
	}
	for _, name := range wanted {
		size, err := unix.Getxattr(target, name, buffer)
		if err == nil {
			err = unix.Setxattr(temp, name, buffer[:size], 0)
		}
		note(name, err)
	}
	return faithful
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
