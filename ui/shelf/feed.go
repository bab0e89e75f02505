package shelf

import (
	"time"

	"omicos/ui/pane"
)

const (
	refreshGap = 2 * time.Second
	// refreshShare keeps slow fetches from taking more than a small part of the time.
	refreshShare = 20
)

// feed keeps something fetched for as long as it is drawn, one fetch at a time.
type feed struct {
	fresh, fetching, arrived bool
	// turn grows with every change that makes a fetch or a pause under way pointless.
	turn, look int
	problem    string
}

func (f *feed) expire() { f.fresh = false; f.turn++ }

func (f *feed) due(env *pane.Env) bool { return !f.fetching && (!f.fresh || f.look != env.Look) }

func refetch[T any](env *pane.Env, f *feed, work func(Reader) (T, error), then func(T)) {
	f.turn++
	f.fresh, f.fetching, f.look = true, true, env.Look
	turn, began := f.turn, time.Now()
	Fetch(env, work, func(got T, err error) {
		if f.fetching = false; turn != f.turn {
			return
		}
		if f.arrived, f.problem = true, ""; err != nil {
			f.problem = err.Error()
		} else {
			then(got)
		}
		env.After(max(refreshGap, refreshShare*time.Since(began)), func() { f.fresh = f.fresh && turn != f.turn })
	})
}
