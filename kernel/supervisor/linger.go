package supervisor

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"omicos/internal/proc"
	"omicos/kernel/frame"
)

// What a command leaves running is looked at so often. It is idle, as a server is, if it was at work
// in fewer than busyLooks of quietLooks in a row. A process counts as a monitor for pollLooks after it ran sleep.
const (
	lookEvery  = 50 * time.Millisecond
	quietLooks = 200
	busyLooks  = 10
	pollLooks  = 10
)

// linger waits for what a command that succeeded has left at work, such as the reader of a >(…), for which bash does
// not wait. A daemon, which has its own session, is not waited for. It reports whether the owner cut the wait short.
func (s *shell) linger(command *process, drained <-chan struct{}) (interrupted bool) {
	childless, busy := command.childless, 0
	var before []int
	pollsUntil := map[int]int{}
	for looks := 1; childless != nil || drained != nil; {
		select {
		case <-childless:
			childless = nil
			continue
		case <-drained:
			drained = nil
			continue
		case next, owned := <-s.orders:
			s.leaving = !owned || next.kind != frame.Interrupt
			return true
		case <-time.After(lookEvery):
		}
		if runtime.GOOS != "linux" { // orphans show only by the pipes that they hold
			continue
		}
		left := slices.DeleteFunc(proc.Below(os.Getpid()), func(pid int) bool { return !command.sharesSession(pid) })
		// A process is missed while it passes to us from a parent that ends.
		if len(left) == 0 && !slices.ContainsFunc(proc.Descendants(os.Getpid()), command.sharesSession) {
			return false
		}
		// The brief commands between a monitor's sleeps are no work to wait for.
		var polls []int
		for _, pid := range left {
			if slices.ContainsFunc(proc.Children(pid), sleeps) {
				pollsUntil[pid] = looks + pollLooks
			}
			if looks < pollsUntil[pid] {
				polls = append(polls, proc.Below(pid)...)
			}
		}
		if slices.ContainsFunc(left, func(pid int) bool {
			return (!slices.Contains(polls, pid) || slices.Contains(before, pid)) && proc.IsAtWork(pid)
		}) {
			busy++
		}
		before = left
		if looks++; looks%quietLooks != 0 {
			continue
		} else if busy < busyLooks {
			s.tell("ended %s, which the command left idle; put wait at its end to let that finish", left)
			return false
		} else if busy = 0; looks == quietLooks {
			s.tell("waiting for %s, which the command left at work", left)
		}
	}
	return false
}

func sleeps(pid int) bool { return proc.Name(pid) == "sleep" }

func (p *process) sharesSession(pid int) bool {
	session, _ := unix.Getsid(pid)
	return session == p.pid
}

func (s *shell) tell(format string, pids []int) {
	var names []string
	for _, pid := range pids {
		names = append(names, proc.Name(pid))
	}
	slices.Sort(names)
	s.send(frame.Stderr, fmt.Appendf(nil, "omicos: "+format+"\n", strings.Join(slices.Compact(names), ", ")))
}
