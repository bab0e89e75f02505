package host

import (
	"errors"
	"log"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"omicos/internal/proc"
	"omicos/internal/project"
)

// Main is a host process as Connect starts it. Its standard output carries one
// word when it is ready, or else the reason why it is not.
func Main(arguments []string) error {
	if len(arguments) != 3 {
		return errors.New("this command is started by omicos itself, not by hand")
	}
	closeInherited()
	proc.Rename("omicos")
	proc.SpareThreads()
	p, err := project.At(arguments[0])
	if err == nil {
		p.StateDir = arguments[1]
		err = Serve(p, arguments[2], func() {
			openLog(p)
			_, _ = os.Stdout.WriteString(readyWord)
			_ = unix.Dup2(0, 1)
		})
	}
	if err != nil {
		log.Print(err)
		_, _ = os.Stdout.WriteString(err.Error())
	}
	return err
}

// closeInherited lets go of descriptors from the starter's shell, which would keep a pipeline or an ssh open.
func closeInherited() {
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
