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
	"sync"
	"time"

	"omicos/internal/config"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/reach"
	"omicos/internal/rpc"
	"omicos/pipeline/slurm"
)

// errJobOver means that the holder ran in a Slurm job that has ended.
var errJobOver = fmt.Errorf("%w: its Slurm job has ended", ErrNotRunning)

// Reach logs in to the host's node, if that is another, so that ConnectQuietly gets there.
func Reach(p project.Project, caller op.Caller) error {
	held, ok := errors.AsType[*HeldError](Holder(p))
	if !ok || held.Holder.Local() {
		return nil
	}
	client, err := newDialer(p, caller).dialElsewhere(held)
	if err == nil {
		client.Close()
	} else if isAnswer(err) {
		return nil
	}
	return err
}

// dialElsewhere connects to the host on another node.
func (d dialer) dialElsewhere(held *HeldError) (*rpc.Client, error) {
	node := held.Holder.Host
	own, started := readRecord(held.Holder)
	if trusted := d.caller.Kernels.SSH.TrustedNodes; !started && !slices.Contains(trusted, node) {
		return nil, held.because(fmt.Sprintf("there is no record that you started it, so omicos did not connect; "+
			"work from there, or add that name to trusted_nodes under [ssh] in %s", config.UserFile()))
	}
	if last, failed := setbacks.Load(held.Holder); failed && !d.mayAsk && last.(*setback).stands() {
		return nil, last.(*setback).err
	}
	self, _ := os.Executable()
	program := cmp.Or(own.Program, self)
	// Many clusters allow no ssh to their compute nodes, and srun asks for no password.
	if own.Job != "" {
		cluster := slurm.Cluster{Env: d.caller.Env}
		ctx, cancel := context.WithTimeout(context.Background(), answerWait)
		defer cancel()
		switch job, _ := cluster.Allocation(ctx, own.Job); {
		case job.State == slurm.Running:
			if client, err := d.cross(cluster.Within(own.Job, program, BridgeCommand), held); isAnswer(err) {
				return client, err
			}
		case job.State.Ended() && cluster.Name(ctx) == own.Cluster: // on another cluster that ID means another job
			return nil, errJobOver
		}
	}
	ssh, err := reach.NewSSH(d.caller.Kernels.SSH, node)
	if err != nil {
		return nil, held.because(err.Error())
	}
	if d.mayAsk && !ssh.Connected() {
		err = ssh.LogIn()
	}
	var client *rpc.Client
	if err == nil {
		client, err = d.cross(ssh.Command(program, BridgeCommand), held)
	}
	if isAnswer(err) {
		setbacks.Delete(held.Holder)
		return client, err
	}
	failure := held.because("ssh did not get there (" + err.Error() + "); work from there")
	if reach.WantsPerson(err) {
		failure = &reach.LoginError{Node: reach.ShortName(node), LogIn: ssh.LogIn,
			Text: "ssh to " + node + ", where this project's host runs, needs you to log in (" + err.Error() + "); run omicos status in a terminal on this node"}
	}
	setbacks.Store(held.Holder, &setback{failure, ssh, time.Now()})
	return nil, failure
}

// isAnswer reports whether the other node was reached.
func isAnswer(err error) bool {
	return err == nil || errors.Is(err, ErrNotRunning) || op.CodeOf(err) == op.Protocol
}

// cross runs a bridge, and connects through it.
func (d dialer) cross(bridge *exec.Cmd, held *HeldError) (*rpc.Client, error) {
	pipe, err := reach.Start(bridge)
	if err != nil {
		return nil, err
	}
	defer time.AfterFunc(startWait, func() { pipe.End(0) }).Stop()
	answer, err := d.introduce(pipe)
	if err != nil {
		return nil, errors.Join(err, pipe.Close())
	}
	caller := rpc.Relayed(d.caller)
	caller.Env = append(slices.DeleteFunc(slices.Clone(caller.Env), boundToNode), answer.Env...)
	client, err := rpc.Open(pipe, caller)
	if err == nil {
		client.Node = reach.ShortName(held.Holder.Host)
	}
	return client, err
}

func (d dialer) introduce(pipe *reach.Pipe) (answer bridged, err error) {
	if _, err := pipe.Greeting(); err != nil {
		return answer, err
	}
	_, _ = fmt.Fprintf(pipe, "%s\n", jsonx.Raw(d.project))
	line, err := pipe.ReadBytes('\n')
	switch {
	case errors.Is(err, io.EOF) || jsonx.Unmarshal(line, &answer) != nil:
		return answer, errors.New(cmp.Or(pipe.LastSaid(), "the connection ended"))
	case answer.Free:
		return answer, ErrNotRunning
	case answer.Problem != "":
		return answer, errors.New(answer.Problem)
	}
	return answer, nil
}

// setbacks has the last failure to reach each holder. The workbench and agents
// retry all the time, which a cluster would take for an attack.
var setbacks sync.Map

type setback struct {
	err error
	ssh reach.SSH
	at  time.Time
}

// stands is true until it is worth trying again: after a pause, or, if a login was refused, once somebody has logged in.
func (s *setback) stands() bool {
	const pause = 10 * time.Second
	if _, refused := errors.AsType[*reach.LoginError](s.err); refused {
		return !s.ssh.Connected()
	}
	return time.Since(s.at) < pause
}
