// Package overview says where a project's research stands: what is next, what waits for review, and what has gone stale.
package overview

import (
	"slices"

	"omicos/feature"
	"omicos/internal/op"
	"omicos/research/dossier"
	"omicos/research/evidence"
	"omicos/research/lab"
	"omicos/research/loop"
	"omicos/research/memory"
	"omicos/research/method"
	"omicos/research/plan"
	"omicos/research/review"
	"omicos/store"
)

const mostShown = 20

// Overview is what can be told without opening a file.
type Overview struct {
	// Next is of the newest approved plans that have a step left.
	Next []NextStep `json:"next"`
	// Waiting is the latest of the WaitingCount records that wait for review.
	Waiting      []review.Summary `json:"waiting"`
	WaitingCount int              `json:"waitingCount"`
}

// NextStep is a plan's first step that is not done.
type NextStep struct {
	Plan review.Summary `json:"plan"`
	// Number counts from 1.
	Number int       `json:"number"`
	Step   plan.Step `json:"step"`
	// State is plan.Pending or plan.Blocked.
	State string `json:"state"`
}

// Flag is one citation that no longer holds.
type Flag struct {
	// In is the dossier, plan or experiment that cites it, and Step the plan's step.
	In   review.Summary `json:"in"`
	Step string         `json:"step,omitempty"`
	evidence.Status
}

// The operations.
var (
	OpOverview = op.Def[op.None, Overview]{Name: "research.overview", Class: op.Read}
	// OpStale checks all that is cited by findings, approved plans, and dossiers that are not withdrawn.
	// It may hash files, so it can take a while.
	OpStale = op.Def[op.None, []Flag]{Name: "research.stale", Class: op.Read}
)

// Service is the package's part of a host.
type Service struct{ host feature.Host }

// New returns the service.
func New(host feature.Host) Service { return Service{host} }

// Register adds the operations.
func (s Service) Register(r op.Registry) {
	OpOverview.Handle(r, s.overview)
	OpStale.Handle(r, s.stale)
}

func approvedPlans(tx store.Tx, limit int, keep func(*plan.Plan) bool) ([]*plan.Plan, error) {
	page, err := plan.Kind.Page(tx, store.Query[*plan.Plan]{
		Limit: limit, Has: []string{store.Member("state", plan.Approved)},
		Keep: func(p *plan.Plan) bool { return p.State == plan.Approved && keep(p) },
	})
	return page.Items, err
}

func (s Service) overview(op.Call, op.None) (o Overview, err error) {
	err = s.host.Ledger.View(func(tx store.Tx) error {
		for _, waiting := range []func(store.Tx, int) ([]review.Summary, int, error){plan.Kind.Waiting, method.Kind.Waiting, memory.Kind.Waiting, dossier.Kind.Waiting} {
			latest, count, err := waiting(tx, mostShown)
			if err != nil {
				return err
			}
			o.Waiting, o.WaitingCount = append(o.Waiting, latest...), o.WaitingCount+count
		}
		plans, err := approvedPlans(tx, mostShown, func(p *plan.Plan) bool { return p.Next() >= 0 })
		for _, p := range plans {
			step := p.Definition.Steps[p.Next()]
			o.Next = append(o.Next, NextStep{plan.Kind.Summarize(p), p.Next() + 1, step, p.Assessment(step.ID).State})
		}
		return err
	})
	slices.SortStableFunc(o.Waiting, func(a, b review.Summary) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	o.Waiting = o.Waiting[:min(len(o.Waiting), mostShown)]
	return o, err
}

func (s Service) stale(call op.Call, _ op.None) (flags []Flag, err error) {
	var pins []evidence.Pin
	cite := func(in review.Summary, step string, cited []evidence.Pin) {
		for _, pin := range cited {
			pin.Data = nil
			pins, flags = append(pins, pin), append(flags, Flag{In: in, Step: step})
		}
	}
	if err := s.host.Ledger.View(func(tx store.Tx) error {
		// Neither keeps a record, so that only the pins are held.
		if _, err := dossier.Kind.Page(tx, store.Query[*dossier.Entry]{Keep: func(e *dossier.Entry) bool {
			if e.State != review.Withdrawn {
				cite(dossier.Kind.Summarize(e), "", e.Sources)
			}
			return false
		}}); err != nil {
			return err
		}
		_, err := approvedPlans(tx, 0, func(p *plan.Plan) bool {
			for _, step := range p.Definition.Steps {
				cite(plan.Kind.Summarize(p), step.ID, p.Assessments[step.ID].Evidence)
			}
			return false
		})
		return err
	}); err != nil {
		return nil, err
	}
	// A manifest that cannot be read is reported where it is shown, and must not hide the rest.
	if manifest, err := loop.Read(lab.Root(s.host.Project.Root)); err == nil && manifest != nil {
		for _, experiment := range manifest.Experiments {
			for _, finding := range experiment.Findings {
				cite(review.Summary{Kind: "experiment", ID: experiment.ID, Title: experiment.Title, State: experiment.Status}, "", finding.Pins())
			}
		}
	}
	statuses, err := evidence.NewChecker(call, s.host.Registry).Check(pins)
	for i, status := range statuses {
		flags[i].Status = status
	}
	return slices.DeleteFunc(flags, func(flag Flag) bool { return flag.State == evidence.Intact }), err
}
