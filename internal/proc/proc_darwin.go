package proc

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Executable is a path that starts this same program.
func Executable() (string, error) { return os.Executable() }

// Rename is not needed here, where Executable is the program's own path.
func Rename(string) {}

func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

func lookup(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid {
		return process{}, false
	}
	return fromKinfo(info), true
}

func all() []process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	found := make([]process, len(infos))
	for i := range infos {
		found[i] = fromKinfo(&infos[i])
	}
	return found
}

func fromKinfo(info *unix.KinfoProc) process {
	const zombie = 5
	return process{
		pid: int(info.Proc.P_pid), parent: int(info.Eproc.Ppid),
		start: uint64(info.Proc.P_starttime.Nano()), zombie: info.Proc.P_stat == zombie,
	}
}

// PathOf is where an open file is now, even if it has been moved.
func PathOf(file *os.File) (string, error) {
	path := make([]byte, unix.PathMax)
	var pinned runtime.Pinner // its address is passed as a number
	pinned.Pin(&path[0])
	defer pinned.Unpin()
	_, err := unix.FcntlInt(file.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(&path[0]))))
	return unix.ByteSliceToString(path), err
}

// LeaveRoom is not needed here, where threads do not count against the limit on processes.
func LeaveRoom(int) {}
