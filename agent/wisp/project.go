package wisp

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"omicos/internal/op"
)

// Project is one of Wisp's, with counts of what it holds.
type Project struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Description  string `json:"description"`
	WorkspaceDir string `json:"workspaceDir"`
	// WorkspaceDirLocal is null for a Windows folder that cannot be reached from here.
	WorkspaceDirLocal *string `json:"workspaceDirLocal"`
	CreatedAt         *int64  `json:"createdAt"`
	CreatedAtISO      *string `json:"createdAtIso"`
	UpdatedAt         *int64  `json:"updatedAt"`
	UpdatedAtISO      *string `json:"updatedAtIso"`
	Sessions          int     `json:"sessions"`
	Artifacts         int     `json:"artifacts"`
	Runs              int     `json:"runs"`
	ResearchNodes     int     `json:"researchNodes"`
}

// mainline leaves out what belongs to an exploration; isSession also leaves out branches and empty conversations.
const (
	mainline  = " exploration_id IS NULL "
	isSession = mainline + `AND parent_frame_id = frames.id AND (trim(coalesce(title, ''), char(32, 9, 10, 13)) != ''
		OR frames.id IN (SELECT frame_id FROM messages WHERE role = 'user')) `
)

func (db *database) projects() []Project {
	// Each table is read once, whichever indexes it has.
	var counts, joins string
	for _, counted := range [][2]string{{"frames", isSession}, {"artifacts", mainline}, {"runs", mainline}, {"research_nodes", mainline}} {
		counts += fmt.Sprintf(", coalesce(of_%s.n, 0)", counted[0])
		joins += fmt.Sprintf(" LEFT JOIN (SELECT project_id, count(*) n FROM %s WHERE %s GROUP BY 1) of_%[1]s ON of_%[1]s.project_id = id", counted[0], counted[1])
	}
	projects := rows(db, func(p *Project) []any {
		return []any{
			&p.ID, &p.Name, &p.Description, &p.WorkspaceDir, &p.CreatedAt, &p.CreatedAtISO, &p.UpdatedAt, &p.UpdatedAtISO,
			&p.Sessions, &p.Artifacts, &p.Runs, &p.ResearchNodes,
		}
	}, "SELECT id, coalesce(name, ''), coalesce(description, ''), coalesce(workspace_dir, ''), "+iso("created_at")+", "+iso("updated_at")+
		counts+" FROM projects"+joins+" WHERE id NOT GLOB 'scratch:*' AND coalesce(ephemeral, 0) = 0 ORDER BY updated_at DESC, id")
	for i := range projects {
		projects[i].WorkspaceDirLocal = localFolder(projects[i].WorkspaceDir, "/mnt")
	}
	return projects
}

// localFolder finds a Windows folder where WSL mounts its drives.
func localFolder(folder, drives string) *string {
	if strings.HasPrefix(folder, "/") {
		return &folder
	}
	drive, rest, _ := strings.Cut(strings.ReplaceAll(strings.TrimPrefix(folder, `\\?\`), `\`, "/"), ":/")
	local := path.Join(drives, strings.ToLower(drive), rest)
	if _, err := os.Stat(local); len(drive) != 1 || err != nil {
		return nil
	}
	return &local
}

// resolve finds the one project that a person means.
func resolve(projects []Project, wanted string) (Project, error) {
	wanted = strings.TrimSpace(wanted)
	for _, matches := range []func(Project) bool{
		func(p Project) bool { return p.ID == wanted },
		func(p Project) bool { return p.Name == wanted },
		func(p Project) bool { return holds(p.Name, wanted) || strings.HasPrefix(p.ID, wanted) },
	} {
		switch found := slices.DeleteFunc(slices.Clone(projects), func(p Project) bool { return !matches(p) }); {
		case len(found) > 1:
			return Project{}, op.Errorf(op.Invalid, "%q fits several Wisp projects: %s", wanted, candidates(found))
		case len(found) == 1:
			return found[0], nil
		}
	}
	return Project{}, op.Errorf(op.NotFound, "no Wisp project fits %q; there are: %s", wanted, cmp.Or(candidates(projects), "none"))
}

func candidates(projects []Project) string {
	var names []string
	for _, p := range projects {
		names = append(names, fmt.Sprintf("%s (%s)", p.Name, p.ID))
	}
	return strings.Join(names, ", ")
}

// readNotes adds what the project's own folder says. Links that leave the folder are not followed.
func (s *Snapshot) readNotes(mostBytes, mostFiles uint) {
	if s.WorkspaceDirLocal == nil {
		return
	}
	root, err := os.OpenRoot(*s.WorkspaceDirLocal)
	if err != nil {
		return
	}
	defer func() { _ = root.Close() }()
	if file, err := root.Open(".wisp/WISP.md"); err == nil {
		data, _ := io.ReadAll(io.LimitReader(file, int64(mostBytes)+1))
		_ = file.Close()
		s.WispMdTruncated = uint(len(data)) > mostBytes
		s.WispMd = new(strings.ToValidUTF8(string(data[:min(uint(len(data)), mostBytes)]), ""))
	}
	entries, _ := fs.ReadDir(root.FS(), ".wisp/memory")
	for _, entry := range entries {
		if !entry.IsDir() && uint(len(s.MemoryFiles)) < mostFiles {
			s.MemoryFiles = append(s.MemoryFiles, entry.Name())
		}
	}
}
