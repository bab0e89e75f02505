package kernel

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/kernel/frame"
)

// Place is where a profile has put a kernel. It is zero for a kernel without one.
type Place struct {
	Profile string `json:"profile,omitempty"`
	Node    string `json:"node,omitempty"`
	// Job is the Slurm job that it runs in, or waits for.
	Job string `json:"job,omitempty"`
	// QueuedAt is set while it waits. Why is then Slurm's reason, in words.
	QueuedAt time.Time `json:"queuedAt,omitzero"`
	Why      string    `json:"why,omitempty"`
	// EndsAt is when the job's time is up, and WarnAt when to say so.
	EndsAt time.Time `json:"endsAt,omitzero"`
	WarnAt time.Time `json:"warnAt,omitzero"`
	// Substitution is that of the Choice made there.
	Substitution string `json:"substitution,omitempty"`
}

// Queued reports whether the kernel waits for its job to start.
func (p Place) Queued() bool { return !p.QueuedAt.IsZero() }

// Waited is for how long, in whole seconds.
func (p Place) Waited() string {
	return strings.Replace(human.Duration(max(time.Since(p.QueuedAt).Truncate(time.Second), time.Second)), ".0 s", " s", 1)
}

// Waiting describes the wait of a job that has an ID and a reason, and is otherwise empty.
func (p Place) Waiting() string {
	if !p.Queued() || p.Why == "" {
		return ""
	}
	return fmt.Sprintf("Slurm job %s for the profile %s: %s", p.Job, p.Profile, p.Why)
}

// EndsSoon reports whether it is time to warn of the job's end.
func (p Place) EndsSoon() bool { return !p.WarnAt.IsZero() && time.Now().After(p.WarnAt) }

// TimeLeft is the job's, as "1:42" in hours and minutes, then "42 min", then "40 s".
func (p Place) TimeLeft() string {
	switch left := max(time.Until(p.EndsAt), 0); {
	case left >= time.Hour:
		return fmt.Sprintf("%d:%02d", left/time.Hour, left%time.Hour/time.Minute)
	case left >= time.Minute:
		return fmt.Sprintf("%d min", left/time.Minute)
	default:
		return fmt.Sprintf("%d s", left/time.Second)
	}
}

// Ending sets the end of a job that began at start. notice is how long before it to warn, or zero for the default.
func (p *Place) Ending(start, end time.Time, notice time.Duration) {
	const usualNotice = 15 * time.Minute
	if p.EndsAt, p.WarnAt = end, end; !end.IsZero() {
		p.WarnAt = end.Add(-cmp.Or(notice, min(usualNotice, end.Sub(start)/2)))
	}
}

// vitals is what only a kernel's own side can measure.
type vitals struct {
	Memory proc.Memory `json:"memory"`
	Used   int64       `json:"used"`
	Limit  int64       `json:"limit"`
	// Environment is sent only when it has changed.
	Environment *Environment `json:"environment,omitempty"`
}

// farSide is the latest word from the supervisor of a kernel with a profile.
type farSide struct {
	mu      sync.Mutex
	Place   Place  `json:"place"`
	Vitals  vitals `json:"vitals"`
	onPlace func(Place)
	// waitedUntil is the last sign that it was still queued, or had just left the queue.
	waitedUntil time.Time
}

func (f *farSide) hear(kind frame.Kind, payload []byte) {
	f.mu.Lock()
	before := f.Place
	if kind == frame.Vitals {
		var now vitals
		_ = jsonx.Unmarshal(payload, &now)
		now.Environment = cmp.Or(now.Environment, f.Vitals.Environment)
		f.Vitals = now
	} else {
		f.Place = Place{Profile: before.Profile}
		_ = jsonx.Unmarshal(payload, &f.Place)
	}
	if before.Queued() {
		f.waitedUntil = time.Now()
	}
	now := f.Place
	f.mu.Unlock()
	if now != before && f.onPlace != nil {
		f.onPlace(now)
	}
}

// timeLeft is what remains of a start timeout that has run out once. It starts afresh when a job leaves the queue.
func (f *farSide) timeLeft(timeout time.Duration) time.Duration {
	if f == nil {
		return 0
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.Place.Queued() {
		return timeout
	}
	return time.Until(f.waitedUntil.Add(timeout))
}

func (f *farSide) latest() (Place, vitals) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.Place, f.Vitals
}

func (k *supervised) Place() (place Place) {
	if k.far != nil {
		place, _ = k.far.latest()
	}
	return place
}

func (k *supervised) Pressure() (used, limit int64) {
	if k.far == nil {
		return proc.Pressure(k.Memory())
	}
	_, vitals := k.far.latest()
	return vitals.Used, vitals.Limit
}

func (k *supervised) Memory() proc.Memory {
	if k.far == nil {
		return proc.MemoryOf(k.info.PID)
	}
	_, vitals := k.far.latest()
	return vitals.Memory
}

func (k *supervised) Environment() Environment {
	if k.far == nil {
		return k.packages.environment(k.info)
	}
	_, vitals := k.far.latest()
	return *cmp.Or(vitals.Environment, &Environment{})
}
