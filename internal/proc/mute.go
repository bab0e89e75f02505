package proc

import (
	"os"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// MuteBuiltinPrint keeps what libraries write with the built-in println, as Parquet's does, out of the terminal.
// os.Stderr and the report of a crash still reach it.
func MuteBuiltinPrint() {
	kept, err := unix.FcntlInt(2, unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return
	}
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		muted, os.Stderr = os.Stderr, os.NewFile(uintptr(kept), os.Stderr.Name())
		_, _, _ = debug.SetCrashOutput(os.Stderr, debug.CrashOptions{}), unix.Dup2(int(null.Fd()), 2), null.Close()
	}
}

// muted keeps descriptor 2 from being closed as garbage, and then given to a file.
var muted *os.File //nolint:unused // only held
