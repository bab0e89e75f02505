package loop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"omicos/research/lab"
)

// Read returns the manifest in today's schema, or nil if there is none. It takes no lock.
func Read(root lab.Root) (*Manifest, error) {
	m := &Manifest{}
	found, err := root.ReadJSON(lab.ManifestFile, m)
	version := struct {
		Schema int `json:"schema"`
	}{m.Schema}
	if err != nil { // a newer schema need not fit today's fields
		_, _ = root.ReadJSON(lab.ManifestFile, &version)
	}
	if version.Schema > schema {
		return nil, lab.Conflict.Errorf("%s has the schema %d, and this omicos knows %d; it was left as it is", lab.ManifestFile, version.Schema, schema)
	} else if !found || err != nil {
		return nil, err
	}
	m.complete()
	return m, nil
}

func (m *Manifest) complete() {
	m.Schema, m.Loop.Phase = schema, cmp.Or(m.Loop.Phase, Phases()[0])
	m.Project.Status, m.Project.Domain = cmp.Or(m.Project.Status, "active"), cmp.Or(m.Project.Domain, "life-science")
	m.Loop.History = append([]Event{}, m.Loop.History...)
}

func need(root lab.Root) (*Manifest, error) {
	m, err := Read(root)
	if m == nil && err == nil {
		err = lab.NotInit.Errorf("there is no %s in %s; begin with research_init, or omicos research init", lab.ManifestFile, root)
	}
	return m, err
}

// change edits the manifest under its lock. edit checks all before it writes any other file.
func change(ctx context.Context, root lab.Root, edit func(*Manifest) error) error {
	return root.Locked(ctx, lab.ManifestFile, func() error {
		m, err := need(root)
		if err == nil {
			err = edit(m)
		}
		if err != nil {
			return err
		}
		return m.save(root)
	})
}

func (m *Manifest) save(root lab.Root) error {
	m.UpdatedAt = lab.Now()
	return root.WriteJSON(lab.ManifestFile, m)
}

func (m *Manifest) note(action, detail string) {
	text := []rune(detail)
	event := Event{Iteration: m.Loop.Iteration, Phase: m.Loop.Phase, Action: action, Detail: string(text[:min(len(text), longestDetail)]), At: lab.Now()}
	m.Loop.History = last(append(m.Loop.History, event), mostHistory)
}

func last[T any](items []T, count int) []T { return items[max(0, len(items)-count):] }

// reach moves the phase up to another, and never back.
func (m *Manifest) reach(phase string) {
	if slices.Index(Phases(), phase) > slices.Index(Phases(), m.Loop.Phase) {
		m.Loop.Phase = phase
	}
}

func (h Hypothesis) id() string { return h.ID }
func (e Experiment) id() string { return e.ID }
func (r Review) id() string     { return r.ID }

type numbered interface{ id() string }

// number reads 3 from H3 or e03.
func number(id string) int {
	n, _ := strconv.ParseInt(id[min(1, len(id)):], 10, 32)
	return int(n)
}

func nextID[T numbered](items []T, format string) string {
	highest := 0
	for _, item := range items {
		highest = max(highest, number(item.id()))
	}
	return fmt.Sprintf(format, highest+1)
}

// find takes an ID as people type it, such as e1 for E01. No ID gives nil.
func find[T numbered](items []T, what, id string) (*T, error) {
	if id = strings.TrimSpace(id); id == "" {
		return nil, nil
	}
	var known []string
	for i, item := range items {
		if item.id() == id || number(id) > 0 && number(id) == number(item.id()) && strings.EqualFold(id[:1], item.id()[:1]) {
			return &items[i], nil
		}
		known = append(known, item.id())
	}
	return nil, lab.NotFound.Errorf("there is no %s %q; there are: %s", what, id, cmp.Or(strings.Join(last(known, 30), ", "), "none"))
}

// oneOf checks a choice, and gives the first one for none.
func oneOf(name string, value *string, choices ...string) error {
	if *value = cmp.Or(strings.ToLower(strings.TrimSpace(*value)), choices[0]); !slices.Contains(choices, *value) {
		return lab.Validation.Errorf("%s is one of: %s", name, strings.Trim(strings.Join(choices, ", "), ", "))
	}
	return nil
}

func (h *Hypothesis) become(status string) error {
	if status != underTest && h.Status != underTest {
		return lab.Validation.Errorf("%s is %s, so it cannot become %s; add an experiment to test it again", h.ID, h.Status, status)
	}
	h.Status, h.UpdatedAt = status, lab.Now()
	return nil
}

// NoteArtifact records an artifact's latest version, if there is a manifest.
func NoteArtifact(ctx context.Context, root lab.Root, latest Artifact) error {
	if m, err := Read(root); m == nil {
		return err
	}
	return change(ctx, root, func(m *Manifest) error {
		at := slices.IndexFunc(m.Artifacts, func(a Artifact) bool { return a.Name == latest.Name })
		if at < 0 {
			at, m.Artifacts = len(m.Artifacts), append(m.Artifacts, latest)
		}
		latest.Rest = m.Artifacts[at].Rest
		m.Artifacts[at] = latest
		m.note("artifact", fmt.Sprintf("%s v%d", latest.Name, latest.LatestVersion))
		return nil
	})
}
