package wisp

import (
	"cmp"
	"context"
	"strings"

	"omicos/internal/jsonx"
)

// Snapshot is the state of one project.
type Snapshot struct {
	Project
	ExplorationCount   int         `json:"explorationCount"`
	RunStatus          []RunStatus `json:"runStatus"`
	RecentSessions     []Session   `json:"recentSessions"`
	RecentRuns         []Run       `json:"recentRuns"`
	RecentArtifacts    []Artifact  `json:"recentArtifacts"`
	ResearchNodeGroups []NodeGroup `json:"researchNodeGroups"`
	WispMd             *string     `json:"wispMd"`
	WispMdTruncated    bool        `json:"wispMdTruncated"`
	MemoryFiles        []string    `json:"memoryFiles"`
	LastUserExcerpt    *string     `json:"lastUserExcerpt"`
}

// RunStatus counts the runs in one state.
type RunStatus struct {
	Status string `json:"status"`
	N      int    `json:"n"`
}

// Session is one conversation.
type Session struct {
	ID           string  `json:"id"`
	Title        string  `json:"title"`
	Status       string  `json:"status"`
	UpdatedAt    *int64  `json:"updatedAt"`
	UpdatedAtISO *string `json:"updatedAtIso"`
}

// Run is one computation.
type Run struct {
	ID         string  `json:"id"`
	Title      string  `json:"title"`
	Kind       string  `json:"kind"`
	Status     string  `json:"status"`
	ExitCode   *int64  `json:"exitCode"`
	EndedAt    *int64  `json:"endedAt"`
	EndedAtISO *string `json:"endedAtIso"`
}

// Artifact is a saved file.
type Artifact struct {
	Filename     string  `json:"filename"`
	ContentType  string  `json:"contentType"`
	CreatedAt    *int64  `json:"createdAt"`
	CreatedAtISO *string `json:"createdAtIso"`
}

// NodeGroup is the research notes of one kind, with the latest titles.
type NodeGroup struct {
	Kind   string   `json:"kind"`
	Count  int      `json:"count"`
	Titles []string `json:"titles"`
}

const excerptLength = 500

// Snapshot describes the project that wanted names.
func (r Reader) Snapshot(ctx context.Context, wanted string) (s Snapshot, err error) {
	err = r.read(ctx, func(db *database) (err error) {
		if s.Project, err = resolve(db.projects(), wanted); err != nil {
			return err
		}
		const own = " WHERE project_id = ? AND"
		s.ExplorationCount = len(values[any](db, "SELECT DISTINCT exploration_id FROM frames"+own+" exploration_id IS NOT NULL", s.ID))
		s.RunStatus = rows(db, func(r *RunStatus) []any { return []any{&r.Status, &r.N} },
			"SELECT coalesce(status, ''), count(*) FROM runs"+own+mainline+"GROUP BY 1 ORDER BY 2 DESC, 1", s.ID)
		s.RecentSessions = rows(db, func(s *Session) []any { return []any{&s.ID, &s.Title, &s.Status, &s.UpdatedAt, &s.UpdatedAtISO} },
			"SELECT id, coalesce(title, ''), coalesce(status, ''), "+iso("updated_at")+" FROM frames"+own+isSession+"ORDER BY updated_at DESC, id DESC LIMIT ?",
			s.ID, cmp.Or(r.settings.MaxSessions, 8))
		s.RecentRuns = rows(db, func(r *Run) []any {
			return []any{&r.ID, &r.Title, &r.Kind, &r.Status, &r.ExitCode, &r.EndedAt, &r.EndedAtISO}
		},
			"SELECT id, coalesce(title, ''), coalesce(kind, ''), coalesce(status, ''), exit_code, "+iso("ended_at")+" FROM runs"+own+mainline+
				"ORDER BY coalesce(ended_at, created_at) DESC, id DESC LIMIT ?", s.ID, cmp.Or(r.settings.MaxRuns, 12))
		s.RecentArtifacts = rows(db, func(a *Artifact) []any { return []any{&a.Filename, &a.ContentType, &a.CreatedAt, &a.CreatedAtISO} },
			"SELECT coalesce(filename, ''), coalesce(content_type, ''), "+iso("created_at")+" FROM artifacts"+own+mainline+"ORDER BY created_at DESC, id DESC LIMIT ?",
			s.ID, cmp.Or(r.settings.MaxArtifacts, 12))
		s.ResearchNodeGroups = rows(db, func(g *NodeGroup) []any { return []any{&g.Kind, &g.Count} },
			"SELECT coalesce(kind, ''), count(*) FROM research_nodes"+own+mainline+"GROUP BY 1 ORDER BY 1", s.ID)
		for i, group := range s.ResearchNodeGroups {
			s.ResearchNodeGroups[i].Titles = values[string](db,
				"SELECT coalesce(title, '') FROM research_nodes"+own+mainline+"AND coalesce(kind, '') = ? ORDER BY updated_at DESC, id DESC LIMIT 8", s.ID, group.Kind)
		}
		for _, content := range values[string](db,
			"SELECT coalesce(content, '') FROM messages JOIN frames ON frames.id = frame_id"+own+" role = 'user' ORDER BY ts DESC, seq DESC LIMIT 1", s.ID) {
			text := []rune(messageText(content))
			s.LastUserExcerpt = new(string(text[:min(len(text), excerptLength)]))
		}
		return nil
	})
	s.readNotes(cmp.Or(r.settings.WispMdMaxBytes, 8192), cmp.Or(r.settings.MaxMemoryFiles, 20))
	return s, err
}

// messageText reads plain text, a JSON string, or the text parts of a JSON list.
func messageText(content string) string {
	var text string
	if strings.HasPrefix(content, `"`) && jsonx.Unmarshal([]byte(content), &text) == nil {
		return text
	}
	var parts []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	if jsonx.Unmarshal([]byte(content), &parts) != nil || len(parts) == 0 {
		return content
	}
	var texts []string
	for _, part := range parts {
		if part.Type == "text" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}
