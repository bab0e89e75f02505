// Package evidence pins what a finding or a plan's step rests on, and checks it later.
// A pin attests to bytes, not to the science.
package evidence

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/store"
)

// Kind is what a source is.
type Kind string

// The kinds.
const (
	Execution         Kind = "execution"
	PipelineExecution Kind = "pipeline-execution"
	PipelineRun       Kind = "pipeline-run"
	Import            Kind = "import"
	Method            Kind = "method"
	Figure            Kind = "figure"
	Assembly          Kind = "assembly"
	Notebook          Kind = "notebook"
	Plan              Kind = "plan"
)

// Source names a piece of evidence. An ID may be cut short, and a notebook's may be its path.
type Source struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id"`
	// RunID is the run of a pipeline's execution. It is found if left out.
	RunID string `json:"runId,omitempty"`
}

// Parse reads a source as people write it: KIND:ID, a notebook's path, or an execution's ID.
func Parse(text string) Source {
	if kind, id, named := strings.Cut(text, ":"); named {
		return Source{Kind: Kind(strings.ToLower(strings.TrimSpace(kind))), ID: strings.TrimSpace(id)}
	} else if strings.Contains(text, ".") {
		return Source{Kind: Notebook, ID: text}
	}
	return Source{Kind: Execution, ID: strings.TrimSpace(text)}
}

// String is what Parse reads.
func (s Source) String() string { return string(s.Kind) + ":" + s.ID }

// Short is String with a generated ID cut to what people type.
func (s Source) Short() string { return string(s.Kind) + ":" + ShortID(s.ID) }

// ShortID cuts a UUID or a hash to eight characters, and leaves a chosen name whole.
func ShortID(id string) string {
	if len(id) >= 32 && strings.Trim(id, "0123456789abcdef-") == "" {
		return id[:8]
	}
	return id
}

// Succeeded is the Outcome of work that ended well.
const Succeeded = "succeeded"

// Found is a source as it is now.
type Found struct {
	// Source has the whole ID.
	Source Source
	Title  string
	// Scope says in a sentence what Data covers.
	Scope string
	// Data is all that must stay the same for a pin to hold: hashes, not contents.
	Data any
	// Outcome is how a receipt ended, and is empty for what is not one.
	Outcome string
	// Executions made the source. If what they read changes, it is stale.
	Executions []string
}

// Pin is a source as it was when it was cited.
type Pin struct {
	Source     Source         `json:"source"`
	Title      string         `json:"title"`
	Scope      string         `json:"scope"`
	Outcome    string         `json:"outcome,omitempty"`
	Data       jsontext.Value `json:"data"`
	SHA256     string         `json:"sha256"`
	CapturedAt time.Time      `json:"capturedAt"`
	// Executions are the latest of a notebook's cells at that time. A later run may give other results.
	Executions []string `json:"executions,omitempty"`
}

// String gives one line for people.
func (p Pin) String() string {
	if p.Outcome != "" && p.Outcome != Succeeded {
		return p.Source.Short() + "  " + p.Title + " (" + p.Outcome + ")"
	}
	return p.Source.Short() + "  " + p.Title
}

// Sources names what some pins are of.
func Sources(pins []Pin) (sources []Source) {
	for _, pin := range pins {
		sources = append(sources, pin.Source)
	}
	return sources
}

const finderPrefix = "evidence.find."

// Provide makes a kind citable. find changes nothing, and fails with op.NotFound for what is not there.
func Provide(r op.Registry, kind Kind, find func(op.Call, Source) (Found, error)) {
	op.Def[Source, Found]{Name: finderPrefix + string(kind), Class: op.Read}.Handle(r, find)
}

func find(call op.Call, r op.Registry, source Source) (Found, Pin, error) {
	if _, known := r[finderPrefix+string(source.Kind)]; !known {
		var kinds []string
		for name := range r {
			if kind, is := strings.CutPrefix(name, finderPrefix); is {
				kinds = append(kinds, kind)
			}
		}
		slices.Sort(kinds)
		return Found{}, Pin{}, op.Errorf(op.Invalid, "%q is not a kind of evidence; there are %s", source.Kind, strings.Join(kinds, ", "))
	} else if cmp.Or(source.ID, source.RunID) == "" {
		return Found{}, Pin{}, op.Errorf(op.Invalid, "evidence of the kind %s needs an id", source.Kind)
	}
	found, err := Ask(asOwner(call), r, op.Def[Source, Found]{Name: finderPrefix + string(source.Kind)}, source)
	if err != nil {
		return Found{}, Pin{}, err
	}
	data, err := jsonx.Canonical(found.Data)
	return found, Pin{found.Source, found.Title, found.Scope, found.Outcome, data, store.Hash(data), time.Now().UTC(), nil}, err
}

// MaxPins is how many one record or step may hold.
const MaxPins = 10

// Capture pins distinct sources. Call it outside a transaction.
func Capture(call op.Call, r op.Registry, sources []Source) (pins []Pin, err error) {
	if len(sources) > MaxPins {
		return nil, op.Errorf(op.Invalid, "at most %d pieces of evidence can be cited here, not %d", MaxPins, len(sources))
	}
	for _, source := range sources {
		_, pin, err := find(call, r, source)
		if err == nil && source.Kind == Notebook {
			pin.Executions, err = Ask(asOwner(call), r, OpLatestRuns, pin.Source.ID)
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(pins, pin.SameSource) {
			return nil, op.Errorf(op.Invalid, "%s is cited twice", pin.Source.Short())
		}
		pins = append(pins, pin)
	}
	return pins, nil
}

// SameSource reports whether two pins are of one thing. An execution is the same one when it is named by its pipeline.
func (p Pin) SameSource(other Pin) bool { return p.Source.ID == other.Source.ID }

// Ask performs another feature's operation for a find function.
func Ask[In, Out any](call op.Call, r op.Registry, operation op.Def[In, Out], in In) (Out, error) {
	result, err := r.Invoke(call, operation.Name, jsonx.Raw(in))
	out, _ := result.(Out)
	return out, err
}

// asOwner lets a call look at sources. An agent's has been let in by its own tool.
func asOwner(call op.Call) op.Call {
	call.Caller = &op.Caller{Role: op.Owner, Session: call.Session, Origin: op.FromScript, Settings: call.Settings}
	return call
}
