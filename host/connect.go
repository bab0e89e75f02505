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

// Attach connects to the project's host, and starts none.
func Attach(p project.Project, caller op.Caller) (*rpc.Client, error) {
	socket, err := p.Socket()
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(answerWait); ; time.Sleep(10 * time.Millisecond) {
		client, err := rpc.Dial(socket, caller)
		if err == nil && client.Welcome.StateDir != p.StateDir {
			client.Welcome.Warning = "the running host keeps this project's state in " + cmp.Or(client.Welcome.StateDir, project.LabFolder) +
				"; another state folder takes effect after omicos stop"
		}
		if err == nil || op.CodeOf(err) == op.Protocol {
			return client, err
		}
		if err = Holder(p); err == nil {
			return nil, ErrNotRunning
		}
		if held, ok := errors.AsType[*HeldError](err); !ok || !held.Holder.Local() || held.Moved || time.Now().After(deadline) {
			return nil, err
		}
	}
}

// Connect connects to the project's host, starting it if there is none.
func Connect(p project.Project, caller op.Caller) (*rpc.Client, error) {
	if client, err := Attach(p, caller); !errors.Is(err, ErrNotRunning) {
		return client, err
	}
	socket, err := p.Socket()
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
	if client, err := Attach(p, caller); !errors.Is(err, ErrNotRunning) {
		return client, err
	}
	if err := spawn(p); err != nil {
		return nil, err
	}
	return Attach(p, caller)
}

// spawn starts a host apart from this terminal, and waits until it is ready.
func spawn(p project.Project) error {
	self, err := proc.Executable()
	if err != nil {
		return err
	}
	threat := Threat()
	arguments := func(warning string) []string { return []string{Command, p.Root, p.StateDir, warning} }
	if threat != "" && lingers() {
		scope := exec.Command("systemd-run", slices.Concat([]string{"--user", "--scope", "--quiet", "--collect", self}, arguments(""))...)
		if start(scope) == nil {
			return nil
		}
	}
	return start(&exec.Cmd{Path: self, Args: append([]string{"omicos"}, arguments(threat)...)})
}

func start(host *exec.Cmd) error {
	// The host gets none of the starter's secrets: each kernel takes its variables from its own client.
	host.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains([]string{"PATH", "HOME", "TZ", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"}, name)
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
