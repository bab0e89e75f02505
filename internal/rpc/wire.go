// Package rpc carries operations over a stream as lines of JSON. Calls on one
// connection run concurrently, and a waiting call is how a client follows changes.
package rpc

import (
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/op"
)

// Version is the only protocol that this build speaks.
const Version = 1

// Discovery is the operation that answers even after a protocol mismatch.
const Discovery = "omicos_runtime_capabilities"

// hello is a connection's first line.
type hello struct {
	// Protocol is 1 when absent.
	Protocol *int      `json:"protocol"`
	Caller   op.Caller `json:"caller"`
}

// Welcome answers hello.
type Welcome struct {
	Release string `json:"release"`
	// StateDir is where the host keeps its ledger, if not in the project.
	StateDir string `json:"stateDir,omitempty"`
	// Warning is set when something will end this host early, or lose what it records.
	Warning string    `json:"warning,omitempty"`
	Error   *op.Error `json:"error,omitempty"`
}

type request struct {
	ID    uint64         `json:"id"`
	Name  string         `json:"op,omitempty"`
	Input jsontext.Value `json:"input,omitzero"`
	// Abandon says that nobody waits for the call with this ID. It cancels no work.
	Abandon bool `json:"abandon,omitzero"`
}

type response[Out any] struct {
	ID     uint64    `json:"id"`
	Output Out       `json:"output"`
	Error  *op.Error `json:"error,omitempty"`
}
