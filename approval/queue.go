// Package approval is the one queue of all that waits for the owner's decision.
package approval

import (
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/store"
)

// Queue holds a project's requests.
type Queue struct {
	project project.Project
	ledger  *store.Store
}

// New returns an empty queue.
func New(p project.Project, ledger *store.Store) *Queue { return &Queue{project: p, ledger: ledger} }

// Register adds the package's operations.
func (q *Queue) Register(op.Registry) {}
