// Package atomicfile replaces files so that a crash or a full disk leaves the
// old content or the new, and the file stays what it was to its user: links,
// mode, owner and extended attributes (which hold ACLs) are kept.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// ErrChanged means that another program wrote the file since it was last seen.
var ErrChanged = errors.New("another program changed the file")

const tempPrefix = ".omicos-save-"

// Stamp identifies one state of a file. The zero Stamp is a missing file. Unlike
// filehash.Stamp it stays the same when the file is linked, renamed or given another mode.
type Stamp struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	Inode    uint64 `json:"inode,string"`
}

// StampOf returns the state of the file at path now.
func StampOf(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return Stamp{}
	}
	return stampFrom(info)
}

func stampFrom(info fs.FileInfo) Stamp {
	return Stamp{info.Size(), info.ModTime().UnixNano(), info.Sys().(*syscall.Stat_t).Ino}
}

// Options adjust one Write.
type Options struct {
	// Mode is for a file that does not exist yet, before the umask. Zero means 0666.
	Mode fs.FileMode
	// Expect, when set, makes the write fail with ErrChanged if the file exists in another state.
	Expect *Stamp
}

// WriteBytes replaces the file at path with data.
func WriteBytes(path string, data []byte, mode fs.FileMode) error {
	_, err := Write(path, Options{Mode: mode}, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
	return err
}

// Write replaces the file at path with what fill writes, durably, and returns its new state.
func Write(path string, options Options, fill func(io.Writer) error) (Stamp, error) {
	stamp, err := write(path, options, fill)
	return stamp, explain(path, err)
}

// Probe reports why a Write to path would fail, without changing it.
func Probe(path string) error {
	if IsStream(path) {
		return nil
	}
	temp, _, _, err := prepare(path, 0o600)
	if err == nil {
		discard(temp)
	}
	return explain(path, err)
}

// IsStream reports whether path is a device or a pipe, which is written once and not replaced.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func write(path string, options Options, fill func(io.Writer) error) (Stamp, error) {
	if IsStream(path) {
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return Stamp{}, err
		}
		return Stamp{}, errors.Join(fillBuffered(stream, fill), stream.Close())
	}
	temp, target, old, err := prepare(path, options.Mode)
	if err != nil {
		return Stamp{}, err
	}
	defer discard(temp)
	renamable := old == nil || inherit(temp, target, old)
	if err := fillBuffered(temp, fill); err != nil {
		return Stamp{}, err
	}
	if err := temp.Sync(); err != nil {
		return Stamp{}, err
	}
	if now := StampOf(target); options.Expect != nil && now != *options.Expect && now != (Stamp{}) {
		return Stamp{}, ErrChanged
	}
	if renamable {
		err = syscall.Rename(temp.Name(), target)
	}
	// A file that is bound into a container is a mount point, which cannot be renamed over.
	if !renamable || errors.Is(err, syscall.EBUSY) {
		err = overwrite(target, temp)
	}
	if err != nil {
		return Stamp{}, err
	}
	stamp := StampOf(target)
	SyncDir(folderOf(target) + ".")
	return stamp, nil
}

// prepare opens a temporary file beside the file that path finally names.
func prepare(path string, mode fs.FileMode) (temp *os.File, target string, old fs.FileInfo, err error) {
	if target, err = followLinks(path); err != nil {
		return nil, "", nil, err
	}
	if mode == 0 {
		mode = 0o666
	}
	if old, err = os.Stat(target); err == nil {
		if old.IsDir() {
			return nil, "", nil, syscall.EISDIR
		}
		// A rename would get past a read-only mode that the user set on purpose.
		if err := unix.Access(target, unix.W_OK); err != nil {
			return nil, "", nil, fmt.Errorf("the file is read-only (%w)", err)
		}
		mode = 0o600
	}
	name := folderOf(target) + tempPrefix + rand.Text()[:10]
	temp, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("the folder %s does not exist", filepath.Dir(target))
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		err = fmt.Errorf("the folder %s is read-only (%w)", filepath.Dir(target), errors.Unwrap(err))
	}
	return temp, target, old, err
}

// folderOf returns path up to its last slash. Cleaning it would misplace ".." after a link.
func folderOf(path string) string {
	folder, _ := filepath.Split(path)
	return folder
}

// followLinks resolves path even when the last link dangles.
func followLinks(path string) (string, error) {
	for range 40 {
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(link) {
			link = folderOf(path) + link
		}
		path = link
	}
	return "", syscall.ELOOP
}

func fillBuffered(file *os.File, fill func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := fill(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

func discard(temp *os.File) {
	_ = temp.Close()
	_ = os.Remove(temp.Name())
}

// SyncDir makes a folder's entries durable where its file system can.
func SyncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

// explain names the user's path instead of the temporary one.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && (pathErr.Path == path || strings.Contains(pathErr.Path, tempPrefix)) {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
