package proc

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/sys/unix"
)

// Shed gives back the memory that a resting process does not need: freed heap,
// and the pages of its binary, which come back from the page cache when used.
// Login nodes' watchdogs and schedulers count both against the user.
func Shed() {
	debug.FreeOSMemory()
	ShedCode()
}

// ShedCode gives back only the pages of the binary. Start-up touches most of them, once.
func ShedCode() {
	self, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps")
	var from, to uintptr
	var isOwnAndReadOnly bool
	for line := range strings.Lines(string(mappings)) {
		if name, size, isField := strings.Cut(line, ": "); !isField || strings.Contains(name, "-") {
			var modes string
			_, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &modes)
			isOwnAndReadOnly = err == nil && !strings.Contains(modes, "w") && strings.HasSuffix(line, " "+self+"\n")
		} else if isOwnAndReadOnly && name == "Anonymous" && strings.TrimSpace(size) == "0 kB" {
			// With no page of its own, such as a relocated one, the mapping can all be read again from the file.
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_DONTNEED)
		}
	}
}
