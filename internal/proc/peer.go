package proc

import (
	"iter"
	"syscall"
)

// Peer returns the ID of the process that connected to a Unix socket.
func Peer(conn syscall.Conn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	if failed := raw.Control(func(fd uintptr) { pid, err = peer(int(fd)) }); failed != nil {
		return 0, failed
	}
	return pid, err
}

// Ancestors yields a process's parent, its parent, and so on, as far as they can be seen.
func Ancestors(pid int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for p, found := lookup(pid); found && p.parent > 0 && yield(p.parent); {
			p, found = lookup(p.parent)
		}
	}
}

func isNUL(r rune) bool { return r == 0 }
