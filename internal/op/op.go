// Package op declares what a host can do. An operation is declared once; the
// socket protocol, agent tools, `omicos call` and the reference derive from it.
package op

import (
	"context"
	"errors"
	"fmt"
)

// Class says who may call an operation.
type Class string

// The classes, from harmless to reserved.
const (
	Read     Class = "read"
	Stop     Class = "stop" // only halts work
	Approval Class = "approval"
	// OwnerOnly is for the owner and the owner's scripts: never an agent, nor code in a kernel.
	OwnerOnly Class = "owner only"
	// HumanOnly is OwnerOnly, and needs a terminal as well.
	HumanOnly Class = "human only"
)

// Def declares an operation with input In and output Out.
type Def[In, Out any] struct {
	Name    string
	Class   Class
	Summary string
	// Tool offers the operation to agents and to `omicos call`.
	Tool bool
	// Toolset groups tools that an MCP client asks for together. Empty means the default set.
	Toolset string
	// Open lets agents call an operation that is no tool, since it serves their connection and not their model.
	Open bool
}

// Classed is an input whose call may be of a milder class than its operation, such as a control that only cancels.
type Classed interface{ Class() Class }

// None is an empty input or output.
type None struct{}

// Client reaches a host.
type Client interface {
	Call(ctx context.Context, name string, in, out any) error
}

// Call performs the operation on a host.
func (d Def[In, Out]) Call(ctx context.Context, client Client, in In) (Out, error) {
	var out Out
	err := client.Call(ctx, d.Name, in, &out)
	return out, err
}

// Code tells kinds of failure apart, also across the socket.
type Code string

// The kinds of failure that a caller may act on.
const (
	Invalid  Code = "invalid"
	NotFound Code = "not_found"
	// Conflict is a stale revision, or an operation ID used for another request.
	Conflict Code = "conflict"
	Denied   Code = "denied"
	// Busy means that the kernel is running code and cannot answer now.
	Busy     Code = "busy"
	Damaged  Code = "damaged"
	Protocol Code = "protocol"
	// Gone means that the connection to the host was lost; the outcome is unknown.
	Gone   Code = "gone"
	Failed Code = "failed"
)

// Error is a failure with a Code.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// CodeOf returns err's Code: Failed if it has none, and empty for nil.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	if err != nil {
		return Failed
	}
	return ""
}

func (c Class) reserved() bool { return c == OwnerOnly || c == HumanOnly }
