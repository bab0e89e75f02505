// Package profile carries a kernel's frames to where its profile puts it. One omicos process
// stands at each step, ssh, srun or a prefix, and the last is the supervisor. Each ends the
// next when its own input closes, so nothing outlives the kernel's owner.
package profile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/internal/reach"
	"omicos/kernel"
	"omicos/kernel/frame"
	"omicos/pipeline/slurm"
)

// far follows supervisor.Command for every process but the first, which is kernel.Near.
const far = "far"

const (
	// A node that crashes closes nothing, so each step tells the next that it is still there.
	heartbeat = 30 * time.Second
	silence   = 15 * time.Minute
	// exitGrace lets the next step end its kernel before it is signalled.
	exitGrace = 8 * time.Second
)

// hop is one process on the way.
type hop struct {
	order kernel.Order
	// commands are the owner's frames. wanted ends with them.
	commands io.Reader
	wanted   context.Context

	telling sync.Mutex
	owner   io.Writer
}

// Main is one process on the way to a kernel. side is kernel.Near for the first.
func Main(side string, fromOwner io.Reader, toOwner io.Writer) error {
	proc.Rename("omicos")
	// As for a supervisor, the owner decides when to stop.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE, syscall.SIGUSR1, syscall.SIGUSR2)
	if side == far {
		if err := reach.Greet(toOwner); err != nil {
			return err
		}
	}
	h, frames := &hop{owner: toOwner}, bufio.NewReader(fromOwner)
	if kind, payload, err := frame.Read(frames); err != nil || kind != frame.Order || jsonx.Unmarshal(payload, &h.order) != nil {
		return errors.New("this command is started by omicos itself, not by hand")
	}
	h.listen(frames, side == far)

	next, err := nextStep(&h.order)
	switch {
	case err != nil:
	case next == nil:
		err = h.order.Fill(h.wanted, reach.Here().Node, h.commands, h.tell)
	default:
		err = h.carry(next)
	}
	if err != nil {
		h.tell(frame.Ended, jsonx.Raw(frame.Exit{Problem: err.Error()}))
	}
	return nil
}

// listen makes the owner's frames into commands, until they end or, with beats, the owner falls silent.
func (h *hop) listen(frames io.Reader, beats bool) {
	commands, forward := io.Pipe()
	wanted, hangUp := context.WithCancel(context.Background())
	h.commands, h.wanted = commands, wanted
	context.AfterFunc(wanted, func() { _ = forward.Close() })
	ownsJob := h.order.OwnsJob
	watchdog := time.AfterFunc(silence, func() {
		if beats && ownsJob { // only srun would give it back otherwise
			_ = slurm.Cluster{Env: os.Environ()}.Release(wanted, reach.Here().Job)
		}
		if beats {
			hangUp()
		}
	})
	go func() {
		defer hangUp()
		for {
			kind, payload, err := frame.Read(frames)
			if err != nil {
				return
			}
			if watchdog.Reset(silence); kind != frame.Pad {
				_ = frame.Write(forward, kind, payload)
			}
		}
	}()
}

// tell ends each frame with a line end, since srun and its like hold back an unfinished line.
func (h *hop) tell(kind frame.Kind, payload []byte) {
	h.telling.Lock()
	defer h.telling.Unlock()
	_, _ = h.owner.Write(padded(kind, payload)) // an owner that is gone also ends the commands
}

func padded(kind frame.Kind, payload []byte) []byte {
	return frame.Append(frame.Append(make([]byte, 0, len(payload)+2*frame.HeaderSize+1), kind, payload), frame.Pad, []byte("\n"))
}

// carry takes a step, and relays frames both ways until the kernel has ended.
func (h *hop) carry(next *step) error {
	pipe, err := reach.Start(next.command)
	if err != nil {
		return fmt.Errorf("the profile %s cannot start: %w", h.order.Wish.Profile, err)
	}
	job := h.watchJob(next, pipe)
	defer job.release()
	defer pipe.End(exitGrace)

	abandon := context.AfterFunc(h.wanted, func() { pipe.End(0) })
	place, err := pipe.Greeting()
	if !abandon() {
		return errors.New("it was no longer wanted")
	} else if err != nil {
		return job.explainEnd(next.explainStart(h.order, err))
	}
	job.began(place)
	context.AfterFunc(h.wanted, func() { pipe.End(exitGrace) })
	_, _ = pipe.Write(padded(frame.Order, jsonx.Raw(h.order)))
	go h.pass(pipe)
	time.AfterFunc(time.Second, proc.Shed)

	for {
		switch kind, payload, err := frame.Read(pipe); {
		case err != nil:
			pipe.End(exitGrace)
			return job.explainEnd(next.explainLoss(pipe.LastSaid()))
		case kind == frame.Ended:
			var exit frame.Exit
			_ = jsonx.Unmarshal(payload, &exit)
			// Slurm ends a job by signalling its processes.
			if pipe.End(exitGrace); !exit.OutOfMemory && (exit.Problem != "" || exit.Signal == "SIGTERM" || exit.Signal == "SIGKILL") {
				if err := job.explainEnd(nil); err != nil {
					return err
				}
			}
			h.tell(kind, payload)
			return nil
		case kind == frame.Place && job != nil:
			job.update(func(place *kernel.Place) { _ = jsonx.Unmarshal(payload, place) })
		case kind != frame.Pad:
			h.tell(kind, payload)
		}
	}
}

// pass sends the owner's frames and heartbeats on. Each write to a file is whole, so they do not mix.
func (h *hop) pass(next io.Writer) {
	go func() {
		for range time.Tick(heartbeat) {
			_ = frame.Write(next, frame.Pad, []byte("\n"))
		}
	}()
	for {
		kind, payload, err := frame.Read(h.commands)
		if err != nil {
			return
		}
		_, _ = next.Write(padded(kind, payload))
	}
}
