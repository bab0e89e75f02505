package proc

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func peer(fd int) (int, error) {
	credentials, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(credentials.Pid), nil
}

// HasTerminal reports whether a process reads its standard input from a terminal.
func HasTerminal(pid int) bool {
	input, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/fd/0")
	return strings.HasPrefix(input, "/dev/pts/") || strings.HasPrefix(input, "/dev/tty") || input == "/dev/console"
}

// Arguments returns a process's command line, or nothing if it cannot be read.
func Arguments(pid int) []string {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.FieldsFunc(string(line), isNUL)
}
