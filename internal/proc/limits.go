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

// FileLimit is how many descriptors this process may have.
func FileLimit() int64 {
	var rlimit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &rlimit) != nil {
		return Unlimited
	}
	return int64(min(rlimit.Cur, Unlimited))
}

// MemoryLimit is the tightest control-group memory limit on this process, in bytes.
func MemoryLimit() int64 {
	// Version 1 spells "none" as a number near the largest.
	if limit := lowest("memory", "memory.max", "memory.limit_in_bytes"); limit < 1<<60 {
		return limit
	}
	return Unlimited
}

// Memory is a process's use of memory, in bytes. It is zero where the system does not say.
type Memory struct{ Resident, Peak, Virtual int64 }

// MemoryOf reads the memory use of the process with that ID.
func MemoryOf(pid int) Memory {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	bytes := func(name string) int64 {
		kilobytes, _ := numberAfter(status, name)
		return kilobytes << 10
	}
	return Memory{bytes("VmRSS:"), bytes("VmHWM:"), bytes("VmSize:")}
}

// Pressure returns the memory limit that a child process is nearest to, and how
// much of it is taken: a control group's, ulimit -v, a job's, or else the machine's.
func Pressure(child Memory) (used, limit int64) {
	consider := func(otherUsed, otherLimit int64) {
		if otherLimit > 0 && (limit == 0 || float64(otherUsed)/float64(otherLimit) > float64(used)/float64(limit)) {
			used, limit = otherUsed, otherLimit
		}
	}
	machine, _ := os.ReadFile("/proc/meminfo")
	total, _ := numberAfter(machine, "MemTotal:")
	available, _ := numberAfter(machine, "MemAvailable:")
	job := jobMemory()
	for _, group := range ControlGroups("memory") {
		// A group that is larger than the job is shared with other jobs.
		if ceiling := lowestIn(group, "memory.max", "memory.limit_in_bytes"); ceiling < total<<10 && (job == 0 || ceiling <= job) {
			// The page cache is given up before anything is killed.
			stat, _ := os.ReadFile(filepath.Join(group, "memory.stat"))
			private, version1 := numberAfter(stat, "total_rss")
			shared, _ := numberAfter(stat, "total_shmem")
			if !version1 {
				private, _ = numberAfter(stat, "anon")
				shared, _ = numberAfter(stat, "shmem")
			}
			consider(private+shared, ceiling)
		}
	}
	var rlimit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &rlimit) == nil && rlimit.Cur < 1<<60 {
		consider(child.Virtual, int64(rlimit.Cur))
	}
	consider(child.Resident, job) // Slurm may enforce it by polling, which no control group shows
	if limit == 0 {
		return (total - available) << 10, total << 10
	}
	return used, limit
}

// numberAfter finds the line that starts with the word name.
func numberAfter(table []byte, name string) (int64, bool) {
	for line := range strings.Lines(string(table)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == name {
			n, err := strconv.ParseInt(words[1], 10, 64)
			return n, err == nil
		}
	}
	return 0, false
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
		if count, ok := numberAfter(data, "oom_kill"); ok {
			return count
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
		limit = min(limit, lowestIn(folder, names...))
	}
	return limit
}

func lowestIn(folder string, names ...string) int64 {
	limit := int64(Unlimited)
	for _, name := range names {
		data, _ := os.ReadFile(filepath.Join(folder, name))
		if n, err := strconv.ParseInt(strings.TrimSpace(string(data)), 10, 64); err == nil {
			limit = min(limit, n)
		}
	}
	return limit
}
