// Package review is what plans, methods, memory and dossiers share: anybody drafts, and only the owner decides.
package review

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/record"
	"omicos/store"
)

// Toolset has the tools of the research record.
const Toolset = "research"

// Withdrawn is a state of every kind.
const Withdrawn = "withdrawn"

// MaxNote is the most characters in the owner's note.
const MaxNote = 4000

// Standing is embedded in each record.
type Standing struct {
	record.Meta
	State string `json:"state"`
	// Review is the decision that led to State. A draft has none.
	Review *record.Review `json:"review,omitempty"`
}

// Head returns the part that all kinds have.
func (s *Standing) Head() *Standing { return s }

// Edit names a change to this revision.
func (s *Standing) Edit(operationID string) record.Edit {
	return record.Edit{OperationID: operationID, ID: s.ID, Revision: s.Revision}
}

// Entry is a record of any kind.
type Entry interface {
	record.Record
	Head() *Standing
	// Heading is the title, and a few words that tell it from others in a list.
	Heading() (title, detail string)
	// Parts is the content, for people.
	Parts() []op.Part
}

// Summary is a record in a list.
type Summary struct {
	Kind      string    `json:"kind"`
	ID        string    `json:"id"`
	Revision  int       `json:"revision"`
	Title     string    `json:"title"`
	Detail    string    `json:"detail,omitempty"`
	State     string    `json:"state"`
	Author    op.Actor  `json:"author"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// Query reads one record, a page of its revisions, or a page of records.
type Query struct {
	record.Query
	State string `json:"state,omitempty" jsonschema:"only records in this state"`
}

// Kind describes one kind of record, for the host and for clients.
type Kind[R Entry] struct {
	record.Shelf[R]
	// OpRead gives whole records. One record is a page of one.
	OpRead op.Def[Query, store.Page[R]]
	// OpDecide takes Accepted, Refused or Withdrawn as its state.
	OpDecide op.Def[record.Decision, R]
	// A record is saved in the state Proposed, and the owner's yes or no leads to Accepted or Refused.
	Proposed, Accepted, Refused string
}

// NewKind declares a kind's shelf and operations.
func NewKind[R Entry](shelf record.Shelf[R], proposed, accepted, refused string) Kind[R] {
	return Kind[R]{
		shelf,
		op.Def[Query, store.Page[R]]{Name: shelf.Kind + ".read", Class: op.Read},
		op.Def[record.Decision, R]{Name: shelf.Kind + ".decide", Class: op.HumanOnly},
		proposed, accepted, refused,
	}
}

// Summarize returns a record's line in a list.
func (k Kind[R]) Summarize(r R) Summary {
	title, detail := r.Heading()
	head := r.Head()
	return Summary{k.Kind, head.ID, head.Revision, title, detail, head.State, head.Author, head.UpdatedAt}
}

// ForAgent gives a tool's answer: one whole record, or else only summaries, since a model reads all of a list.
func (k Kind[R]) ForAgent(query record.Query, page store.Page[R]) any {
	if query.Single() && len(page.Items) == 1 {
		return page.Items[0]
	}
	brief := store.Page[Summary]{Next: page.Next}
	for _, r := range page.Items {
		brief.Items = append(brief.Items, k.Summarize(r))
	}
	return brief
}

// Decode reads a tool's argument that holds JSON.
func Decode[T any](argument, text string) (value T, _ error) {
	if err := jsonx.Unmarshal([]byte(text), &value, json.RejectUnknownMembers(true)); err != nil {
		return value, op.Errorf(op.Invalid, "%s is not valid: %v", argument, err)
	}
	return value, nil
}

// Labelled makes parts of pairs of a label and a text, leaving out those without text.
func Labelled(pairs ...string) (parts []op.Part) {
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			parts = append(parts, op.Part{Label: pairs[i], Text: pairs[i+1]})
		}
	}
	return parts
}

// Lines puts each item on a line of its own.
func Lines[T interface{ String() string }](items []T) string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = item.String()
	}
	return strings.Join(lines, "\n")
}

// CheckTexts refuses a list of fewer than least or more than most texts, or with one that is blank or too long.
func CheckTexts(name string, texts []string, least, most, longest int) (err error) {
	if len(texts) < least || len(texts) > most {
		return op.Errorf(op.Invalid, "%s must have from %d to %d items, not %d", name, least, most, len(texts))
	}
	for _, text := range texts {
		err = cmp.Or(err, record.CheckText("each of "+name, text, 1, longest))
	}
	return err
}
