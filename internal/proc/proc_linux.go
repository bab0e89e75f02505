package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Executable is a path that starts this same program, even after an upgrade has replaced its file.
func Executable() (string, error) {
	return "/proc/" + strconv.Itoa(os.Getpid()) + "/exe", nil
}

// Rename gives a process that was started through Executable its name in ps and top, instead of "exe".
func Rename(name string) { _ = os.WriteFile("/proc/self/comm", []byte(name), 0) }

func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
}

func lookup(pid int) (process, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The command name before the fields may hold spaces and brackets.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) < 20 {
		return process{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	start, _ := strconv.ParseUint(fields[19], 10, 64)
	return process{pid: pid, parent: parent, start: start, zombie: fields[0] == "Z"}, true
}

func all() []process {
	entries, _ := os.ReadDir("/proc")
	var found []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := lookup(pid); ok {
				found = append(found, p)
			}
		}
	}
	return found
}

// PathOf is where an open file is now, even if it has been moved.
func PathOf(file *os.File) (string, error) {
	return os.Readlink("/proc/self/fd/" + strconv.Itoa(int(file.Fd())))
}

// LeaveRoom lowers a child's ulimit -u a little, so that it meets the limit before omicos and the user's shell do.
func LeaveRoom(pid int) {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NPROC, &limit) == nil && limit.Cur != unix.RLIM_INFINITY {
		limit.Cur -= min(limit.Cur/6, 32)
		_ = unix.Prlimit(pid, unix.RLIMIT_NPROC, &limit, nil)
	}
}
