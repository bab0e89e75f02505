package supervisor

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	maxrssUnit = 1
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
	// disabledKey switches off one of a terminal's special characters.
	disabledKey = 0xff
)

// macOS has neither subreapers nor a parent-death signal.
func adoptOrphans() {}

func dieWithParent(*syscall.SysProcAttr) {}

func flushInput(fd int) error { return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }
