package host

import (
	"log"
	"os"
	"runtime/debug"

	"omicos/internal/project"
)

const maxLogBytes = 1 << 20

// boundedLog begins again when it is full.
type boundedLog struct{ *os.File }

func (l boundedLog) Write(line []byte) (int, error) {
	if info, err := l.Stat(); err == nil && info.Size() > maxLogBytes {
		_ = l.Truncate(0)
	}
	return l.File.Write(line)
}

func openLog(p project.Project) {
	if file, err := os.OpenFile(p.Private("host.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		log.SetOutput(boundedLog{file})
		_ = debug.SetCrashOutput(file, debug.CrashOptions{})
	}
}
