package pipeline

import (
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/notebook/checkpoint"
	"omicos/pipeline/segment"
	"omicos/pipeline/slurm"
	"omicos/store"
)

// ownerWait is how long an adopted run waits for an environment in which to go on.
const ownerWait = time.Hour

var errNoOwner = errors.New("its jobs have ended, and no command came from an environment like the one that started it; run it again, and their results are reused")

// Start adopts the runs that have a job, and interrupts all others that an earlier host left.
func (s *Service) Start() error {
	s.hashes = s.host.Executions.Hashes()
	left, err := view(s, func(tx store.Tx) (store.Page[*store.Header], error) {
		return unfinished.Page(tx, store.Query[*store.Header]{Limit: -1})
	})
	for _, entry := range left.Items {
		if err := s.settle(entry.ID); err != nil {
			log.Printf("pipeline run %s: %v", entry.ID, err) // omicos check reports damage, and needs a host to do so
		}
	}
	return err
}

func (s *Service) settle(id string) error {
	run, err := s.record(id)
	if err != nil {
		return err
	}
	layout, err := s.layoutOf(run)
	if err != nil {
		return err
	}
	reserved, _ := layout.reserve(func(path string) (string, error) { return safepath.Real(s.path(path)) })
	l := s.newLive(run, layout, reserved, nil)
	if run.Job != nil {
		if run.CancelRequested {
			l.stop(errors.New(run.Reason))
		}
		l.lender = make(chan *op.Caller, 1)
		l.variables, _ = blob[checkpoint.Variables](s, run.Variables)
		l.search = searchPaths(run.Job.Reach)
		l.launch(l.adopt)
		return nil
	}
	defer l.stop(nil)
	if err := l.closeOut(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.end(Interrupted, "run/interrupted", hostStopped)
	l.dirty = true
	return l.commit()
}

// layoutOf lays a run out as it was at its start, whatever has become of its sample sheets.
func (s *Service) layoutOf(run *record) (*layout, error) {
	d, err := s.definition(run.DefinitionID)
	if err != nil {
		return nil, err
	}
	rows, err := blob[sheets](s, run.Sheets)
	if err != nil {
		return nil, err
	}
	return newLayout(d, run.options(), rows)
}

// adopt follows the job that an earlier host submitted. It submits nothing.
func (l *live) adopt() error {
	job := l.run.Job
	p := l.parts[slices.IndexFunc(l.parts, func(p *part) bool { return p.first == job.Step })]
	known := map[string]*Attempt{}
	err := l.host.Ledger.View(func(tx store.Tx) error {
		found, err := entries(tx, attempts, l.id, job.FirstAttempt, l.run.Counts.Attempts)
		for _, attempt := range found {
			known[attempt.ExecutionID] = &attempt
		}
		// The part goes on from the checkpoint in its basis, until it makes one of its own.
		l.checkpoint.AttemptID = job.Basis.After
		if last, _ := entries(tx, checkpoints, l.id, l.run.Counts.Checkpoints, l.run.Counts.Checkpoints); len(last) > 0 && l.run.NextStep == p.end && last[0].StepIndex == p.end-1 {
			l.checkpoint = last[0]
		}
		return err
	})
	written, missing := segment.ReadJob(job.Folder)
	if missing == nil && len(written.Units) != len(job.Units) {
		missing = fmt.Errorf("the job in %s is damaged", job.Folder)
	}
	if err = errors.Join(err, missing); err != nil {
		return errors.Join(fmt.Errorf("its job cannot be adopted: %w", err), l.closeOut())
	}
	l.needs(job.Reach, append(written.Command, l.run.Kernels.Python.Path)...)
	var courses []*course
	for i, index := range job.Units {
		c := l.newCourse(p, index, job.Basis)
		c.Unit, c.folder, courses = written.Units[i], job.Folder, append(courses, c)
		for _, task := range c.Tasks {
			attempt := known[task.ExecutionID]
			if attempt == nil {
				continue
			}
			if c.attempts[task.ExecutionID] = attempt; attempt.State.Active() {
				c.showLog(task.ExecutionID)
			} else if attempt.State != Succeeded && l.failure == nil {
				l.failure = attempt
			}
		}
	}
	l.note(func() { l.event("run/adopted", nil) })
	cluster := slurm.Cluster{Env: append(os.Environ(), job.Reach...), Settings: l.run.Slurm}
	submitted, err := cluster.Open(job.slurmFolder())
	if errors.Is(err, os.ErrNotExist) {
		err = errors.New("the host stopped before its job was submitted")
	}
	return l.await(cluster, submitted, err, courses)
}

// Greet offers a client's environment to the adopted runs. Only its search paths are stored, so for its
// later steps such a run borrows the rest from the owner, if the modules, the locale and the like are the starter's.
func (s *Service) Greet(caller *op.Caller) {
	for _, l := range s.active() {
		if l.lender == nil || len(l.lender) > 0 || caller.Reserved(op.OwnerOnly) != nil {
			continue
		}
		differing, others := checkpoint.VariablesOf(caller.Env).Since(&checkpoint.Checkpoint{Variables: l.variables})
		// Modules and environments set variables of their own, without which their programs may act otherwise.
		if len(slices.DeleteFunc(differing, isSearchPath)) > 0 || slices.Contains(others, "LOADEDMODULES") || slices.Contains(others, "CONDA_PREFIX") {
			continue
		}
		lent := *caller
		lent.Env = slices.DeleteFunc(slices.Clone(caller.Env), func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			return isSearchPath(name)
		})
		for name, value := range l.search {
			if value != "" {
				lent.Env = append(lent.Env, name+"="+value)
			}
		}
		select {
		case l.lender <- &lent:
		default:
		}
	}
}

func (l *live) awaitOwner() error {
	if len(l.lender) == 0 {
		l.note(func() {
			l.run.Reason = "its jobs have ended; it goes on at your next omicos command with the modules, conda environment and locale that it began with"
		})
	}
	select {
	case l.caller = <-l.lender:
	case <-l.ctx.Done():
		return l.ctx.Err()
	case <-time.After(ownerWait):
		return errNoOwner
	}
	l.note(func() {
		if !l.run.CancelRequested {
			l.run.Reason = ""
		}
	})
	if changed := l.changed(l.ctx, l.run.Inputs...); changed != "" {
		return errors.New("the input " + changed + " since the run began; run the pipeline again")
	}
	return l.findKernels()
}
