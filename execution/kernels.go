package execution

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"omicos/internal/op"
	"omicos/kernel"
)

// KernelState is what a kernel is doing.
type KernelState string

// The states of a kernel.
const (
	Cold  KernelState = "cold"
	Ready KernelState = "ready"
	Busy  KernelState = "busy"
)

// KernelStatus describes one kernel.
type KernelStatus struct {
	// Name is a notebook's path, or the language for the kernel in the project's root.
	Name     string          `json:"name"`
	Language kernel.Language `json:"language"`
	State    KernelState     `json:"state"`
	// Starting is true while a busy kernel's interpreter is coming up.
	Starting bool `json:"starting,omitzero"`
	// Current marks the kernel that exec and agents use for its language.
	Current    bool      `json:"current"`
	Generation string    `json:"generation,omitempty"`
	Dir        string    `json:"dir"`
	Executable string    `json:"executable,omitempty"`
	Version    string    `json:"version,omitempty"`
	PID        int       `json:"pid,omitzero"`
	StartedAt  time.Time `json:"startedAt,omitzero"`
	// Running is the ID of the execution in progress.
	Running   string   `json:"running,omitempty"`
	Queued    int      `json:"queued"`
	Notebooks []string `json:"notebooks,omitempty"`

	// Place is set for a kernel with a profile, or in a Slurm job.
	Place kernel.Place `json:"place,omitzero"`

	// MemoryBytes is the interpreter's own. UsedBytes is what counts against LimitBytes.
	MemoryBytes int64 `json:"memoryBytes,omitzero"`
	UsedBytes   int64 `json:"usedBytes,omitzero"`
	LimitBytes  int64 `json:"limitBytes,omitzero"`

	// Mismatch says that this is not the interpreter that the caller or the notebook would get or wants.
	Mismatch string `json:"mismatch,omitempty"`
	// LastEnd is why the previous kernel died.
	LastEnd string `json:"lastEnd,omitempty"`
}

// Kernels is the status of all kernels.
type Kernels struct {
	Version uint64         `json:"version"`
	Kernels []KernelStatus `json:"kernels"`
	// Paused says why results cannot be recorded now.
	Paused string `json:"paused,omitempty"`
	// Place is the Slurm job that the host runs in, if any.
	Place kernel.Place `json:"place,omitzero"`
	// Profile is the caller's --profile, and Picked has the kernels that are to start in another.
	Profile string            `json:"profile,omitempty"`
	Picked  map[string]string `json:"picked,omitempty"`
}

// memoryEvery is how often the kernels' memory is sampled for a watcher.
const memoryEvery = 2 * time.Second

// Kernels describes the kernels as this caller sees them.
func (s *Service) Kernels(caller *op.Caller) Kernels {
	version, _ := s.changes.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	all := Kernels{Version: version, Paused: s.paused, Place: s.place, Profile: caller.Kernels.Profile, Picked: map[string]string{}}
	for name, picked := range s.picked {
		all.Picked[name], _ = picked.or(caller.Kernels)
	}
	for _, sl := range s.sortedSlots() {
		if sl.kernel != nil || sl.working || sl.lastEnd != "" {
			all.Kernels = append(all.Kernels, s.describe(sl, caller))
		}
	}
	return all
}

// describe needs mu.
func (s *Service) describe(sl *slot, caller *op.Caller) KernelStatus {
	status := KernelStatus{
		Name: sl.name, Language: sl.language, State: Cold, Starting: sl.abandonStart != nil, Generation: sl.generation,
		Current: s.currentName(sl.language) == sl.name, Dir: sl.wish.Dir, Queued: len(sl.queue),
		Notebooks: slices.Sorted(maps.Keys(sl.notebooks)), LastEnd: sl.lastEnd, Place: s.placeOf(sl),
	}
	if sl.kernel != nil {
		info := sl.kernel.Info()
		status.State, status.Executable, status.Version, status.PID = Ready, info.Executable, info.Version, info.PID
		status.StartedAt, status.MemoryBytes = sl.startedAt, sl.kernel.Memory().Resident
		status.UsedBytes, status.LimitBytes = sl.kernel.Pressure()
		difference, _ := sl.mismatch(launcherOf(caller))
		status.Mismatch = cmp.Or(difference, sl.substitute, status.Place.Substitution)
	}
	if sl.running != nil {
		status.Running = sl.running.id
	}
	if sl.running != nil || len(sl.queue) > 0 {
		status.State = Busy
	}
	return status
}

