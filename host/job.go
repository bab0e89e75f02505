package host

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/reach"
	"omicos/internal/rpc"
	"omicos/kernel"
	"omicos/pipeline/slurm"
)

// Hold starts the project's host on this node, inside any job that this process is in, and
// keeps it until it is stopped or ctx ends. It calls ready once clients can connect.
func Hold(ctx context.Context, p project.Project, caller op.Caller, ready func()) error {
	mine := false
	client, err := dialer{project: p, caller: caller}.connect(func(p project.Project) error {
		mine = true
		return spawnHere(p, "")
	})
	if err != nil {
		return err
	}
	defer client.Close()
	if !mine || client.Node != "" {
		return errRunning
	}
	ready()
	select {
	case <-client.Gone():
		return nil
	case <-ctx.Done():
		return Stop(client, StopInput{Force: true})
	}
}

// Submit runs Hold in a Slurm job, and returns once the host is up. waiting hears why the job is queued.
// If ctx ends first, the job is cancelled.
func Submit(ctx context.Context, p project.Project, caller op.Caller, cluster slurm.Cluster, resources slurm.Resources, waiting func(slurm.Status)) (slurm.Status, error) {
	if client, err := Attach(p, caller); err == nil {
		// One that has nothing to lose, as just after a command, is about to exit anyway.
		defer client.Close()
		if status, err := OpStatus.Call(ctx, client, op.None{}); err != nil || status.Clients > 1 || len(status.Kernels) > 0 || Stop(client, StopInput{}) != nil {
			return slurm.Status{}, errRunning
		}
	} else if !errors.Is(err, ErrNotRunning) {
		return slurm.Status{}, err
	}
	self, err := os.Executable()
	if err = cmp.Or(err, p.MakePrivate()); err != nil {
		return slurm.Status{}, err
	}
	job, err := cluster.Submit(ctx, slurm.Request{
		Dir: p.Private("serve", uuid.NewString()), Name: "omicos-" + p.Name(), WorkDir: p.Root, Resources: resources,
		Command: []string{self, "serve", "--project=" + p.Root, "--state-dir=" + p.StateDir},
	})
	if err != nil {
		return slurm.Status{}, err
	}
	following, isUp := context.WithCancel(ctx)
	defer isUp()
	go func() {
		for following.Err() == nil {
			if time.Sleep(250 * time.Millisecond); isHeldBy(p, job.ID()) {
				isUp()
			}
		}
	}()
	last, err := job.Follow(following, func(news []slurm.Status) {
		if news[0].State == slurm.Pending && news[0].Reason != "" && news[0].Reason != "None" {
			waiting(news[0])
		}
	})
	switch {
	case ctx.Err() != nil:
		return slurm.Status{}, cmp.Or(job.Cancel(context.WithoutCancel(ctx)), context.Cause(ctx))
	case following.Err() != nil:
		running, _ := cluster.Allocation(ctx, job.ID())
		return slurm.Status{JobID: job.ID(), Node: running.Node}, nil
	case err == nil:
		said, _ := os.ReadFile(job.Log(0))
		err = errors.New(strings.TrimSpace("the host's job " + job.ID() + " " + last[0].Words() + "\n" + human.Last(string(said), 1000)))
	}
	return slurm.Status{}, err
}

func isHeldBy(p project.Project, job string) bool {
	last, _ := holder(p)
	own, _ := readRecord(last.Identity)
	return own.Job != "" && own.Job == job
}

// errRunning refuses to start a host beside the one that there is.
var errRunning = errors.New("this project has a host already; end it with omicos stop first")

// Stop ends the host that client is connected to, and waits until it has let go of the project.
func Stop(client *rpc.Client, in StopInput) error {
	status, err := OpStatus.Call(context.Background(), client, op.None{})
	if err == nil {
		_, err = OpStop.Call(context.Background(), client, in)
	}
	if err != nil && op.CodeOf(err) != op.Gone {
		return err
	}
	// Its connections close only as it exits.
	select {
	case <-client.Gone():
	case <-time.After(startWait):
		return errors.New("the host is still stopping after a minute; omicos status names its process")
	}
	for deadline := time.Now().Add(answerWait); status.Process.Local() && !status.Process.ProvedDead() && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
	return nil
}

// followJob keeps the kernels' status up to date with the time left to the host's own job.
func (h *host) followJob() {
	const askEvery = 5 * time.Minute
	here := reach.Here()
	for place := (kernel.Place{Node: here.Node, Job: here.Job}); here.Job != ""; time.Sleep(askEvery) {
		if job, _ := (slurm.Cluster{Env: os.Environ()}).Allocation(context.Background(), here.Job); job.State == slurm.Running {
			place.Ending(h.lease.StartedAt, job.EndsAt, 0)
		}
		h.executions.SetPlace(place)
	}
}
