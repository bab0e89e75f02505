package supervisor

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	maxrssUnit = 1024
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
	// disabledKey switches off one of a terminal's special characters.
	disabledKey = 0
)

func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

func flushInput(fd int) error { return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }

// shedStartUp unmaps the pages of the binary that starting has touched, most of
// which a supervisor never needs again. Schedulers and watchdogs count them
// against the user, once for each kernel.
func shedStartUp() {
	self, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		var from, to uintptr
		var modes string
		// A position-independent binary has relocated data that only looks read-only, so only code goes.
		if _, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &modes); err == nil && modes == "r-xp" && strings.HasSuffix(line, " "+self+"\n") {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_DONTNEED)
		}
	}
}