// Write says who last changed a variable, and when.
type Write struct {
	SessionID string
	At        time.Time
}

// Namespace returns the named kernel's generation (empty if it is cold) and the last write to each variable.
func (s *Service) Namespace(name string) (generation string, written map[string]Write) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if sl := s.slots[name]; sl != nil {
		return sl.generation, maps.Clone(sl.written)
	}
	return "", nil
}

// Changed returns a channel that closes at the next change to any kernel or queue.
func (s *Service) Changed() <-chan struct{} {
	_, changed := s.changes.Now()
	return changed
}

func (s *Service) watchKernels(call op.Call, in WatchInput) (Kernels, error) {
	changed := s.Changed()
	before := s.Kernels(call.Caller)
	if before.Version != in.Seen {
		return before, nil
	}
	var samples <-chan time.Time
	if !s.Idle() {
		samples = time.Tick(memoryEvery)
	}
	for began := time.Now(); ; {
		select {
		case <-changed:
			return s.Kernels(call.Caller), nil
		case <-call.Done():
			return before, call.Err()
		case <-samples:
			now := s.Kernels(call.Caller)
			if now.Place.Job != "" || time.Since(began) > time.Minute || !slices.EqualFunc(before.Kernels, now.Kernels, restsAlike) {
				return now, nil
			}
		}
	}
}

// restsAlike reports that a watcher would show nothing new: no clock runs, and memory is within 1%.
func restsAlike(before, now KernelStatus) bool {
	near := func(a, b int64) bool { return max(a-b, b-a) <= a/100 }
	return now.State != Busy && now.Place.Job == "" && now.Mismatch == before.Mismatch && now.LimitBytes == before.LimitBytes &&
		near(before.MemoryBytes, now.MemoryBytes) && near(before.UsedBytes, now.UsedBytes)
}

// idleKernel returns a kernel that can answer a question now. It never starts one.
func (s *Service) idleKernel(caller *op.Caller, ref KernelRef) (kernel.Kernel, KernelStatus, error) {
	sl, err := s.slotFor(caller, ref.target())
	if err != nil {
		return nil, KernelStatus{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.describe(sl, caller)
	switch status.State {
	case Cold:
		return nil, status, op.Errorf(op.NotFound, "the kernel has not started; run some code first")
	case Busy:
		return nil, status, op.Errorf(op.Busy, "the kernel is busy")
	}
	return sl.kernel, status, nil
}

// question turns a question to a kernel into an operation's handler.
func question[In interface{ ref() KernelRef }, Out any](s *Service, ask func(kernel.Kernel, In) (Out, error)) func(op.Call, In) (Out, error) {
	return func(call op.Call, in In) (out Out, err error) {
		idle, _, err := s.idleKernel(call.Caller, in.ref())
		if err != nil {
			return out, err
		}
		type answer struct {
			out Out
			err error
		}
		// Code may get to the kernel first, and run for hours.
		answered := make(chan answer, 1)
		go func() {
			out, err := ask(idle, in)
			answered <- answer{out, err}
		}()
		select {
		case got := <-answered:
			return got.out, got.err
		case <-call.Done():
			return out, call.Err()
		case <-time.After(questionWait):
			return out, op.Errorf(op.Busy, "the kernel is busy")
		}
	}
}

const questionWait = 6 * time.Second
