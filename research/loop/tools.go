package loop

import (
	"omicos/feature"
	"omicos/internal/op"
	"omicos/research/lab"
)

// InitInput is the arguments of research_init.
type InitInput struct {
	lab.At
	Title    string `json:"title,omitempty" jsonschema:"the project's title; by default its folder's name"`
	Domain   string `json:"domain,omitempty" jsonschema:"its field; life-science by default"`
	Question string `json:"question,omitempty" jsonschema:"what the first round asks"`
}

// StateInput is the arguments of research_state.
type StateInput struct {
	lab.At
	Detail       bool `json:"detail,omitzero" jsonschema:"add the whole manifest"`
	HistoryLimit int  `json:"historyLimit,omitzero" jsonschema:"with detail, how many lines of history; 50 by default"`
}

// HypothesisInput is the arguments of research_hypothesis.
type HypothesisInput struct {
	lab.At
	Text     string `json:"text" jsonschema:"a claim that data could refute"`
	Question string `json:"question,omitempty" jsonschema:"replaces the question"`
	Status   string `json:"status,omitempty" jsonschema:"proposed (the default) or testing"`
}

// ExperimentInput is the arguments of research_experiment.
type ExperimentInput struct {
	lab.At
	Title      string   `json:"title" jsonschema:"what the experiment is called"`
	Hypothesis string   `json:"hypothesis,omitempty" jsonschema:"the hypothesis that it tests, such as H1"`
	Objective  string   `json:"objective,omitempty" jsonschema:"what result would support it, and what would refute it"`
	Plan       []string `json:"plan,omitempty" jsonschema:"the steps, in order"`
	Status     string   `json:"status,omitempty" jsonschema:"planned (the default), running or concluded"`
}

// FindingsInput is the arguments of research_findings.
type FindingsInput struct {
	lab.At
	Experiment   string   `json:"experiment" jsonschema:"the experiment, such as E01"`
	Finding      string   `json:"finding" jsonschema:"what was seen"`
	Conclusion   string   `json:"conclusion,omitempty" jsonschema:"supported, refuted or inconclusive; closes the experiment"`
	NextQuestion string   `json:"nextQuestion,omitempty" jsonschema:"begins the next round with this question"`
	Evidence     []string `json:"evidence,omitempty" jsonschema:"what shows it: an execution's ID, a notebook's path, or figure:ID, assembly:ID, import:ID, pipeline-run:ID"`
	Replaces     int      `json:"replaces,omitzero" jsonschema:"the number of an earlier finding of this experiment that this one corrects, from 1; its evidence is then no longer checked"`
}

// PhaseInput is the arguments of research_phase.
type PhaseInput struct {
	lab.At
	Phase string `json:"phase" jsonschema:"literature, hypothesis, experiment, analysis, manuscript or concluded"`
}

// ReviewInput is the arguments of research_review.
type ReviewInput struct {
	lab.At
	Target     string   `json:"target" jsonschema:"the claim or file that was checked"`
	Verdict    string   `json:"verdict,omitempty" jsonschema:"pending (the default), needs-work, supported, refuted or inconclusive"`
	Issues     []string `json:"issues,omitempty" jsonschema:"each problem that was found"`
	Summary    string   `json:"summary,omitempty" jsonschema:"the reasons for the verdict"`
	Hypothesis string   `json:"hypothesis,omitempty" jsonschema:"the hypothesis concerned; a conclusion settles it if it is being tested"`
	Experiment string   `json:"experiment,omitempty" jsonschema:"the experiment concerned"`
}

// Done is the result of a change.
type Done struct {
	// ID is that of what was added, and Path its file or folder.
	ID        string `json:"id,omitempty"`
	Path      string `json:"path,omitempty"`
	Phase     string `json:"phase"`
	Iteration int    `json:"iteration"`
	// Next says what to do now, or warns.
	Next []string `json:"next,omitempty"`
}

// The tools.
var (
	ToolInit       = lab.Tool[InitInput, Done]("research_init", op.Approval, "Begin a research project: its manifest and folders. Doing it again only restores folders.")
	ToolState      = lab.Tool[StateInput, State]("research_state", op.Read, "Say where the research stands: question, phase, hypotheses, experiments and the latest history.")
	ToolHypothesis = lab.Tool[HypothesisInput, Done]("research_hypothesis", op.Approval, "Add a hypothesis.")
	ToolExperiment = lab.Tool[ExperimentInput, Done]("research_experiment", op.Approval, "Add an experiment, with a folder for its design, log, code and results.")
	ToolFindings   = lab.Tool[FindingsInput, Done]("research_findings", op.Approval, "Record what an experiment showed, with its evidence, and perhaps conclude it.")
	ToolPhase      = lab.Tool[PhaseInput, Done]("research_phase", op.Approval, "Move the project on to a later phase.")
	ToolReview     = lab.Tool[ReviewInput, Done]("research_review", op.Approval, "File the verdict of a check on a claim.")
	ToolReport     = lab.Tool[lab.At, Summary]("research_report", op.Read, "Give the question, hypotheses, experiments, artifacts and reviews as one record.")

	// OpManifest is for views, and is not logged. It gives nil where there is no manifest.
	OpManifest = op.Def[lab.At, *Manifest]{Name: "loop.manifest", Class: op.Read}
	// OpNotes gives the text of a file that the manifest names, such as an experiment's design.md or a Review's Report.
	OpNotes = op.Def[NotesInput, string]{Name: "loop.notes", Class: op.Read}
)

// NotesInput names a file in the root.
type NotesInput struct {
	lab.At
	Path string `json:"path"`
}

// Service is the package's part of a host.
type Service struct{ host feature.Host }

// New returns the service.
func New(host feature.Host) Service { return Service{host} }

// Register adds the tools and operations.
func (s Service) Register(r op.Registry) {
	home := s.host.Project.Root
	lab.Handle(r, home, ToolInit, initialize)
	lab.Explain(r, home, ToolInit, explainInit)
	lab.Handle(r, home, ToolState, state)
	offer(r, home, ToolHypothesis, addHypothesis, describeHypothesis)
	offer(r, home, ToolExperiment, addExperiment, describeExperiment)
	offer(r, home, ToolFindings, s.addFinding, describeFinding)
	offer(r, home, ToolPhase, setPhase, describePhase)
	offer(r, home, ToolReview, addReview, describeReview)
	lab.Handle(r, home, ToolReport, func(_ op.Call, root lab.Root, _ lab.At) (Summary, error) {
		m, err := need(root)
		return summarize(m), err
	})
	lab.Handle(r, home, OpManifest, func(_ op.Call, root lab.Root, _ lab.At) (*Manifest, error) { return Read(root) })
	lab.Handle(r, home, OpNotes, func(_ op.Call, root lab.Root, in NotesInput) (string, error) {
		text, err := root.Read(in.Path)
		return string(text), err
	})
}
