// Package loop keeps a project's question, hypotheses, experiments and reviews in research-manifest.json.
package loop

import (
	"omicos/research/evidence"
	"omicos/research/lab"
)

const (
	schema        = 2
	mostHistory   = 1000
	longestDetail = 400
)

// Manifest is the whole file.
type Manifest struct {
	Schema      int          `json:"schema"`
	Project     Project      `json:"project"`
	Question    Question     `json:"question"`
	Hypotheses  []Hypothesis `json:"hypotheses"`
	Loop        Loop         `json:"loop"`
	Experiments []Experiment `json:"experiments"`
	Artifacts   []Artifact   `json:"artifacts"`
	Reviews     []Review     `json:"reviews"`
	UpdatedAt   string       `json:"updatedAt"`
	Rest        lab.Rest     `json:",embed"`
}

// Project is active or concluded.
type Project struct {
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Domain  string   `json:"domain"`
	Created string   `json:"created"`
	Status  string   `json:"status"`
	Rest    lab.Rest `json:",embed"`
}

// Question is what the present round asks.
type Question struct {
	Text      string   `json:"text"`
	UpdatedAt string   `json:"updatedAt"`
	Rest      lab.Rest `json:",embed"`
}

// Hypothesis is proposed, testing, or one of the Conclusions.
type Hypothesis struct {
	ID          string   `json:"id"`
	Text        string   `json:"text"`
	Status      string   `json:"status"`
	Experiments []string `json:"experiments"`
	Reviews     []string `json:"reviews"`
	UpdatedAt   string   `json:"updatedAt"`
	Rest        lab.Rest `json:",embed"`
}

// Loop is where the work stands.
type Loop struct {
	Phase     string   `json:"phase"`
	Iteration int      `json:"iteration"`
	History   []Event  `json:"history,omitzero"`
	Rest      lab.Rest `json:",embed"`
}

// Event is one line of the history.
type Event struct {
	Iteration int      `json:"iteration"`
	Phase     string   `json:"phase"`
	Action    string   `json:"action"`
	Detail    string   `json:"detail"`
	At        string   `json:"at"`
	Rest      lab.Rest `json:",embed"`
}

// Experiment is planned, running or concluded. Its design and log are in its Folder.
type Experiment struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Hypothesis  *string  `json:"hypothesis"`
	Status      string   `json:"status"`
	Created     string   `json:"created"`
	UpdatedAt   string   `json:"updatedAt"`
	ConcludedAt string   `json:"concludedAt,omitempty"`
	Reviews     []string `json:"reviews"`
	// Findings are those that omicos recorded. Another program's are only in the log.
	Findings []Finding `json:"findings,omitempty"`
	Rest     lab.Rest  `json:",embed"`
}

// Folder is relative to the root.
func (e Experiment) Folder() string { return "experiments/" + e.ID }

// Finding is what an experiment showed, and what shows it.
type Finding struct {
	At         string         `json:"at"`
	Text       string         `json:"text"`
	Conclusion string         `json:"conclusion,omitempty"`
	Author     string         `json:"author"`
	Evidence   []evidence.Pin `json:"evidence,omitempty"`
	// Replaced is true once a later finding has taken its place.
	Replaced bool     `json:"replaced,omitzero"`
	Rest     lab.Rest `json:",embed"`
}

// Standing is the conclusion, or that the finding was replaced.
func (f Finding) Standing() string {
	if f.Replaced {
		return "replaced"
	}
	return f.Conclusion
}

// Pins is the evidence that must still hold.
func (f Finding) Pins() []evidence.Pin {
	if f.Replaced {
		return nil
	}
	return f.Evidence
}

// Artifact is the latest version of one.
type Artifact struct {
	Name          string   `json:"name"`
	LatestVersion int      `json:"latestVersion"`
	UpdatedAt     string   `json:"updatedAt"`
	Description   string   `json:"description"`
	Rest          lab.Rest `json:",embed"`
}

// Review is a verdict. Its reasons are in its Report.
type Review struct {
	ID      string   `json:"id"`
	Target  string   `json:"target"`
	Verdict string   `json:"verdict"`
	Created string   `json:"created"`
	Rest    lab.Rest `json:",embed"`
}

// Report is relative to the root.
func (r Review) Report() string { return "reviews/" + r.ID + "/report.md" }

// Phases are in their order.
func Phases() []string {
	return []string{"literature", "hypothesis", "experiment", "analysis", "manuscript", "concluded"}
}

// Conclusions are what a test of a hypothesis can come to.
func Conclusions() []string { return []string{"supported", "refuted", "inconclusive"} }

const (
	proposed  = "proposed"
	underTest = "testing"
	concluded = "concluded"
)
