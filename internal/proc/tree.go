package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Children avoids reading all of /proc, which is long on a login node. It gives nothing without /proc.
func Children(pid int) (pids []int) {
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/children")
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			child, _ := strconv.Atoi(word)
			pids = append(pids, child)
		}
	}
	return pids
}

// Below is Descendants by way of Children.
func Below(pid int) []int {
	pids := Children(pid)
	for i := 0; i < len(pids); i++ {
		pids = append(pids, Children(pids[i])...)
	}
	return pids
}

// Name is a process's program, as ps shows it.
func Name(pid int) string {
	name, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/comm")
	return strings.ToValidUTF8(strings.TrimSpace(string(name)), "?")
}

// IsAtWork reports whether one of a process's threads is running, or waits for a processor or a disk.
func IsAtWork(pid int) bool {
	threads, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/stat")
	return slices.ContainsFunc(threads, func(thread string) bool {
		stat, _ := os.ReadFile(thread)
		state := stat[bytes.LastIndexByte(stat, ')')+1:]
		return bytes.HasPrefix(state, []byte(" R")) || bytes.HasPrefix(state, []byte(" D"))
	})
}

// Writing gives the real paths that some processes have open for writing, each with the Name of one of them.
func Writing(pids []int) map[string]string {
	writers := map[string]string{}
	for _, pid := range pids {
		links, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/fd/*")
		for _, link := range links {
			info, err := os.Lstat(link)
			if path, _ := os.Readlink(link); err == nil && info.Mode()&0o200 != 0 && filepath.IsAbs(path) {
				writers[path] = Name(pid)
			}
		}
	}
	return writers
}

// StartedFrom finds a process on this node whose program was named by a path in a folder, or gives 0.
func StartedFrom(folder string) int {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, command := range commands {
		if text, _ := os.ReadFile(command); strings.HasPrefix(string(text), folder+"/") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(command)))
			return pid
		}
	}
	return 0
}

// MemoryOfTrees is what some processes and all below them hold now, in bytes. A page that several share counts once.
func MemoryOfTrees(pids ...int) (total int64) {
	for ; len(pids) > 0; pids = append(pids[1:], Children(pids[0])...) {
		sums, _ := os.ReadFile("/proc/" + strconv.Itoa(pids[0]) + "/smaps_rollup")
		share, _ := numberAfter(sums, "Pss:")
		total += share << 10
	}
	return total
}
