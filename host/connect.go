package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/term"

	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/internal/project"
	"omicos/internal/rpc"
)

// Command is the hidden subcommand that runs Main.
const Command = "host"

const (
	// answerWait is how long a live host on this node gets to answer or to finish exiting.
	answerWait = 15 * time.Second
	startWait  = time.Minute
	readyWord  = "ready"
)

// ErrNotRunning means that no host serves the project.
var ErrNotRunning = errors.New("no host is running")

// dialer finds a project's host for one caller.
type dialer struct {
	project project.Project
	caller  op.Caller
	// mayAsk lets ssh ask for a password or a second factor on the terminal.
	mayAsk bool
}

// An agent's terminal, if it has one, is its own program's.
func newDialer(p project.Project, caller op.Caller) dialer {
	return dialer{p, caller, caller.Role == op.Owner && term.IsTerminal(int(os.Stderr.Fd()))}
}

// Attach connects to the project's host, on this node or another, and starts none.
func Attach(p project.Project, caller op.Caller) (*rpc.Client, error) {
	return newDialer(p, caller).attach()
}

// Connect connects to the project's host, starting it here if there is none.
func Connect(p project.Project, caller op.Caller) (*rpc.Client, error) {
	return newDialer(p, caller).connect(spawn)
}

// ConnectQuietly is Connect while the terminal is in use. Where Connect would ask, it fails with a *reach.LoginError.
func ConnectQuietly(p project.Project, caller op.Caller) (*rpc.Client, error) {
	return dialer{project: p, caller: caller}.connect(spawn)
}

func (d dialer) attach() (*rpc.Client, error) {
	client, err := dialHere(d.project, func(socket string) (*rpc.Client, error) { return rpc.Dial(socket, d.caller) })
	if held, ok := errors.AsType[*HeldError](err); ok && !held.Holder.Local() {
		client, err = d.dialElsewhere(held)
	}
	if err == nil && client.Welcome.StateDir != d.project.StateDir {
		client.Welcome.Warning = "the running host keeps this project's state in " + cmp.Or(client.Welcome.StateDir, project.LabFolder) +
			"; another state folder takes effect after omicos stop"
	}
	return client, err
}

// dialHere waits for a host that is alive on this node to answer, to follow a move, or to finish exiting.
func dialHere[Conn any](p project.Project, dial func(socket string) (Conn, error)) (none Conn, _ error) {
	socket, err := p.Socket()
	if err != nil {
		return none, err
	}
	followed := false
	for deadline := time.Now().Add(answerWait); ; time.Sleep(10 * time.Millisecond) {
		conn, err := dial(socket)
		if err == nil || op.CodeOf(err) == op.Protocol {
			return conn, err
		}
		if err = Holder(p); err == nil {
			if followed = followed || isBeingFollowed(p); followed && time.Now().Before(deadline) {
				continue
			}
			return none, ErrNotRunning
		}
		if held, ok := errors.AsType[*HeldError](err); !ok || !held.Holder.Local() || held.Moved && inodeOf(held.Root) == inodeOf(p.Root) || time.Now().After(deadline) {
			return none, err
		}
	}
}

func (d dialer) connect(spawn func(project.Project) error) (*rpc.Client, error) {
	if client, err := d.attach(); !errors.Is(err, ErrNotRunning) && (err != nil || !retire(client)) {
		return client, err
	}
	socket, err := d.project.Socket()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), startWait)
	defer cancel()
	starting := flock.New(socket + ".lock")
	if _, err := starting.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("another omicos is starting this project's host and has not finished: %w", err)
	}
	defer func() { _ = starting.Close() }()
	judged, _ := holder(d.project)
	client, err := d.attach()
	if !errors.Is(err, ErrNotRunning) {
		return client, err
	}
	var problem error
	if errors.Is(err, errJobOver) { // a process can escape its job, so that is no proof of its death
		_, problem = takeOver(d.project, judged)
	}
	if problem == nil {
		problem = spawn(d.project)
	}
	if held, ok := errors.AsType[*HeldError](Holder(d.project)); problem != nil && (!ok || held.Holder.Local()) {
		return nil, problem // unless a host on another node was quicker
	}
	return d.attach()
}

// spawn starts a host apart from this terminal, and waits until it is ready.
func spawn(p project.Project) error {
	threat := Threat()
	if self, err := proc.Executable(); err == nil && threat != "" && lingers() {
		if start(exec.Command("systemd-run", "--user", "--scope", "--quiet", "--collect", self, Command, p.Root, p.StateDir, ""), "") == nil {
			return nil
		}
	}
	return spawnHere(p, threat)
}

// spawnHere starts a host that stays in this process's job, if there is one.
func spawnHere(p project.Project, warning string) error {
	self, err := proc.Executable()
	if err != nil {
		return err
	}
	return start(&exec.Cmd{Path: self, Args: []string{"omicos", Command, p.Root, p.StateDir, warning}}, proc.JobVariables)
}

// hostVariables hold none of the starter's secrets: each kernel takes its variables from its own client.
const hostVariables = "PATH HOME TZ XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS SLURM_CONF SLURM_CONF_SERVER"

func start(host *exec.Cmd, moreVariables string) error {
	host.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(strings.Fields(hostVariables+" "+moreVariables), name)
	})
	host.Dir, host.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	report, err := host.StdoutPipe()
	if err != nil {
		return err
	}
	if err := host.Start(); err != nil {
		return fmt.Errorf("cannot start the project's host: %w", err)
	}
	defer time.AfterFunc(startWait, func() { _ = host.Process.Kill() }).Stop()
	said, _ := io.ReadAll(report)
	go func() { _ = host.Wait() }()
	switch string(said) {
	case readyWord:
		return nil
	case "":
		return errors.New("the project's host ended or hung as it started; run omicos doctor")
	}
	return errors.New(string(said))
}

// AttachIfRunning is Attach that asks nothing on the terminal, and returns nil if there is no host.
func AttachIfRunning(p project.Project, caller op.Caller) (*rpc.Client, error) {
	client, err := dialer{project: p, caller: caller}.attach()
	if errors.Is(err, ErrNotRunning) {
		return nil, nil
	}
	return client, err
}
