// Package proc answers questions about processes on this machine.
package proc

import "os"

// Identity names one process for ever: a PID alone is reused, and means
// nothing on another node or after a reboot.
type Identity struct {
	Host string `json:"host"`
	Boot string `json:"boot"`
	PID  int    `json:"pid"`
	// Start is the start time, in the system's own unit.
	Start uint64 `json:"start,string"`
}

// Self returns this process's identity.
func Self() Identity {
	host, _ := os.Hostname()
	self, _ := lookup(os.Getpid())
	return Identity{Host: host, Boot: bootID(), PID: os.Getpid(), Start: self.start}
}

// Local reports whether the process was started on this node.
func (id Identity) Local() bool {
	host, _ := os.Hostname()
	return id.Host == host
}

// ProvedDead reports whether the process is certainly gone, which only its own node can tell.
func (id Identity) ProvedDead() bool {
	if !id.Local() {
		return false
	}
	now, found := lookup(id.PID)
	return id.Boot != bootID() || !found || now.zombie || now.start != id.Start
}

type process struct {
	pid, parent int
	start       uint64
	zombie      bool
}

// Descendants lists every process below pid, parents first.
func Descendants(pid int) []int {
	children := map[int][]int{}
	for _, p := range all() {
		children[p.parent] = append(children[p.parent], p.pid)
	}
	found := children[pid]
	delete(children, pid)
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
		delete(children, found[i])
	}
	return found
}
