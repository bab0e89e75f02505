package loop

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/op"
	"omicos/research/evidence"
	"omicos/research/lab"
)

// files is where a step writes: a lab.Root, or a rehearsal.
type files interface {
	MakeFolder(name string) error
	Create(name, text string) error
	Append(name, text string) error
}

// step is one change to the manifest. It checks all before it writes.
type step[In any] func(op.Call, files, *Manifest, In) (Done, error)

// editing makes a step's handler.
func editing[In any](edit step[In]) func(op.Call, lab.Root, In) (Done, error) {
	return func(call op.Call, root lab.Root, in In) (done Done, err error) {
		err = change(call, root, func(m *Manifest) (err error) {
			done, err = edit(call, root, m, in)
			done.Phase, done.Iteration = m.Loop.Phase, m.Loop.Iteration
			return err
		})
		return done, err
	}
}

const folders = "experiments literature artifacts analyses figures manuscript reviews data envs"

func initialize(call op.Call, root lab.Root, in InitInput) (done Done, err error) {
	err = root.Locked(call, lab.ManifestFile, func() error {
		m, err := Read(root)
		if err != nil {
			return err
		}
		for folder := range strings.FieldsSeq(folders) {
			// A folder may be a link to scratch space, and is then there already.
			if err := root.MakeFolder(folder); err != nil && lab.CodeOf(err) != lab.BadPath {
				return err
			}
		}
		if m != nil {
			done.Next = []string{"This project had begun already, so only missing folders were made."}
		} else if m, err = begin(root, in); err != nil {
			return err
		}
		if done.Path, done.Phase, done.Iteration = lab.ManifestFile, m.Loop.Phase, m.Loop.Iteration; m.Question.Text == "" {
			done.Next = append(done.Next, "There is no question yet; give one with the first hypothesis.")
		}
		return nil
	})
	return done, err
}

func begin(root lab.Root, in InitInput) (*Manifest, error) {
	title := cmp.Or(strings.TrimSpace(in.Title), filepath.Base(string(root)))
	m := &Manifest{
		Project:  Project{ID: cmp.Or(lab.Slug(title, 40), "research"), Title: title, Domain: in.Domain, Created: lab.Now()},
		Question: Question{Text: strings.TrimSpace(in.Question), UpdatedAt: lab.Now()},
	}
	m.complete()
	m.note("init", title)
	if err := root.Create("README.md", "# "+title+"\n"+section("Question", m.Question.Text)+"\n`omicos research` shows where the work stands.\n"); err != nil {
		return nil, err
	}
	return m, m.save(root)
}

func section(heading, text string) string {
	if text == "" {
		return ""
	}
	return "\n## " + heading + "\n\n" + strings.TrimSpace(text) + "\n"
}

func list(marker string, items []string) (text string) {
	for _, item := range items {
		text += marker + " " + item + "\n"
	}
	return text
}

func (m *Manifest) ask(question string) bool {
	if question = strings.TrimSpace(question); question != "" {
		m.Question.Text, m.Question.UpdatedAt = question, lab.Now()
	}
	return question != ""
}

func addHypothesis(_ op.Call, _ files, m *Manifest, in HypothesisInput) (Done, error) {
	if err := cmp.Or(lab.Needed("text", in.Text), oneOf("status", &in.Status, proposed, underTest)); err != nil {
		return Done{}, err
	}
	h := Hypothesis{ID: nextID(m.Hypotheses, "H%d"), Text: in.Text, Status: in.Status, UpdatedAt: lab.Now()}
	m.Hypotheses = append(m.Hypotheses, h)
	m.ask(in.Question)
	m.reach("hypothesis")
	m.note("hypothesis", h.ID+": "+h.Text)
	return Done{ID: h.ID, Next: []string{"Design an experiment that could refute " + h.ID + "."}}, nil
}

func addExperiment(_ op.Call, root files, m *Manifest, in ExperimentInput) (Done, error) {
	h, err := find(m.Hypotheses, "hypothesis", in.Hypothesis)
	if err = cmp.Or(lab.Needed("title", in.Title), oneOf("status", &in.Status, "planned", "running", concluded), err); err != nil {
		return Done{}, err
	}
	e := Experiment{ID: nextID(m.Experiments, "E%02d"), Title: in.Title, Status: in.Status, Created: lab.Now(), UpdatedAt: lab.Now()}
	if e.Status == concluded {
		e.ConcludedAt = e.Created
	}
	heading := "# " + e.ID + ": " + e.Title + "\n"
	if h != nil {
		e.Hypothesis, h.Experiments = &h.ID, append(h.Experiments, e.ID)
		_ = h.become(underTest) // any may be tested
	}
	folder := e.Folder()
	if err := cmp.Or(
		root.MakeFolder(folder+"/code"), root.MakeFolder(folder+"/results"),
		// A file that is there already, which the manifest does not know, is added to.
		root.Append(folder+"/design.md", heading+section("Hypothesis", m.claim(in.Hypothesis))+section("Objective", in.Objective)+section("Plan", list("1.", in.Plan))),
		root.Create(folder+"/log.md", heading),
		root.Create(folder+"/README.md", heading+"\nThe design is in design.md, and the findings are in log.md. Code goes in code/, and what it makes in results/.\n"),
	); err != nil {
		return Done{}, err
	}
	m.Experiments = append(m.Experiments, e)
	m.reach("experiment")
	m.note("experiment", e.ID+": "+e.Title)
	return Done{ID: e.ID, Path: folder, Next: []string{
		"Finish " + folder + "/design.md before you write code.", "Save results that matter as artifacts.", "Record a finding, whatever comes out.",
	}}, nil
}

