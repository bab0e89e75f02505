package loop

import (
	"cmp"
	"slices"

	"omicos/internal/op"
	"omicos/research/lab"
)

// Summary is the manifest without its history.
type Summary struct {
	Project     Project      `json:"project"`
	Question    Question     `json:"question"`
	Hypotheses  []Hypothesis `json:"hypotheses"`
	Experiments []Experiment `json:"experiments"`
	Artifacts   []Artifact   `json:"artifacts"`
	Reviews     []Review     `json:"reviews"`
	Loop        Loop         `json:"loop"`
	GeneratedAt string       `json:"generatedAt"`
}

// State is a Summary with the latest of the history, and only the latest artifacts.
type State struct {
	Root lab.Root `json:"root"`
	Summary
	Manifest *Manifest `json:"manifest,omitempty"`
}

func summarize(m *Manifest) Summary {
	if m == nil {
		return Summary{}
	}
	return Summary{m.Project, m.Question, m.Hypotheses, m.Experiments, m.Artifacts, m.Reviews, Loop{Phase: m.Loop.Phase, Iteration: m.Loop.Iteration}, lab.Now()}
}

func state(_ op.Call, root lab.Root, in StateInput) (State, error) {
	const artifacts, events = 8, 6
	m, err := need(root)
	if err != nil {
		return State{}, err
	}
	s := State{Root: root, Summary: summarize(m)}
	byAge := slices.SortedStableFunc(slices.Values(m.Artifacts), func(a, b Artifact) int { return cmp.Compare(a.UpdatedAt, b.UpdatedAt) })
	s.Artifacts, s.Loop.History = last(byAge, artifacts), last(m.Loop.History, events)
	if in.Detail {
		m.Loop.History, s.Manifest = last(m.Loop.History, cmp.Or(max(0, in.HistoryLimit), 50)), m
	}
	return s, nil
}
