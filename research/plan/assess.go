package plan

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
	"omicos/store"
)

// Action is what the owner does to a step of an approved plan.
type Action string

// The actions.
const (
	Complete Action = "complete"
	Skip     Action = "skip"
	Block    Action = "block"
	// Reopen clears a step, with its evidence, and every later one.
	Reopen Action = "reopen"
	// Cite adds evidence to a step that is not done, and is the only action that needs no note.
	Cite Action = "cite"
)

// AssessInput is one action on one step.
type AssessInput struct {
	record.Edit
	// Step is its ID, or else its number.
	Step   string `json:"step"`
	Action Action `json:"action"`
	Note   string `json:"note,omitempty"`
	// Evidence is added to what the step cites already.
	Evidence []evidence.Source `json:"evidence,omitempty"`
}

func (s *Service) assess(call op.Call, in AssessInput) (*Plan, error) {
	pins, uncaptured := evidence.Capture(call, s.Host.Registry, in.Evidence)
	return s.Amend(call, in.Edit, in, func(_ store.Tx, p *Plan) error {
		if uncaptured != nil {
			return uncaptured
		}
		return p.assess(in, pins, call.Actor())
	})
}

func (p *Plan) assess(in AssessInput, pins []evidence.Pin, by op.Actor) error {
	steps, at := p.Definition.Steps, p.Definition.index(in.Step)
	if number, err := strconv.Atoi(in.Step); at < 0 && err == nil {
		at = number - 1
	}
	if p.State != Approved {
		return op.Errorf(op.Conflict, "only the steps of an approved plan can be assessed, and this one is %s", cmp.Or(p.State, "not named"))
	} else if at < 0 || at >= len(steps) {
		return op.Errorf(op.NotFound, "the plan has no step %q", in.Step)
	}
	step, shortestNote := steps[at], 1
	a := p.Assessment(step.ID)
	if in.Action == Cite {
		shortestNote = 0
	}
	if err := record.CheckText("the note", in.Note, shortestNote, review.MaxNote); err != nil {
		return err
	}
	for _, pin := range pins {
		a.Evidence = append(slices.DeleteFunc(a.Evidence, pin.SameSource), pin)
	}
	switch next := p.Next(); {
	case in.Action == Reopen && a.State == Pending && len(a.Evidence) == 0:
		return op.Errorf(op.Conflict, "the step %s is open already", step.ID)
	case in.Action == Reopen:
		for _, later := range steps[at:] {
			delete(p.Assessments, later.ID)
		}
		a = Assessment{State: Pending}
	case a.Done():
		return op.Errorf(op.Conflict, "the step %s is %s; reopen it first", step.ID, a.State)
	case len(a.Evidence) > evidence.MaxPins:
		return op.Errorf(op.Invalid, "a step can cite at most %d pieces of evidence", evidence.MaxPins)
	case in.Action == Cite && len(pins) == 0:
		return op.Errorf(op.Invalid, "name the evidence to cite")
	case in.Action == Cite:
	case in.Action == Block:
		a.State = Blocked
	case in.Action != Complete && in.Action != Skip:
		return op.Errorf(op.Invalid, "the action is complete, skip, block, reopen or cite, not %q", in.Action)
	case next != at:
		return op.Errorf(op.Conflict, "first complete or skip the earlier step %s", steps[next].ID)
	case in.Action == Skip:
		a.State = Skipped
	default:
		if err := proves(a.Evidence); err != nil {
			return err
		}
		a.State = Completed
	}
	if a.Note, a.By, a.At = cmp.Or(in.Note, a.Note), by, time.Now().UTC(); p.Assessments == nil {
		p.Assessments = map[string]Assessment{}
	}
	p.Assessments[step.ID] = a
	return nil
}

// proves refuses evidence that cannot complete a step.
func proves(pins []evidence.Pin) error {
	refusal := op.Errorf(op.Invalid, "to complete a step, cite at least one execution, pipeline run or import that succeeded")
	for _, pin := range pins {
		if pin.Outcome == evidence.Succeeded {
			refusal = nil
		} else if pin.Outcome != "" {
			return op.Errorf(op.Invalid, "%s is %s, and only work that succeeded completes a step; reopening a step clears what it cites", pin.Source.Short(), pin.Outcome)
		}
	}
	return refusal
}
