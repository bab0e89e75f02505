package pane

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"omicos/internal/op"
)

// Resume is the message that brings background work back into the event loop, which calls it.
type Resume func()

// Do queues a command, to start when the present event has been handled.
func (e *Env) Do(command tea.Cmd) { e.commands = append(e.commands, command) }

// Commands hands over what has been queued.
func (e *Env) Commands() tea.Cmd {
	queued := e.commands
	e.commands = nil
	return tea.Batch(queued...)
}

// After calls then in the event loop after a pause.
func (e *Env) After(pause time.Duration, then func()) {
	e.Do(tea.Tick(pause, func(time.Time) tea.Msg { return Resume(then) }))
}

// Go runs work in the background, where it must not touch a pane, and then calls then in the event loop.
func Go[T any](e *Env, work func() (T, error), then func(T, error)) {
	e.Do(func() tea.Msg {
		result, err := work()
		return Resume(func() { then(result, err) })
	})
}

// Shown makes a continuation that shows any error, and otherwise calls then, which may be nil.
func Shown[T any](e *Env, then func(T)) func(T, error) {
	return func(result T, err error) {
		if err != nil {
			e.Fail(err)
		} else if then != nil {
			then(result)
		}
	}
}

// Call performs an operation on the host.
func Call[In, Out any](e *Env, def op.Def[In, Out], in In, then func(Out, error)) {
	Go(e, func() (Out, error) { return def.Call(e.Context, e.Client, in) }, then)
}

// Ask is Call for an operation whose failure only needs showing. then may be nil.
func Ask[In, Out any](e *Env, def op.Def[In, Out], in In, then func(Out)) {
	Call(e, def, in, Shown(e, then))
}

const (
	// PollGap coalesces a flood of changes, which leaves time for keys.
	PollGap = 40 * time.Millisecond
	// RetryGap is the pause after a failure.
	RetryGap = time.Second
)

// Watch repeats a waiting operation, also after failures, until stop is called.
func Watch[In, Out any](e *Env, def op.Def[In, Out], next func() In, then func(Out, error)) (stop func()) {
	ctx, stop := context.WithCancel(e.Context)
	var poll func(pause time.Duration)
	poll = func(pause time.Duration) {
		in, begins := next(), time.Now().Add(pause)
		Go(e, func() (out Out, err error) {
			select {
			case <-ctx.Done():
				return out, ctx.Err()
			case <-time.After(pause):
				return def.Call(ctx, e.Client, in)
			}
		}, func(out Out, err error) {
			if ctx.Err() != nil {
				return
			}
			if then(out, err); err != nil {
				poll(RetryGap)
			} else {
				poll(max(0, PollGap-time.Since(begins)))
			}
		})
	}
	poll(0)
	return stop
}

// Queue keeps operations in order, which the host does not do for those in flight together.
type Queue struct{ waiting []func() }

// InTurn is Call once the queue's earlier operations have returned.
func InTurn[In, Out any](e *Env, q *Queue, def op.Def[In, Out], in In, then func(Out, error)) {
	start := func() {
		Call(e, def, in, func(out Out, err error) {
			then(out, err)
			if q.waiting = q.waiting[1:]; len(q.waiting) > 0 {
				q.waiting[0]()
			}
		})
	}
	if q.waiting = append(q.waiting, start); len(q.waiting) == 1 {
		start()
	}
}
