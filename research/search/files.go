package search

import (
	"context"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/research/artifact"
	"omicos/research/lab"
	"omicos/research/loop"
	"omicos/store"
)

// files searches a kind that is kept in the project's own files.
func (s scan) files(ctx context.Context, root, kind string, enough int) (found store.Page[Hit], problems []string) {
	add := func(id, state, title string, more ...string) {
		found.Scanned++
		if preview := s.preview(append(more, title)...); preview != "" {
			found.Items = append(found.Items, Hit{ID: id, Title: human.Headline(title, 200), Preview: preview, State: state})
		}
	}
	switch kind {
	case Notebook:
		return s.notebooks(ctx, root, enough)
	case Artifact:
		index, err := artifact.ReadIndex(lab.Root(root))
		if err != nil {
			return found, []string{err.Error()}
		}
		for _, entry := range slices.Backward(index.Artifacts) {
			add(entry.Name, "", entry.Name, entry.Description, strings.Join(entry.Tags, ", "))
		}
		return found, nil
	}
	manifest, err := loop.Read(lab.Root(root))
	switch {
	case err != nil:
		return found, []string{err.Error()}
	case manifest == nil:
	case kind == Question:
		add(manifest.Project.ID, "", manifest.Question.Text, manifest.Project.Title)
	case kind == Hypothesis:
		for _, hypothesis := range slices.Backward(manifest.Hypotheses) {
			add(hypothesis.ID, hypothesis.Status, hypothesis.Text)
		}
	case kind == Experiment:
		for _, experiment := range slices.Backward(manifest.Experiments) {
			var found []string
			for _, finding := range experiment.Findings {
				found = append(found, finding.Text)
			}
			add(experiment.ID, experiment.Status, experiment.Title, found...)
		}
	}
	return found, nil
}
