package host

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"

	"omicos/internal/jsonx"
	"omicos/internal/project"
	"omicos/internal/reach"
)

// BridgeCommand is the hidden subcommand that runs Bridge.
const BridgeCommand = "bridge"

// bridged is a bridge's answer to the line that names a project. Without Problem or Free, the host speaks next.
type bridged struct {
	Problem string `json:"problem,omitempty"`
	// Free says that the host has ended, and the lease is released.
	Free bool `json:"free,omitzero"`
	// Env has this node's values of the variables that are boundToNode.
	Env []string `json:"env,omitempty"`
}

// boundToNode is true for a variable that is wrong on another node, or in another job.
func boundToNode(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "SLURM") && !strings.HasPrefix(name, "SLURM_CONF") || slices.Contains([]string{
		"TMPDIR", "TMP", "TEMP", "XDG_RUNTIME_DIR", "KRB5CCNAME", "DISPLAY", "SSH_AUTH_SOCK", "HOSTNAME", "CUDA_VISIBLE_DEVICES",
	}, name)
}

// Bridge joins a client on another node to the socket of a host on this one. It starts no host.
func Bridge(fromClient io.Reader, toClient io.Writer) error {
	if err := reach.Greet(toClient); err != nil {
		return err
	}
	requests := bufio.NewReader(fromClient)
	var p project.Project
	if line, err := requests.ReadBytes('\n'); err != nil || jsonx.Unmarshal(line, &p) != nil {
		return errors.New("this command is started by omicos itself, not by hand")
	}
	var answer bridged
	conn, err := dialOrFree(p)
	switch answer.Free = errors.Is(err, ErrNotRunning); {
	case err == nil:
		answer.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return !boundToNode(variable) })
	case !answer.Free:
		answer.Problem = err.Error()
	}
	if _, unsent := fmt.Fprintf(toClient, "%s\n", jsonx.Raw(answer)); err != nil || unsent != nil {
		return unsent
	}
	go func() {
		_, _ = io.Copy(conn, requests)
		_ = conn.Close()
	}()
	_, _ = io.Copy(toClient, conn)
	return nil
}

// dialOrFree releases the lease of a host that has died here, which no other node could prove.
func dialOrFree(p project.Project) (net.Conn, error) {
	// A project that this node cannot see has no lease to be found either.
	if _, err := os.Stat(p.Private()); err != nil {
		return nil, fmt.Errorf("that node cannot read the project's state: %w", err)
	}
	conn, err := dialHere(p, func(socket string) (net.Conn, error) { return net.Dial("unix", socket) })
	if held, ok := errors.AsType[*HeldError](err); ok && !held.Holder.Local() {
		return nil, fmt.Errorf("that name leads to %s instead", reach.Here().Node)
	}
	if errors.Is(err, ErrNotRunning) {
		taken, err := acquire(p, nil)
		if err != nil {
			return nil, err
		}
		taken.release()
	}
	return conn, err
}
