package evidence

import (
	"context"
	"slices"
	"strings"

	"omicos/internal/op"
)

// State is how a pin stands today.
type State string

// The states.
const (
	Intact State = "intact"
	// Stale is as it was pinned, but a file that it was made from is not. Only running it again helps.
	Stale State = "stale"
	// Changed and Missing are of the source itself. Saving the record again captures a changed one anew.
	Changed State = "changed"
	Missing State = "missing"
)

// Status is the result of checking one pin.
type Status struct {
	Source Source `json:"source"`
	Title  string `json:"title"`
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"`
}

// String gives one line for people.
func (s Status) String() string {
	return strings.TrimSuffix(s.Source.Short()+" is "+string(s.State)+": "+s.Reason, ": ")
}

var (
	// OpCheck says how pins stand, in their order. It changes nothing.
	OpCheck = op.Def[[]Pin, []Status]{Name: "evidence.check", Class: op.Read}
	// OpTrace is OpCheck with the executions behind each pin.
	OpTrace = op.Def[[]Pin, []Traced]{Name: "evidence.trace", Class: op.Read}
	// OpLatestRuns gives the latest execution of each cell of the notebook at a path, from the top down.
	OpLatestRuns = op.Def[string, []string]{Name: "evidence.latestRuns", Class: op.Read}
	// OpChangedInputs says, as in "data/counts.csv has changed", what differs now of that which
	// some executions depended on. They are one piece of work, in order.
	OpChangedInputs = op.Def[[]string, []string]{Name: "evidence.changedInputs", Class: op.Read}
)

// Checker checks pins, and looks at each source and execution once. It serves one call, outside any transaction.
type Checker struct {
	call     op.Call
	registry op.Registry
	sources  map[Source]sighting
	inputs   map[string][]string
}

type sighting struct {
	sha256     string
	executions []string
	err        error
}

// NewChecker returns a Checker.
func NewChecker(call op.Call, r op.Registry) *Checker {
	call.Context = context.WithValue(call.Context, sharedKey{}, new(any))
	return &Checker{asOwner(call), r, map[Source]sighting{}, map[string][]string{}}
}

type sharedKey struct{}

// Shared lets the handler of OpChangedInputs keep one value for all that a Checker asks it.
func Shared[T any](call op.Call, create func() T) T {
	slot, inCheck := call.Value(sharedKey{}).(*any)
	if !inCheck {
		return create()
	} else if *slot == nil {
		*slot = create()
	}
	return (*slot).(T)
}

// Check says how pins stand, in their order.
func (c *Checker) Check(pins []Pin) (statuses []Status, _ error) {
	for _, pin := range pins {
		statuses = append(statuses, c.status(pin))
	}
	return statuses, c.call.Err()
}

// Traced is a Status with the executions that made its source.
type Traced struct {
	Status
	Executions []string `json:"executions"`
}

// Trace is OpTrace.
func (c *Checker) Trace(pins []Pin) (traced []Traced, _ error) {
	for _, pin := range pins {
		status := c.status(pin)
		traced = append(traced, Traced{status, slices.Concat(c.sources[pin.Source].executions, pin.Executions)})
	}
	return traced, c.call.Err()
}

func (c *Checker) status(pin Pin) Status {
	now, seen := c.sources[pin.Source]
	if !seen {
		found, current, err := find(c.call, c.registry, pin.Source)
		now = sighting{current.SHA256, found.Executions, err}
		c.sources[pin.Source] = now
	}
	if now.err != nil {
		return Status{pin.Source, pin.Title, Missing, now.err.Error()}
	} else if now.sha256 != pin.SHA256 {
		return Status{pin.Source, pin.Title, Changed, "it is no longer as it was cited"}
	}
	var reasons []string
	for _, work := range [][]string{now.executions, pin.Executions} {
		together := max(1, len(work))
		if pin.Source.Kind == Assembly { // its panels were made apart
			together = 1
		}
		for ids := range slices.Chunk(work, together) {
			reasons = append(reasons, c.changedInputs(ids)...)
		}
	}
	if slices.Sort(reasons); len(reasons) > 0 {
		const mostNamed = 5
		if reasons = slices.Compact(reasons); len(reasons) > mostNamed {
			reasons = append(reasons[:mostNamed], "and more")
		}
		return Status{pin.Source, pin.Title, Stale, strings.Join(reasons, ", ")}
	}
	return Status{pin.Source, pin.Title, Intact, ""}
}

func (c *Checker) changedInputs(executionIDs []string) []string {
	key := strings.Join(executionIDs, " ")
	reasons, seen := c.inputs[key]
	if !seen {
		var err error
		if reasons, err = Ask(c.call, c.registry, OpChangedInputs, executionIDs); op.CodeOf(err) == op.NotFound {
			reasons = []string{"its inputs cannot be checked, as it ran outside your history"}
		} else if err != nil {
			reasons = []string{"its inputs cannot be checked: " + err.Error()}
		}
		c.inputs[key] = reasons
	}
	return reasons
}
