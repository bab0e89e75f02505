package supervisor

import (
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
