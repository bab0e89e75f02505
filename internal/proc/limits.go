package proc

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Unlimited is what a limit reads when there is none.
const Unlimited = math.MaxInt64

// TaskLimit is how many processes and threads this user may have at once.
func TaskLimit() int64 {
	limit := lowest("pids", "pids.max")
	var rlimit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NPROC, &rlimit) == nil && rlimit.Cur < uint64(limit) {
		limit = int64(rlimit.Cur)
	}
	return limit
}

// MemoryLimit is the tightest control-group memory limit on this process, in bytes.
func MemoryLimit() int64 {
	// Version 1 spells "none" as a number near the largest.
	if limit := lowest("memory", "memory.max", "memory.limit_in_bytes"); limit < 1<<60 {
		return limit
	}
	return Unlimited
}

// OOMKills counts the processes killed for lack of memory in this process's
// control group or, without one, on the whole machine.
func OOMKills() int64 {
	var files []string
	if groups := ControlGroups("memory"); len(groups) > 0 {
		files = []string{filepath.Join(groups[0], "memory.events"), filepath.Join(groups[0], "memory.oom_control")}
	}
	for _, file := range append(files, "/proc/vmstat") {
		data, _ := os.ReadFile(file)
		for line := range strings.Lines(string(data)) {
			if count, ok := strings.CutPrefix(line, "oom_kill "); ok {
				n, _ := strconv.ParseInt(strings.TrimSpace(count), 10, 64)
				return n
			}
		}
	}
	return 0
}

// ControlGroups lists the folders of this process's control group and of its
// ancestors, nearest first.
func ControlGroups(controller string) []string {
	data, _ := os.ReadFile("/proc/self/cgroup")
	var root, group string
	for line := range strings.Lines(string(data)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		switch {
		case len(fields) < 3:
		case slices.Contains(strings.Split(fields[1], ","), controller):
			root, group = filepath.Join("/sys/fs/cgroup", fields[1]), fields[2]
		case fields[1] == "" && root == "":
			root, group = "/sys/fs/cgroup", fields[2]
		}
	}
	if root == "" {
		return nil
	}
	var folders []string
	for group = filepath.Clean("/" + group); group != "/"; group = filepath.Dir(group) {
		folders = append(folders, filepath.Join(root, group))
	}
	return append(folders, root)
}

func lowest(controller string, names ...string) int64 {
	limit := int64(Unlimited)
	for _, folder := range ControlGroups(controller) {
		for _, name := range names {
			data, _ := os.ReadFile(filepath.Join(folder, name))
			if n, err := strconv.ParseInt(strings.TrimSpace(string(data)), 10, 64); err == nil {
				limit = min(limit, n)
			}
		}
	}
	return limit
}
