package kernel

import (
	"sync"

	"omicos/internal/jsonx"
	"omicos/kernel/frame"
)

// Copy tells of one figure's PDF and SVG copies twice: as Pending before its code's
// Result, and later with the outcome, which may be after the kernel has ended.
type Copy = frame.Copy

// WithCopies makes a kernel that is not interactive draw copies too, unless env says otherwise.
func WithCopies(env []string) []string { return withDefault(env, "OMICOS_FIGURE_COPIES", "1") }

// awaitedCopies brings each outcome to the request whose figure it is.
type awaitedCopies struct {
	mu      sync.Mutex
	current func(Copy)
	awaited map[int]func(Copy)
}

func (a *awaitedCopies) listen(to func(Copy)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.current = to
}

func (a *awaitedCopies) hear(payload []byte) {
	var copied Copy
	if jsonx.Unmarshal(payload, &copied) != nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if tell := a.current; copied.Pending && tell != nil {
		if a.awaited == nil {
			a.awaited = map[int]func(Copy){}
		}
		a.awaited[copied.Number] = func(outcome Copy) { outcome.Of = copied.Of; tell(outcome) }
		tell(copied)
	} else if tell := a.awaited[copied.Number]; tell != nil {
		delete(a.awaited, copied.Number)
		tell(copied)
	}
}

func (a *awaitedCopies) abandon() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, tell := range a.awaited {
		tell(Copy{Note: "no PDF or SVG copy: the kernel was killed before they were drawn"})
	}
	a.awaited = nil
}
