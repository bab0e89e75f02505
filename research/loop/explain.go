package loop

import (
	"cmp"
	"fmt"
	"strings"

	"omicos/internal/op"
	"omicos/research/lab"
	"omicos/research/review"
)

// offer serves a step. Its preview rehearses it, so the owner sees its effects and is not asked about a call that would fail.
// describe gets the manifest as the step leaves it.
func offer[In lab.Input](r op.Registry, home string, def op.Def[In, Done], edit step[In], describe func(*Manifest, In) op.Preview) {
	lab.Handle(r, home, def, editing(edit))
	lab.Explain(r, home, def, func(call op.Call, root lab.Root, in *In) (op.Preview, error) {
		m, err := need(root)
		if err != nil {
			return op.Preview{}, err
		}
		before, written := m.standing(), &rehearsal{lab.ManifestFile}
		if _, err := edit(call, written, m, *in); err != nil {
			return op.Preview{}, err
		}
		preview := describe(m, *in)
		preview.Parts = append(preview.Parts, review.Labelled("if you approve", before.changesTo(m.standing()), "writes", strings.Join(*written, "\n"))...)
		return preview, nil
	})
}

// rehearsal only notes which files would be written.
type rehearsal []string

func (r *rehearsal) MakeFolder(string) error     { return nil }
func (r *rehearsal) Create(name, _ string) error { return r.Append(name, "") }
func (r *rehearsal) Append(name, _ string) error {
	*r = append(*r, name)
	return nil
}

// standing is the name and the state of all that a step can move.
type standing [][2]string

func (m *Manifest) standing() standing {
	all := standing{{"The question", `"` + m.Question.Text + `"`}, {"The round", fmt.Sprint(m.Loop.Iteration + 1)}, {"The phase", m.Loop.Phase}}
	for _, h := range m.Hypotheses {
		all = append(all, [2]string{h.ID, h.Status})
	}
	for _, e := range m.Experiments {
		all = append(all, [2]string{e.ID, e.Status})
	}
	return all
}

func (s standing) changesTo(later standing) string {
	before := map[string]string{}
	for _, pair := range s {
		before[pair[0]] = pair[1]
	}
	var lines []string
	for _, pair := range later {
		name, state := pair[0], pair[1]
		if old, had := before[name]; !had {
			lines = append(lines, name+" is added, as "+state)
		} else if old != state {
			lines = append(lines, name+" goes from "+old+" to "+state)
		}
	}
	return strings.Join(lines, "\n")
}

func explainInit(_ op.Call, root lab.Root, in *InitInput) (op.Preview, error) {
	made := strings.ReplaceAll(folders, " ", "/, ") + "/"
	if m, err := Read(root); m != nil || err != nil {
		return op.Preview{Title: "Restore the research project's folders", Parts: review.Labelled("makes, where missing", made)}, err
	}
	return op.Preview{Title: "Begin a research project", Parts: review.Labelled(
		"question", in.Question, "title", in.Title, "domain", in.Domain, "makes, where missing", lab.ManifestFile+", README.md, "+made,
	)}, nil
}

func describeHypothesis(_ *Manifest, in HypothesisInput) op.Preview {
	return op.Preview{Title: "Add a hypothesis", Parts: review.Labelled("hypothesis", in.Text)}
}

func describeExperiment(m *Manifest, in ExperimentInput) op.Preview {
	return op.Preview{Title: "Add an experiment", Parts: review.Labelled(
		"title", in.Title, "tests", m.claim(in.Hypothesis), "objective", in.Objective, "plan", strings.TrimSpace(list("-", in.Plan)),
	)}
}

func describeFinding(m *Manifest, in FindingsInput) op.Preview {
	e, _ := find(m.Experiments, "", in.Experiment)
	finding, replaced := e.Findings[len(e.Findings)-1], ""
	if in.Replaces > 0 {
		replaced = e.Findings[in.Replaces-1].Text
	}
	return op.Preview{Title: "Record a finding of " + e.ID, Parts: review.Labelled(
		"finding", finding.Text, "in place of", replaced, "experiment", e.Title, "which tests", m.claim(*cmp.Or(e.Hypothesis, new(""))),
		"conclusion", finding.Conclusion, "evidence", cmp.Or(review.Lines(finding.Evidence), "none is cited"),
	)}
}

func describePhase(m *Manifest, _ PhaseInput) op.Preview {
	return op.Preview{Title: "Move the research to the phase " + m.Loop.Phase}
}

func describeReview(m *Manifest, in ReviewInput) op.Preview {
	return op.Preview{Title: "File a review with the verdict " + m.Reviews[len(m.Reviews)-1].Verdict, Parts: review.Labelled(
		"of", in.Target, "hypothesis", m.claim(in.Hypothesis), "experiment", in.Experiment, "summary", in.Summary, "issues", strings.TrimSpace(list("-", in.Issues)),
	)}
}

// claim words a hypothesis, and is empty for none.
func (m *Manifest) claim(id string) string {
	if h, _ := find(m.Hypotheses, "", id); h != nil {
		return h.ID + ": " + h.Text
	}
	return ""
}
