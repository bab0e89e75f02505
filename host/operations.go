package host

import (
	"strings"
	"time"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/internal/rpc"
	"omicos/internal/version"
	"omicos/space"
	"omicos/store"
)

// Status describes a running host.
type Status struct {
	Project   string        `json:"project"`
	Release   string        `json:"release"`
	Process   proc.Identity `json:"process"`
	StartedAt time.Time     `json:"startedAt"`
	// Clients includes the one that asks.
	Clients int                      `json:"clients"`
	Warning string                   `json:"warning,omitempty"`
	Paused  string                   `json:"paused,omitempty"`
	Kernels []execution.KernelStatus `json:"kernels"`
	Active  int                      `json:"active"`
	// Work names all that a stop would end.
	Work []string `json:"work,omitempty"`
}

// StopInput stops a host. Without Force, one with work refuses.
type StopInput struct {
	Force bool `json:"force,omitzero"`
	// IfUnused also refuses while there is a kernel or another client.
	IfUnused bool `json:"ifUnused,omitzero"`
}

// EventsInput resumes after the last event that a view saw.
type EventsInput struct {
	After uint64 `json:"after"`
	Wait  bool   `json:"wait,omitzero"`
}

// The host's own operations.
var (
	OpStatus = op.Def[op.None, Status]{Name: "host.status", Class: op.Read}
	// OpStop answers before the host has ended.
	OpStop   = op.Def[StopInput, op.None]{Name: "host.stop", Class: op.OwnerOnly}
	OpCheck  = op.Def[op.None, store.Report]{Name: "host.check", Class: op.Read}
	OpEvents = op.Def[EventsInput, []store.Event]{Name: "host.events", Class: op.Read}

	ToolCapabilities = op.Def[op.None, Capabilities]{
		Name: rpc.Discovery, Class: op.Read, Tool: true,
		Summary: "Say what this omicos can do, and its limits. Starts no interpreter.",
	}
)

func (h *host) register(r op.Registry) {
	OpStatus.Handle(r, func(call op.Call, _ op.None) (Status, error) {
		kernels := h.executions.Kernels(call.Caller)
		return Status{
			Project: h.project.Root, Release: version.Number, Process: h.lease.Identity, StartedAt: h.lease.StartedAt,
			Clients: int(h.clients.Load()), Warning: *h.warning.Load(), Paused: kernels.Paused, Kernels: kernels.Kernels, Active: h.executions.Active(),
			Work: h.work(),
		}, nil
	})
	OpStop.Handle(r, func(_ op.Call, in StopInput) (op.None, error) {
		if work := h.work(); len(work) > 0 && !in.Force {
			return op.None{}, op.Errorf(op.Busy, "there is work in this project (%s); wait, or end it with omicos stop --force",
				strings.Join(work, ", "))
		}
		// Once the count is below zero nobody else gets in.
		if in.IfUnused && (h.clients.Load() != 1 || !h.executions.Idle() || !h.clients.CompareAndSwap(1, -1<<40)) {
			return op.None{}, op.Errorf(op.Busy, "the host has a kernel or another client")
		}
		h.stop()
		return op.None{}, nil
	})
	OpCheck.Handle(r, func(op.Call, op.None) (store.Report, error) {
		report := h.ledger.Check()
		h.executions.Check(&report)
		return report, nil
	})
	space.OpSizes.Handle(r, func(call op.Call, _ op.None) (space.Sizes, error) {
		return space.Measure(h.project, call.Kernels.Checkpoints), nil
	})
	space.OpPrune.Handle(r, h.prune)
	OpEvents.Handle(r, func(call op.Call, in EventsInput) ([]store.Event, error) {
		return h.ledger.Events(call, in.After, in.Wait)
	})
	ToolCapabilities.Handle(r, func(call op.Call, _ op.None) (Capabilities, error) { return Describe(call.Kernels, call.Settings), nil })
}
