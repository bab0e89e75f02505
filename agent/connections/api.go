// Package connections keeps a project's MCP servers, whose tools and resources only the Scientist gets.
package connections

import (
	"time"

	"omicos/internal/op"
	"omicos/store"
)

// Connection is one server as the project keeps it. Enabled gives no access without the user's grant.
type Connection struct {
	store.Header
	Title   string `json:"title"`
	Config  Config `json:"config"`
	Enabled bool   `json:"enabled"`
	// Note is the owner's reason for the last change.
	Note      string    `json:"note"`
	Removed   bool      `json:"removed,omitzero"`
	UpdatedAt time.Time `json:"updatedAt"`
	By        op.Actor  `json:"by"`
}

// State is what a connection is doing.
type State string

// The states.
const (
	Disabled State = "disabled"
	// Idle is enabled, and starts with the next question.
	Idle     State = "idle"
	Starting State = "starting"
	// Registered has listed its tools, which is no proof of health.
	Registered State = "registered"
	Failed     State = "failed"
	Stopping   State = "stopping"
)

// Status is a connection with its state.
type Status struct {
	Connection
	State   State  `json:"status"`
	Problem string `json:"problem,omitempty"`
	// Tools are named as the Scientist sees them.
	Tools []string `json:"tools"`
}

// Overview is all connections, by server name.
type Overview struct {
	Version     uint64   `json:"version"`
	Connections []Status `json:"connections"`
}

// WatchInput waits for a version other than Seen. Zero answers at once.
type WatchInput struct {
	Seen uint64 `json:"seen"`
}

// Target names a connection at the revision that the owner saw, and this change to it.
type Target struct {
	ID          string `json:"id,omitempty"`
	Revision    int    `json:"revision,omitzero"`
	OperationID string `json:"operationId"`
}

// SaveInput edits a connection, or without an ID makes one. Either way it is then disabled.
type SaveInput struct {
	Target
	Title  string `json:"title"`
	Config Config `json:"config"`
}

// Action is a change of a connection's access.
type Action string

// The actions. All but Remove need a note.
const (
	Enable    Action = "enable"
	Disable   Action = "disable"
	Reconnect Action = "reconnect"
	Remove    Action = "remove"
)

// ControlInput is an Action on a connection.
type ControlInput struct {
	Target
	Action Action `json:"action"`
	Note   string `json:"note"`
}

// The operations. OpControl does not wait for a server to start.
var (
	OpWatch   = op.Def[WatchInput, Overview]{Name: "connection.watch", Class: op.Read}
	OpSave    = op.Def[SaveInput, Connection]{Name: "connection.save", Class: op.HumanOnly}
	OpControl = op.Def[ControlInput, Connection]{Name: "connection.control", Class: op.HumanOnly}

	ToolState = op.Def[op.None, Overview]{
		Name: "omicos_mcp_state", Class: op.Read, Tool: true, Toolset: "connections",
		Summary: "List the project's MCP connections, with their status and tool names. Starts none. Only the owner can change them, and only the Scientist can use them.",
	}
)
