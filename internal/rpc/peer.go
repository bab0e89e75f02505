package rpc

import (
	"io"
	"os"
	"syscall"

	"omicos/internal/op"
	"omicos/internal/proc"
)

// supervisorCommand is the first argument of every kernel's supervisor, which adopts the kernel's orphans.
const supervisorCommand = "supervise"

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
		if arguments := proc.Arguments(ancestor); ancestor == os.Getpid() || len(arguments) > 1 && arguments[1] == supervisorCommand {
			return op.FromKernel
		}
	}
	if claimed.Origin != op.FromTerminal || claimed.Via == "" && !proc.HasTerminal(pid) {
		return op.FromScript
	}
	return op.FromTerminal
}
