// Package dossier keeps findings with the evidence that they rest on. A review attests to a decision, not to the science.
package dossier

import (
	"cmp"
	"strings"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
)

// Reviewed is the state between record.Draft and review.Withdrawn.
const Reviewed = "reviewed"

// Content is what the author writes.
type Content struct {
	Title       string   `json:"title" toml:"title"`
	Finding     string   `json:"finding" toml:"finding"`
	Limitations string   `json:"limitations" toml:"limitations"`
	Tags        []string `json:"tags" toml:"tags"`
}

// Entry is one revision of a dossier.
type Entry struct {
	review.Standing
	Content
	Sources []evidence.Pin `json:"sources"`
}

// Draft is a new dossier, or an edit, which captures every source anew and needs another review.
type Draft struct {
	record.Edit
	Content
	Sources []evidence.Source `json:"sources"`
}

// Draft returns the edit that changes nothing yet.
func (e *Entry) Draft(operationID string) Draft {
	return Draft{e.Edit(operationID), e.Content, evidence.Sources(e.Sources)}
}

// Pins is the evidence.
func (e *Entry) Pins() []evidence.Pin { return e.Sources }

// Heading implements review.Entry.
func (e *Entry) Heading() (title, detail string) {
	return e.Title, strings.Join(append([]string{human.Count(len(e.Sources), "source")}, e.Tags...), ", ")
}

// Parts implements review.Entry.
func (e *Entry) Parts() []op.Part {
	return review.Labelled("finding", e.Finding, "limitations", e.Limitations, "tags", strings.Join(e.Tags, ", "), "evidence", review.Lines(e.Sources))
}

func (e *Entry) text() []string {
	return append([]string{e.Title, e.Finding, e.Limitations}, e.Tags...)
}

func (e *Entry) check() error {
	const mostBytes = 2_000_000
	if len(e.Sources) == 0 {
		return op.Errorf(op.Invalid, "a dossier cites from 1 to %d sources, such as an execution, a figure or a pipeline run", evidence.MaxPins)
	} else if len(jsonx.Raw(e)) > mostBytes {
		return op.Errorf(op.Invalid, "a dossier can have at most 2 MB, with what is captured of its sources")
	}
	return cmp.Or(
		record.CheckText("the title", e.Title, 1, 200), record.CheckText("the finding", e.Finding, 1, 100_000),
		record.CheckText("the limitations", e.Limitations, 0, 100_000), review.CheckTexts("tags", e.Tags, 0, 50, 100),
	)
}
