// Package feature is what a feature and its host know of each other.
package feature

import (
	"omicos/approval"
	"omicos/execution"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/notebook/document"
	"omicos/store"
)

// Host is what a feature may use. Its members are nil while operations are only being listed,
// so a feature's constructor keeps them and does nothing else.
type Host struct {
	Project    project.Project
	Ledger     *store.Store
	Executions *execution.Service
	Documents  *document.Service
	Approvals  *approval.Queue
	// Registry is complete once any feature is started.
	Registry op.Registry
}

// Service is a feature in a host.
type Service interface {
	Register(op.Registry)
}

// Worker is a Service with work of its own, which outlives the client that asked for it.
type Worker interface {
	Service
	// Start settles what an earlier host left. Clients wait for it, so it must be quick.
	Start() error
	// Work names what a stop would end, such as "2 imports". While there is any, the host stays.
	Work() string
	// Close ends the work and records that, before the kernels and the ledger are closed.
	Close()
}
