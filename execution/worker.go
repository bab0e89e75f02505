package execution

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"omicos/internal/config"
	"omicos/kernel"
)

// saveEvery is how often a running execution's output goes to disk.
const saveEvery = 500 * time.Millisecond

// work runs a slot's queue until it is empty.
func (s *Service) work(sl *slot) {
	for {
		s.mu.Lock()
		if len(sl.queue) == 0 {
			sl.working = false
			s.mu.Unlock()
			s.changes.Bump()
			return
		}
		j, running, generation := sl.queue[0], sl.kernel, sl.generation
		stale := j.ExpectedGeneration != "" && j.ExpectedGeneration != generation
		// The kernel may have been started, by other code, since this job was accepted.
		refusal := sl.refusal(j.launcher)
		// A job stays in the queue, where it can be canceled at once, until its kernel is up.
		if running != nil && !stale && refusal == nil && s.closing.Err() == nil {
			sl.queue, sl.running = sl.queue[1:], j
		}
		taken := sl.running == j
		s.mu.Unlock()

		switch {
		case taken:
			s.run(j, running, generation)
		case s.closing.Err() != nil:
			s.dismiss(s.take(sl, every), Interrupted, "the host stopped before this code began")
		case stale:
			s.dismiss(s.take(sl, func(other *job) bool { return other == j }), Interrupted,
				"the kernel generation that this code expected is gone, so the code was not sent")
		case refusal != nil:
			s.dismiss(s.take(sl, j.goesWith), Failed, refusal.Error())
		default:
			if err := s.start(sl, j); err != nil {
				s.dismiss(s.take(sl, j.goesWith), Failed, err.Error())
			}
		}
	}
}

func (j *job) goesWith(other *job) bool { return other == j || j.Group != "" && other.Group == j.Group }

// start starts the slot's kernel from the settings and environment of j's caller. To be abandoned is no failure.
func (s *Service) start(sl *slot, j *job) error {
	wanted, abandon := context.WithCancel(s.closing)
	wish := j.wish
	s.change(func() {
		if wish.Profile, _ = s.picked[sl.name].or(j.launcher.Settings); wish.Profile != config.LocalProfile {
			sl.coming.Profile = wish.Profile
		}
		if sl.abandonStart = abandon; !slices.Contains(sl.queue, j) {
			abandon()
		}
	})
	started, choice, err := j.launch(wanted, wish, func(place kernel.Place) {
		s.change(func() {
			if sl.coming.Profile != "" && wanted.Err() == nil {
				sl.coming = place
			}
		})
	})
	if err != nil {
		s.change(func() { sl.abandonStart, sl.coming = nil, kernel.Place{} })
		if wanted.Err() != nil {
			err = nil
		}
		abandon()
		return err
	}
	plain, _ := j.launcher.Choose(j.wish)
	s.occupy(wanted, sl, started, func() {
		sl.wish, sl.generation, sl.count, sl.substitute = j.wish, uuid.NewString(), 0, choice.Substitution()
		sl.passed = j.launcher.Passed()
		if len(plain.Command) > 0 {
			sl.chosen = plain.Command[0]
		}
	})
	return nil
}

func (j *job) launch(ctx context.Context, wish kernel.Wish, onPlace func(kernel.Place)) (kernel.Kernel, kernel.Choice, error) {
	spec, choice, err := j.launcher.Spec(ctx, wish)
	if err != nil {
		return nil, choice, err
	}
	spec.Interactive, spec.OnPlace, spec.Track = true, onPlace, j.launcher.Track()
	started, err := kernel.Start(ctx, spec)
	return started, choice, err
}

// occupy puts a kernel into its slot, which describe completes, and keeps it until it or wanted ends.
func (s *Service) occupy(wanted context.Context, sl *slot, started kernel.Kernel, describe func()) {
	s.change(func() {
		sl.kernel, sl.abandonStart, sl.startedAt, sl.written, sl.restored = started, nil, time.Now().UTC(), map[string]Write{}, nil
		sl.coming, sl.tracer = kernel.Place{}, &Tracer{Root: s.project.Load().Root}
		describe()
	})
	s.workers.Go(func() {
		select {
		case <-started.Ended():
		case <-wanted.Done():
			started.Close()
		}
		s.bury(sl, started)
	})
}

