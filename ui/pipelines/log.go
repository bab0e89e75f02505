package pipelines

import (
	"context"
	"time"

	"omicos/execution"
	"omicos/kernel"
	"omicos/pipeline"
	"omicos/ui/output"
	"omicos/ui/pane"
)

// log is the live output of one attempt.
type log struct {
	id      string
	stop    func()
	outputs output.List
	ended   bool
	problem error
	// back is how many rows it is scrolled up.
	back int
	// turned is when it last turned to an attempt. Only a selection that keeps moving waits for its output.
	turned time.Time
}

// follow turns to another attempt, or to none.
func (l *log) follow(env *pane.Env, id string) {
	if id == l.id {
		return
	}
	if l.stop != nil {
		l.stop()
	}
	l.outputs.Set(env, nil, false)
	if *l = (log{id: id, turned: l.turned}); id == "" {
		return
	}
	settling := max(0, pane.PollGap-time.Since(l.turned))
	l.turned = time.Now()
	ctx, stop := context.WithCancel(env.Context)
	l.stop = stop
	type progress struct {
		pipeline.Log
		items   []*output.Item
		omitted bool
	}
	feed := output.NewFeed(id)
	var next func(offset int64, pause time.Duration)
	next = func(offset int64, pause time.Duration) {
		pane.Go(env, func() (p progress, err error) {
			if time.Sleep(pause); ctx.Err() != nil { // the selection only passed through
				return p, ctx.Err()
			}
			p.Log, err = pipeline.OpLog.Call(ctx, env.Client, pipeline.LogInput{ExecutionID: id, Offset: offset, Wait: true})
			p.items, p.omitted = feed.Add(p.Outputs)
			return p, err
		}, func(p progress, err error) {
			if ctx.Err() != nil {
				return
			}
			if l.problem, l.ended = err, p.Ended; len(p.Outputs) > 0 {
				l.outputs.Set(env, p.items, p.omitted)
			}
			if err != nil {
				next(offset, pane.RetryGap)
			} else if !p.Ended {
				next(p.Offset, pane.PollGap)
			}
		})
	}
	next(0, settling)
}

// pageLog opens a pager on some lines and all that an attempt has put out so far.
func pageLog(env *pane.Env, title, id string, before []string) {
	output.PageOutputs(env, title, before, func() ([]kernel.Output, error) {
		all := kernel.Collector{Overflow: execution.OverflowNote(id)}
		for in := (pipeline.LogInput{ExecutionID: id}); id != ""; {
			read, err := pipeline.OpLog.Call(env.Context, env.Client, in)
			if err != nil {
				return nil, err
			}
			for _, emitted := range read.Outputs {
				all.Add(emitted)
			}
			if read.Ended || read.Offset-in.Offset < 1<<16 { // caught up, even with code that never stops printing
				break
			}
			in.Offset = read.Offset
		}
		return all.Outputs(), nil
	})
}
