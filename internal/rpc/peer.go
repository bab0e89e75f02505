package rpc

import (
	"io"
	"os"
	"syscall"

	"omicos/internal/op"
	"omicos/internal/proc"
)

// Relayed prepares a caller for a connection that another process carries to the host. The host
// then sees only that process, so the caller examines itself here, on its own node.
func Relayed(caller op.Caller) op.Caller {
	caller.Origin = originOf(os.Getpid(), caller)
	caller.Via = proc.Self().Host
	return caller
}

// examine corrects what a caller says of itself by what is behind its socket.
func examine(conn io.ReadWriteCloser, caller *op.Caller) {
	pid := 0 // has neither a terminal nor ancestors
	if socket, ok := conn.(syscall.Conn); ok {
		pid, _ = proc.Peer(socket)
	}
	caller.Origin = originOf(pid, *caller)
}

func originOf(pid int, claimed op.Caller) op.Origin {
	if claimed.Role != op.Owner || claimed.Origin == op.FromKernel {
		return claimed.Origin
	}
	for ancestor := range proc.Ancestors(pid) {
		if ancestor == os.Getpid() || startsKernels(proc.Arguments(ancestor)) {
			return op.FromKernel
		}
	}
	if claimed.Origin != op.FromTerminal || claimed.Via == "" && !proc.HasTerminal(pid) {
		return op.FromScript
	}
	return op.FromTerminal
}

// startsKernels recognizes omicos's hidden commands, of any project. A supervisor adopts its kernel's orphans.
func startsKernels(arguments []string) bool {
	return len(arguments) > 1 && (arguments[1] == "supervise" || arguments[1] == "carry" || arguments[1] == "host" && arguments[0] == "omicos")
}