// bury empties the slot of a kernel that has ended. What was queued for it is not run elsewhere.
func (s *Service) bury(sl *slot, ended kernel.Kernel) {
	death := ended.Death()
	var orphans []*job
	untold := false
	s.change(func() {
		if sl.kernel != ended {
			return
		}
		orphans, sl.queue = sl.queue, nil
		sl.kernel, sl.generation, sl.lastEnd = nil, "", ""
		if !death.Asked {
			sl.lastEnd, untold = death.Error(), sl.running == nil
		}
		if untold {
			s.untold[sl.name] = sl.lastEnd
		}
	})
	if untold {
		s.saveUntold(sl.name)
	}
	s.dismiss(orphans, Interrupted, death.Error()+" before this code began")
}

func (s *Service) change(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	s.changes.Bump()
}

func (s *Service) run(j *job, running kernel.Kernel, generation string) {
	sl, r, lastEnd := j.slot, j.next(), ""
	s.change(func() {
		sl.count++
		r.Count = sl.count
		lastEnd = s.untold[sl.name]
		delete(s.untold, sl.name)
	})
	r.State, r.StartedAt, r.KernelGeneration, r.Environment = Running, time.Now().UTC(), generation, new(running.Environment())
	if s.commit([]*job{j}, []*record{r}) != nil {
		return
	}
	if lastEnd != "" {
		j.emit(kernel.Notice("this is a new kernel, without the earlier variables: " + lastEnd))
		s.saveUntold(sl.name)
	}

	if j.first != nil {
		if err := j.first(running); err != nil {
			s.dismiss(s.take(sl, every), Canceled, "not run, because "+err.Error())
			s.dismiss([]*job{j}, Failed, err.Error())
			return
		}
	}

	stopWatching := j.watch(running)
	result, err := running.Execute(kernel.Request{Code: j.Code, Count: r.Count, Answerable: j.Answerable, Copy: s.Copier.For(j.id), Sent: func() {
		j.mu.Lock()
		j.kernel = running
		canceled := j.canceled
		j.mu.Unlock()
		if canceled {
			running.Interrupt()
		}
	}}, j.emit)
	r = j.next()
	r.PeakBytes = stopWatching()
	j.mu.Lock()
	j.kernel = nil
	halted := j.canceled || result.Status != kernel.OK && (result.Status != kernel.Failed || !j.MayFail)
	j.mu.Unlock()
	s.change(func() {
		sl.tracer.Restored = sl.restored != nil
		r.Trace = sl.tracer.Next(r.ID, result)
		for _, name := range result.Writes {
			sl.written[name] = Write{r.SessionID, r.StartedAt}
		}
	})

	if death, died := errors.AsType[*kernel.Death](err); died {
		j.emit(death.Output())
		s.bury(sl, running)
	} else if halted && j.Group != "" {
		s.dismiss(s.take(sl, func(other *job) bool { return other.Group == j.Group }), Canceled, "not run, because an earlier cell did not finish")
	}
	if s.finish(j, r, result, err); result.Used != nil && len(result.Used.Files) > 0 {
		s.used.Bump()
	}
}

// watch saves the job's output and samples the kernel's memory, until stop returns the peak.
func (j *job) watch(running kernel.Kernel) (stop func() int64) {
	before := running.Memory()
	peak, done := before.Resident, make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ticks := time.Tick(saveEvery); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			peak = max(peak, running.Memory().Resident)
			j.mu.Lock()
			_ = j.log.write() // tried again, and reported, when the execution ends
			j.mu.Unlock()
		}
	})
	return func() int64 {
		close(done)
		watcher.Wait()
		after := running.Memory()
		if after.Peak > before.Peak {
			return after.Peak
		}
		return max(peak, after.Resident)
	}
}
