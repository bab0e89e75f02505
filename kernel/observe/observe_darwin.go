package observe

import (
	"errors"
	"os"
	"syscall"
)

var errUnsupported = errors.New("files can be observed only on Linux")

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctimespec.Nano() }

// Available says why files cannot be observed here.
func Available() error { return errUnsupported }

// Start fails on macOS.
func Start([]string, *os.ProcAttr, Witness) (*os.Process, *Log, error) {
	return nil, nil, errUnsupported
}

// Main fails on macOS.
func Main([]string) error { return errUnsupported }
