package profile

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/reach"
	"omicos/kernel"
	"omicos/kernel/frame"
	"omicos/pipeline/slurm"
)

// verdictWait is how long Slurm gets to say why a job has ended.
const verdictWait = 10 * time.Second

// job follows the allocation of an srun step. For any other step it is nil, and does nothing.
type job struct {
	*hop
	cluster slurm.Cluster
	srun    *reach.Pipe
	notice  time.Duration
	started chan struct{}

	mu    sync.Mutex
	place kernel.Place
}

func (h *hop) watchJob(next *step, srun *reach.Pipe) *job {
	if next.allocation == nil {
		return nil
	}
	j := &job{
		hop: h, cluster: next.cluster(), srun: srun, started: make(chan struct{}, 1),
		notice: time.Duration(next.allocation.WarnMinutes * float64(time.Minute)),
	}
	j.update(func(place *kernel.Place) { place.QueuedAt = time.Now().UTC() })
	go j.poll()
	return j
}

func (j *job) update(change func(*kernel.Place)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	before := j.place
	if change(&j.place); j.place != before {
		j.tell(frame.Place, jsonx.Raw(j.place))
	}
}

// id is empty until srun or the job itself has told it.
func (j *job) id() (id string) {
	j.update(func(place *kernel.Place) {
		place.Job = cmp.Or(place.Job, slurm.QueuedAs(j.srun.Said()))
		id = place.Job
	})
	return id
}

// poll asks less and less often. It goes on while the job runs, since its limit can be changed.
func (j *job) poll() {
	longest := time.Duration(cmp.Or(max(j.cluster.Settings.PollSeconds, 0), 60) * float64(time.Second))
	var began time.Time
	for pause := 500 * time.Millisecond; ; pause = min(pause*3/2, longest) {
		select {
		case <-time.After(pause):
		case <-j.started:
			began, pause = time.Now(), longest
		}
		id := j.id()
		if id == "" {
			continue
		}
		now, err := j.cluster.Allocation(j.wanted, id)
		j.update(func(place *kernel.Place) {
			switch {
			case err != nil:
			case place.Queued() && now.State == slurm.Pending:
				place.Why = now.Words()
			case !began.IsZero() && now.State == slurm.Running && now.EndsAt.Sub(place.EndsAt).Abs() > 5*time.Second:
				place.Ending(began, now.EndsAt, j.notice)
			}
		})
	}
}

func (j *job) began(at reach.Place) {
	if j != nil {
		j.update(func(place *kernel.Place) { *place = kernel.Place{Node: at.Node, Job: at.Job} })
		j.started <- struct{}{}
	}
}

// explainEnd says how Slurm ended the job, or returns otherwise if it did not.
func (j *job) explainEnd(otherwise error) error {
	if j == nil || j.id() == "" || j.wanted.Err() != nil {
		return otherwise
	}
	ctx, cancel := context.WithTimeout(j.wanted, verdictWait)
	defer cancel()
	state := slurm.EndIn(j.srun.Said())
	for pause := 100 * time.Millisecond; !state.Ended() && ctx.Err() == nil; pause *= 2 {
		now, _ := j.cluster.Allocation(ctx, j.id())
		if state = now.State; !state.Ended() {
			time.Sleep(pause)
		}
	}
	if !state.Ended() || state == slurm.Completed || state == slurm.Failed || state == slurm.Vanished {
		return otherwise
	}
	return fmt.Errorf("its Slurm job %s %s", j.id(), slurm.Status{State: state}.Words())
}

// release gives the job back if srun has not.
func (j *job) release() {
	if j == nil || j.srun.Succeeded() || j.id() == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), verdictWait)
	defer cancel()
	_ = j.cluster.Release(ctx, j.id())
}