func (s Service) addFinding(call op.Call, root files, m *Manifest, in FindingsInput) (Done, error) {
	e, unknown := find(m.Experiments, "experiment", in.Experiment)
	err := cmp.Or(lab.Needed("experiment", in.Experiment), lab.Needed("finding", in.Finding), oneOf("conclusion", &in.Conclusion, append([]string{""}, Conclusions()...)...), unknown)
	if err != nil {
		return Done{}, err
	}
	var sources []evidence.Source
	for _, name := range in.Evidence {
		sources = append(sources, evidence.Parse(name))
	}
	finding := Finding{At: lab.Now(), Text: in.Finding, Conclusion: in.Conclusion, Author: call.Actor().String()}
	if finding.Evidence, err = evidence.Capture(call, s.host.Registry, sources); err != nil {
		return Done{}, err
	}
	return finding.record(root, m, e, in)
}

func (f Finding) record(root files, m *Manifest, e *Experiment, in FindingsInput) (Done, error) {
	var facts []string
	done := Done{ID: e.ID, Path: e.Folder() + "/log.md"}
	if in.Replaces < 0 || in.Replaces > len(e.Findings) {
		return Done{}, lab.NotFound.Errorf("%s has no finding %d; omicos research numbers them", e.ID, in.Replaces)
	} else if in.Replaces > 0 {
		e.Findings[in.Replaces-1].Replaced, facts = true, append(facts, "Replaces the finding of "+e.Findings[in.Replaces-1].At)
	}
	if f.Conclusion != "" {
		if h, _ := find(m.Hypotheses, "hypothesis", *cmp.Or(e.Hypothesis, new(""))); h != nil && h.Status != f.Conclusion {
			// An experiment that is open, or being corrected, tests its hypothesis whatever another has concluded.
			if h.Status != underTest && (e.Status != concluded || in.Replaces > 0) {
				done.Next = []string{h.ID + " was " + h.Status + " until now; review it if the experiments disagree."}
				_ = h.become(underTest)
			}
			if err := h.become(f.Conclusion); err != nil {
				return Done{}, err
			}
		}
		e.Status, e.ConcludedAt, facts = concluded, f.At, append(facts, "Conclusion: "+f.Conclusion)
		m.reach("analysis")
	}
	e.Findings, e.UpdatedAt = append(e.Findings, f), f.At
	m.note("findings", e.ID+": "+f.Text)
	for _, pin := range f.Evidence {
		facts = append(facts, fmt.Sprintf("Evidence: %s, %s (SHA-256 %s)", pin.Title, pin.Source, pin.SHA256))
	}
	if m.ask(in.NextQuestion) {
		m.Loop.Iteration, facts = m.Loop.Iteration+1, append(facts, "Next question: "+m.Question.Text)
		m.note("question", m.Question.Text)
	}
	return done, root.Append(done.Path, section(f.At, f.Text+"\n\n"+list("-", facts)))
}

func setPhase(call op.Call, _ files, m *Manifest, in PhaseInput) (Done, error) {
	if err := cmp.Or(lab.Needed("phase", in.Phase), oneOf("phase", &in.Phase, Phases()...)); err != nil {
		return Done{}, err
	}
	from := m.Loop.Phase
	if slices.Index(Phases(), in.Phase) < slices.Index(Phases(), from) && !call.Settings.Research.AllowPhaseRewind {
		return Done{}, lab.Validation.Errorf("the phase is %s, and goes back only with allow_phase_rewind under [research] in the owner's settings", from)
	}
	if m.Loop.Phase, m.Project.Status = in.Phase, "active"; in.Phase == concluded {
		m.Project.Status = concluded
	}
	m.note("phase", from+" → "+in.Phase)
	return Done{}, nil
}

func addReview(call op.Call, root files, m *Manifest, in ReviewInput) (Done, error) {
	h, noHypothesis := find(m.Hypotheses, "hypothesis", in.Hypothesis)
	e, noExperiment := find(m.Experiments, "experiment", in.Experiment)
	verdicts := append([]string{"pending", "needs-work"}, Conclusions()...)
	if err := cmp.Or(lab.Needed("target", in.Target), oneOf("verdict", &in.Verdict, verdicts...), noHypothesis, noExperiment); err != nil {
		return Done{}, err
	}
	r := Review{ID: nextID(m.Reviews, "R%02d"), Target: in.Target, Verdict: in.Verdict, Created: lab.Now()}
	facts := []string{"Verdict: " + r.Verdict, "By: " + call.Actor().String(), "At: " + r.Created}
	done := Done{ID: r.ID, Path: r.Report()}
	if h != nil {
		h.Reviews, facts = append(h.Reviews, r.ID), append(facts, "Hypothesis: "+h.ID)
		if slices.Contains(Conclusions(), r.Verdict) && h.become(r.Verdict) != nil {
			done.Next = []string{h.ID + " stays " + h.Status + ", since it is not being tested."}
		}
	}
	if e != nil {
		e.Reviews, facts = append(e.Reviews, r.ID), append(facts, "Experiment: "+e.ID)
	}
	m.Reviews = append(m.Reviews, r)
	m.note("review", r.ID+": "+r.Verdict+", "+r.Target)
	return done, root.Append(r.Report(), "# "+r.ID+": "+r.Target+"\n\n"+list("-", facts)+section("Summary", in.Summary)+section("Issues", list("-", in.Issues)))
}
