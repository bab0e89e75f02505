package op

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"omicos/internal/config"
	"omicos/internal/proc"
)

// Role is on whose behalf a connection acts.
type Role string

// The roles. Any other counts as Agent.
const (
	Owner Role = "owner"
	Agent Role = "agent"
)

// Origin is what kind of process speaks for the owner.
type Origin string

// The origins, from most trusted to least.
const (
	FromTerminal Origin = ""
	// FromScript has no terminal on its standard input.
	FromScript Origin = "script"
	// FromKernel descends from a kernel, or from anything else that a host started.
	FromKernel Origin = "kernel"
)

// Caller is who is on a connection. It says so once, when it connects.
type Caller struct {
	Role Role `json:"role"`
	// Session names an agent's conversation. The owner's is "shared".
	Session string `json:"session"`
	// Name is what an agent calls itself, such as its MCP client's name. It proves nothing.
	Name string `json:"name,omitempty"`
	// Origin is the worse of what the caller admits and what the host finds behind the socket.
	Origin Origin `json:"origin,omitempty"`
	// Via names the node of a caller whose connection is relayed. The host cannot see its terminal.
	Via string `json:"via,omitempty"`
	// Kernels and Env shape the kernels that this caller starts. Env is never stored or logged.
	Kernels config.Kernels `json:"kernels"`
	Env     []string       `json:"env"`
	// Settings are the caller's own tables for the features.
	Settings config.Personal `json:"settings,omitzero"`
	// Consent is set by the gate, on a copy that serves one call.
	Consent *Consent `json:"-"`
}

// Actor is who did something, as records keep it.
type Actor struct {
	// Kind is owner (at a terminal), script, kernel (code in one) or agent.
	Kind string `json:"kind"`
	// Name is the user's login, or what the agent calls itself.
	Name    string `json:"name,omitempty"`
	Session string `json:"session,omitempty"`
	// Consent is what let an agent act.
	Consent *Consent `json:"approval,omitempty"`
}

// Consent is the owner's approval of an agent's call.
type Consent struct {
	// Request is the call's entry in the log of decisions.
	Request string `json:"request"`
	// Grant is set if a standing grant covered the call.
	Grant string `json:"grant,omitempty"`
	// By is the login of who approved or granted, and At is when.
	By string    `json:"by"`
	At time.Time `json:"at"`
	// Note is what the owner wrote with the approval.
	Note string `json:"-"`
}

// Actor describes the caller for a record.
func (c *Caller) Actor() Actor {
	if c.Role != Owner {
		return Actor{Kind: string(Agent), Name: c.Name, Session: c.Session, Consent: c.Consent}
	}
	actor := Actor{Kind: string(Owner), Name: cmp.Or(proc.Getenv(c.Env, "USER"), proc.Getenv(c.Env, "LOGNAME"))}
	if c.Origin != FromTerminal {
		actor.Kind = string(c.Origin)
	}
	return actor
}

// String gives, for one, "agent claude-code, approved by ada".
func (a Actor) String() string {
	text := strings.TrimSpace(a.Kind + " " + a.Name)
	if a.Consent == nil {
		return text
	}
	how := ", approved"
	if a.Consent.Grant != "" {
		how = ", granted"
	}
	if a.Consent.By != "" {
		how += " by " + a.Consent.By
	}
	return text + how
}

// Forbidden refuses a tool that the user's settings keep from agents.
func (c *Caller) Forbidden(tool string) error {
	if c.Settings.Research.Withholds(tool) {
		return Errorf(Denied, "%s is off; the owner can set allow_writes under [research.atlas]", tool)
	}
	if slices.ContainsFunc(c.Settings.Agents.Deny, func(pattern string) bool {
		matches, err := path.Match(pattern, tool)
		return matches || err != nil // a pattern that cannot be read must not let a tool through
	}) {
		return Errorf(Denied, "the owner's settings deny %s to agents (deny, under [agents])", tool)
	}
	return nil
}

func (c *Caller) reaches(operation Operation) error {
	switch {
	case operation.Open:
		return nil
	case c.Role != Owner && !operation.Tool:
		return Errorf(Denied, "%s is only for the project's owner", operation.Name)
	case c.Role != Owner:
		return c.Forbidden(operation.Name)
	}
	return c.Reserved(operation.Class)
}

// Reserved refuses a caller that may not do what is OwnerOnly or HumanOnly. Invoke has checked the
// operation's own class; this is for a handler in which only some actions are reserved.
func (c *Caller) Reserved(class Class) error {
	switch {
	case !class.reserved():
		return nil
	case c.Role != Owner:
		return Errorf(Denied, "only the project's owner can do this")
	case c.Origin == FromKernel:
		return Errorf(Denied, "only the project's owner can do this, not code that runs in a kernel; use your own terminal")
	case class == HumanOnly && c.Origin != FromTerminal:
		return Errorf(Denied, "only a person can do this, so it needs a terminal on standard input; with ssh, add -t")
	}
	return nil
}
