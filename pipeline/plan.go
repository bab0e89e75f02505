package pipeline

import (
	"cmp"

	"omicos/internal/op"
	"omicos/kernel"
)

// The verdicts of a plan.
const (
	VerdictRun   = "run"
	VerdictReuse = "reuse"
	VerdictMaybe = "maybe"
)

func (s *Service) plan(call op.Call, in PlanInput) (Plan, error) {
	d, err := s.normalize(call.Caller, in.Definition)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{DefinitionID: d.ID, Active: s.activeRunOf(d.ID)}
	if plan.Active != "" {
		return plan, nil
	}
	l, _, err := s.layOut(call.Caller, d, in.Options)
	if err != nil {
		return plan, err
	}
	launcher := kernel.Launcher{Settings: call.Kernels, Env: call.Env}
	specs, err := l.specs(call, s.host.Project.Root, launcher)
	if err != nil {
		return plan, err
	}
	plan.Withheld = l.withheld(launcher.PublicEnv(), specs)
	j, err := s.newJudge(l, specs)
	if err != nil {
		return plan, err
	}
	defer s.saveHashes()
	// With nothing to compare them with, the inputs are left for the run to hash.
	if err = s.checkPresent(l); err == nil && in.Reuse && len(j.memos) > 0 {
		j.pins, err = s.pinInputs(call, l)
	}
	if err != nil {
		return plan, err
	}
	j.coming, plan.UpToDate = map[string]string{}, true
	after, before := "", PlannedStep{}
	for _, p := range l.parts {
		t, planned := j.try(p, after), PlannedStep{Verdict: VerdictReuse, Slurm: p.onSlurm}
		var writing []unit
		for _, u := range p.units {
			why, unsure := "nothing is to be reused", ""
			if in.Reuse {
				why, unsure = t.stale(call, u)
			}
			if p.continues && before.Verdict == VerdictMaybe {
				unsure = cmp.Or(unsure, "if "+before.ID+" runs")
			}
			if after = ""; why == "" {
				after = j.memos[u.slot].Attempt
			} else if planned.Stale++; planned.Verdict != VerdictRun {
				planned.Verdict, planned.Why = VerdictRun, why
			}
			if why == "" && j.memos[u.slot].unobserved() {
				plan.Unobserved = true
			}
			if unsure != "" && planned.Verdict == VerdictReuse {
				planned.Verdict, planned.Why = VerdictMaybe, unsure
			}
			if why+unsure != "" {
				writing = append(writing, u)
			}
		}
		for _, u := range writing {
			j.willWrite(u)
		}
		if planned.Samples = len(p.units); l.Steps[p.first].Each == "" {
			planned.Samples, planned.Stale = 0, 0
		}
		for _, step := range l.Steps[p.first:p.end] {
			planned.ID, planned.Gate = step.ID, step.Gate
			plan.Steps = append(plan.Steps, planned)
		}
		before, plan.UpToDate = planned, plan.UpToDate && planned.Verdict == VerdictReuse
	}
	return plan, call.Err()
}
