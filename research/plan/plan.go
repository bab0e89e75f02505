// Package plan keeps research plans: steps that the owner approves, and then assesses one by one against evidence.
// Approving a plan runs nothing, and replaces no approval of a tool.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
)

// A plan is a record.Draft, one of these, or review.Withdrawn.
const (
	Approved = "approved"
	Rejected = "rejected"
)

// The states of a step.
const (
	Pending   = "pending"
	Completed = "completed"
	Skipped   = "skipped"
	Blocked   = "blocked"
)

// Definition is what a plan says.
type Definition struct {
	Title     string `json:"title" toml:"title"`
	Objective string `json:"objective" toml:"objective"`
	Steps     []Step `json:"steps" toml:"steps"`
}

// Step is one piece of work, and what would show that it is done.
type Step struct {
	ID         string   `json:"id" toml:"id"`
	Title      string   `json:"title" toml:"title"`
	Inputs     []string `json:"inputs" toml:"inputs"`
	Outputs    []string `json:"outputs" toml:"outputs"`
	Methods    []string `json:"methods" toml:"methods"`
	Risk       string   `json:"risk" toml:"risk"`
	Acceptance string   `json:"acceptance" toml:"acceptance"`
}

// Assessment is the owner's word on one step.
type Assessment struct {
	State    string         `json:"state"`
	Note     string         `json:"note,omitempty"`
	Evidence []evidence.Pin `json:"evidence,omitempty"`
	By       op.Actor       `json:"by,omitzero"`
	At       time.Time      `json:"at,omitzero"`
}

// Done reports whether later steps may go on.
func (a Assessment) Done() bool { return a.State == Completed || a.State == Skipped }

// Plan is one revision.
type Plan struct {
	review.Standing
	Definition Definition `json:"definition"`
	// DefinitionSHA256 is pinned by the approval.
	DefinitionSHA256 string `json:"definitionSha256,omitempty"`
	// Assessments is by step ID.
	Assessments map[string]Assessment `json:"assessments,omitempty"`
}

// Assessment returns a step's, which is Pending at first.
func (p *Plan) Assessment(stepID string) Assessment {
	a := p.Assessments[stepID]
	a.State = cmp.Or(a.State, Pending)
	return a
}

// Next is the index of the first step that is not done, or -1.
func (p *Plan) Next() int {
	return slices.IndexFunc(p.Definition.Steps, func(step Step) bool { return !p.Assessment(step.ID).Done() })
}

// Pins is the evidence of all steps, in their order.
func (p *Plan) Pins() (pins []evidence.Pin) {
	for _, step := range p.Definition.Steps {
		pins = append(pins, p.Assessments[step.ID].Evidence...)
	}
	return pins
}

// Heading implements review.Entry.
func (p *Plan) Heading() (title, detail string) {
	done, steps := p.Next(), len(p.Definition.Steps)
	if done < 0 {
		done = steps
	}
	return p.Definition.Title, fmt.Sprintf("%d/%d steps", done, steps)
}

// Parts implements review.Entry.
func (p *Plan) Parts() []op.Part {
	parts := review.Labelled("objective", p.Definition.Objective)
	for i, step := range p.Definition.Steps {
		a, lines := p.Assessment(step.ID), []string{step.Title}
		for _, part := range review.Labelled(
			"inputs", strings.Join(step.Inputs, ", "), "outputs", strings.Join(step.Outputs, ", "), "methods", strings.Join(step.Methods, ", "),
			"risk", step.Risk, "done when", step.Acceptance, "note", a.Note,
		) {
			lines = append(lines, "  "+part.Label+": "+part.Text)
		}
		for _, pin := range a.Evidence {
			lines = append(lines, "  evidence: "+pin.String())
		}
		label := fmt.Sprintf("step %d, %s", i+1, step.ID)
		if a.State != Pending {
			label += " (" + a.State + ")"
		}
		parts = append(parts, op.Part{Label: label, Text: strings.Join(lines, "\n")})
	}
	return parts
}

func (p *Plan) text() []string {
	text := []string{p.Definition.Title, p.Definition.Objective}
	for _, step := range p.Definition.Steps {
		text = append(text, step.Title, step.Risk, step.Acceptance, p.Assessments[step.ID].Note)
	}
	return text
}

// Check refuses a definition that is incomplete or too large.
func (d Definition) Check() error {
	const mostBytes, mostSteps = 250_000, 100
	if err := cmp.Or(record.CheckText("the title", d.Title, 1, 200), record.CheckText("the objective", d.Objective, 1, 20_000)); err != nil {
		return err
	} else if len(d.Steps) == 0 || len(d.Steps) > mostSteps {
		return op.Errorf(op.Invalid, "a plan has from 1 to %d steps, not %d", mostSteps, len(d.Steps))
	}
	for i, step := range d.Steps {
		if err := cmp.Or(
			record.CheckText("id", step.ID, 1, 150), record.CheckText("title", step.Title, 1, 200),
			review.CheckTexts("inputs", step.Inputs, 0, 30, 2000), review.CheckTexts("outputs", step.Outputs, 0, 30, 2000),
			review.CheckTexts("methods", step.Methods, 0, 30, 2000),
			record.CheckText("risk", step.Risk, 1, 4000), record.CheckText("acceptance", step.Acceptance, 1, 4000),
		); err != nil {
			return op.Errorf(op.Invalid, "step %d: %v", i+1, err)
		} else if d.index(step.ID) != i {
			return op.Errorf(op.Invalid, "step %d: an earlier step has the id %q too", i+1, step.ID)
		}
	}
	if len(jsonx.Raw(d)) > mostBytes {
		return op.Errorf(op.Invalid, "a plan can have at most 250 KB")
	}
	return nil
}

func (d Definition) index(stepID string) int {
	return slices.IndexFunc(d.Steps, func(step Step) bool { return step.ID == stepID })
}
