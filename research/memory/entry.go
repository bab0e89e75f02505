// Package memory keeps what agents are told about a project: facts and summaries under topics, each with its sources.
// Only what the owner has confirmed reaches an agent's context, and always as data.
package memory

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
)

// An entry is in one of these states, or review.Withdrawn.
const (
	Proposed   = "proposed"
	Confirmed  = "confirmed"
	Superseded = "superseded"
)

// The kinds of entry.
const (
	Topic   = "topic"
	Fact    = "fact"
	Summary = "summary"
)

// The scopes. Longterm too is local to one project.
const (
	Project  = "project"
	Session  = "session"
	Longterm = "longterm"
)

// Source is where an entry comes from.
type Source struct {
	// Kind is user, file, external or legacy, which are never opened; or execution or memory, whose Ref is an ID.
	Kind string `json:"kind"`
	Ref  string `json:"ref"`
	Note string `json:"note,omitempty"`
	// Revision and Digest pin another entry. They are filled in if left out.
	Revision int    `json:"revision,omitzero"`
	Digest   string `json:"digest,omitempty"`
	// Verification is set by omicos: declared, local-receipt or pinned-memory.
	Verification string `json:"verification,omitempty"`
}

func sourceKinds() []string {
	return []string{"user", "file", "external", "legacy", "execution", "memory"}
}

// ParseSource reads KIND:REF. Any other text is the user's own word, or an external source if it is a URL.
func ParseSource(text string) Source {
	if kind, ref, _ := strings.Cut(text, ":"); slices.Contains(sourceKinds(), kind) {
		return Source{Kind: kind, Ref: strings.TrimSpace(ref)}
	} else if strings.HasPrefix(ref, "//") {
		return Source{Kind: "external", Ref: text}
	}
	return Source{Kind: "user", Ref: text}
}

// String gives one line for people.
func (s Source) String() string {
	return strings.TrimSuffix(s.Kind+":"+evidence.ShortID(s.Ref)+"  "+s.Note, "  ")
}

// Content is what the author writes.
type Content struct {
	Title string `json:"title"`
	Text  string `json:"text"`
	// Kind is Fact and Scope is Project unless they are given.
	Kind  string `json:"kind"`
	Scope string `json:"scope"`
	// SessionID is the caller's own unless the owner gives another.
	SessionID string   `json:"sessionId,omitempty"`
	ParentID  string   `json:"parentId"`
	Sources   []Source `json:"sources"`
}

// Draft is a new entry or an edit. Either is Proposed.
type Draft struct {
	record.Edit
	Content
}

// Entry is one revision.
type Entry struct {
	review.Standing
	Content
	ApprovedBy *op.Actor `json:"approvedBy,omitempty"`
	ApprovedAt time.Time `json:"approvedAt,omitzero"`
	// SharesSession marks content of a session that is to be seen more widely, until that has been allowed.
	SharesSession bool `json:"sharesSession,omitzero"`
	// SupersededBy is the summary that retired it.
	SupersededBy string `json:"supersededBy,omitempty"`
}

// Heading implements review.Entry.
func (e *Entry) Heading() (title, detail string) { return e.Title, e.Scope + " " + e.Kind }

// Parts implements review.Entry.
func (e *Entry) Parts() []op.Part {
	scope := strings.TrimSpace(e.Scope + " " + e.SessionID)
	if e.SharesSession {
		scope += "; it shares what was noted for one session"
	}
	return review.Labelled(e.Kind, e.Text, "scope", scope, "under the topic", evidence.ShortID(e.ParentID), "sources", review.Lines(e.Sources),
		"superseded by", evidence.ShortID(e.SupersededBy))
}

// Private reports whether the entry is a session's note or has never been confirmed as it stands.
func (e *Entry) Private() bool { return e.Scope == Session || e.ApprovedAt.IsZero() }

// visibleTo hides the notes and proposals of other sessions from an agent.
func visibleTo(call op.Call) func(*Entry) bool {
	return func(e *Entry) bool {
		switch {
		case call.Role == op.Owner:
			return true
		case e.Scope == Session:
			return e.SessionID == call.Session
		case e.ApprovedAt.IsZero() && e.Author.Kind == string(op.Agent):
			return e.Author.Session == call.Session
		}
		return !e.SharesSession
	}
}

func (c Content) check() error {
	const mostSources = 30
	least := 1
	if c.Kind == Topic {
		least = 0
	}
	switch {
	case !slices.Contains([]string{Topic, Fact, Summary}, c.Kind):
		return op.Errorf(op.Invalid, "the kind is topic, fact or summary, not %q", c.Kind)
	case !slices.Contains([]string{Project, Session, Longterm}, c.Scope):
		return op.Errorf(op.Invalid, "the scope is project, session or longterm, not %q", c.Scope)
	case len(c.Sources) < least || len(c.Sources) > mostSources:
		return op.Errorf(op.Invalid, "a %s needs from %d to %d sources, which say where it comes from", c.Kind, least, mostSources)
	}
	err := cmp.Or(record.CheckText("the title", c.Title, 1, 200), record.CheckText("the text", c.Text, least, 20_000), record.CheckText("the session", c.SessionID, 0, 200))
	for _, source := range c.Sources {
		if !slices.Contains(sourceKinds(), source.Kind) {
			return op.Errorf(op.Invalid, "a source's kind is one of %s, not %q", strings.Join(sourceKinds(), ", "), source.Kind)
		}
		err = cmp.Or(err, record.CheckText("a source's ref", source.Ref, 1, 2000), record.CheckText("a source's note", source.Note, 0, 2000))
	}
	return err
}
