package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

func peer(fd int) (int, error) { return unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID) }

// HasTerminal reports whether a process has a controlling terminal: its descriptors cannot be seen here.
func HasTerminal(pid int) bool {
	const noDevice = -1
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Eproc.Tdev != noDevice
}

// Arguments returns a process's command line, or nothing if it cannot be read.
func Arguments(pid int) []string {
	// The number of arguments, the program's path, the arguments, the environment.
	block, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(block) < 4 {
		return nil
	}
	words := strings.FieldsFunc(string(block[4:]), isNUL)
	return words[min(1, len(words)):min(1+int(binary.NativeEndian.Uint32(block)), len(words))]
}
