package proc

import (
	"os"
	"path/filepath"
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
