package observe

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// use is what a call does to a path.
type use int

const (
	asks use = iota
	reads
	writes
	// replaces writes a file's content or removes it, and so is more than a change of names.
	replaces
	// receives is the new name of the operand before it.
	receives
	// opens has its flags in the argument after the path, and opensHow has them where that argument points.
	opens
	opensHow
)

// operand says which arguments of a call are a folder's descriptor (or none) and a path.
type operand struct {
	folder, path int
	use          use
}

const none = -1

// unnoticed ends a path that the Python driver wants left out: a folder listed only in search of modules.
const unnoticed = "/./."

// calls are the system calls that name files, by number.
var calls = withOlderCalls(map[int32][]operand{
	unix.SYS_OPENAT: {{0, 1, opens}}, unix.SYS_OPENAT2: {{0, 1, opensHow}},
	unix.SYS_EXECVE: {{none, 0, reads}}, unix.SYS_TRUNCATE: {{none, 0, replaces}},
	unix.SYS_NEWFSTATAT: {{0, 1, asks}}, unix.SYS_STATX: {{0, 1, asks}},
	unix.SYS_FACCESSAT: {{0, 1, asks}}, unix.SYS_FACCESSAT2: {{0, 1, asks}}, unix.SYS_READLINKAT: {{0, 1, asks}},
	unix.SYS_MKDIRAT: {{0, 1, writes}}, unix.SYS_UNLINKAT: {{0, 1, replaces}},
	unix.SYS_SYMLINKAT: {{1, 2, writes}}, unix.SYS_LINKAT: {{0, 1, reads}, {2, 3, replaces}},
	unix.SYS_RENAMEAT: {{0, 1, writes}, {2, 3, receives}}, unix.SYS_RENAMEAT2: {{0, 1, writes}, {2, 3, receives}},
})

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id         uint64
	pid, _     uint32
	number     int32
	_          uint32
	_          uint64
	parameters [6]uint64
}

type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

func ioctl(fd int, request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}

// listen notes each call and lets it go on, until no observed process is left or the log is closed.
func (l *Log) listen(listener int, closed *os.File) {
	defer func() { _, _ = unix.Close(listener), closed.Close() }()
	hangUp := unix.PollFd{Fd: int32(closed.Fd())}
	// Newer kernels then switch straight between caller and listener, which is several times quicker.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		waiting := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, hangUp}
		if _, err := unix.Poll(waiting, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || waiting[0].Revents&unix.POLLIN == 0 {
			return
		}
		var call notification
		if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call)) != nil {
			continue // the caller was signalled meanwhile
		}
		var previous string
		for _, operand := range calls[call.number] {
			path, err := pathOf(call, operand)
			if err == nil && path != "" {
				err = l.note(call, operand, path)
				if operand.use == receives {
					l.noteMove(previous, path)
				}
			}
			if previous = path; errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
				l.missed("this system does not let omicos read the names that a process opens (see kernel.yama.ptrace_scope)")
			}
		}
		reply := response{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if errors.Is(ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)), unix.EINVAL) {
			return
		}
	}
}

// pathOf is empty for a path that is to be left out.
func pathOf(call notification, operand operand) (string, error) {
	path, err := readPath(int(call.pid), call.parameters[operand.path])
	if err != nil || path == "" || strings.HasSuffix(path, unnoticed) {
		return "", err
	}
	if !filepath.IsAbs(path) {
		link := fmt.Sprintf("/proc/%d/cwd", call.pid)
		if operand.folder != none && int32(call.parameters[operand.folder]) != unix.AT_FDCWD {
			link = fmt.Sprintf("/proc/%d/fd/%d", call.pid, int32(call.parameters[operand.folder]))
		}
		base, err := os.Readlink(link)
		if err != nil {
			return "", err
		}
		path = base + "/" + path
	}
	// Cleaning would misplace a .. that follows a link.
	if !strings.Contains(path, "/..") {
		path = filepath.Clean(path)
	}
	return path, nil
}

// noteMove counts all that is in a folder as written under the folder's new name.
func (l *Log) noteMove(from, to string) {
	if l.witness != nil {
		l.witness.Move(from, to)
	}
	_ = filepath.WalkDir(from, func(path string, _ fs.DirEntry, _ error) error {
		if path != from {
			l.add(path, Access{Wrote: true})
			l.add(to+strings.TrimPrefix(path, from), Access{Wrote: true})
		}
		return nil
	})
}

func (l *Log) note(call notification, operand operand, path string) error {
	access := Access{Read: operand.use == reads, Wrote: operand.use == writes || operand.use == replaces || operand.use == receives}
	like := none
	switch operand.use {
	case reads:
		like = unix.O_RDONLY
	case replaces:
		like = unix.O_WRONLY | unix.O_TRUNC
	}
	if operand.use == opens || operand.use == opensHow {
		flags := call.parameters[operand.path+1]
		if operand.use == opensHow {
			var how [8]byte
			if _, err := readMemory(int(call.pid), flags, how[:]); err != nil {
				return err
			}
			flags = binary.NativeEndian.Uint64(how[:])
		}
		if flags&unix.O_TMPFILE == unix.O_TMPFILE {
			return nil
		}
		access.Wrote = flags&unix.O_ACCMODE != unix.O_RDONLY
		access.Appended = flags&(unix.O_APPEND|unix.O_TRUNC) == unix.O_APPEND
		access.Read = flags&unix.O_ACCMODE != unix.O_WRONLY && flags&(unix.O_TRUNC|unix.O_PATH) == 0
		if flags&(unix.O_PATH|unix.O_DIRECTORY) == 0 {
			like = int(uint32(flags))
		}
	}
	if l.witness != nil && like != none {
		l.witness.Opening(like, path)
	}
	if call.number == unix.SYS_EXECVE {
		l.started(path)
	}
	l.add(path, access)
	return nil
}

func readMemory(pid int, address uint64, into []byte) (int, error) {
	local := []unix.Iovec{{Base: &into[0]}}
	local[0].SetLen(len(into))
	return unix.ProcessVMReadv(pid, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
}

// readPath stops at each page's end, since the next may not be mapped.
func readPath(pid int, address uint64) (string, error) {
	const page, step = 4096, 256
	var path []byte
	for len(path) <= unix.PathMax {
		var buffer [step]byte
		size, err := readMemory(pid, address, buffer[:min(step, page-address%page)])
		if err != nil || size == 0 {
			return "", err
		}
		part, _, ended := bytes.Cut(buffer[:size], []byte{0})
		if path, address = append(path, part...), address+uint64(size); ended {
			return string(path), nil
		}
	}
	return "", nil
}
