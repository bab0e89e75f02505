// Package wisp gives a read-only view of the projects in Wisp Science, from a copy of its database.
package wisp

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/proc"
)

// ListInput is the arguments of wisp_list_projects.
type ListInput struct {
	Query string `json:"query,omitempty" jsonschema:"text to find in a project's name, ID or description"`
}

// SnapshotInput is the arguments of wisp_project_snapshot.
type SnapshotInput struct {
	Project string `json:"project" jsonschema:"a project's ID or name, or a part that only one has"`
}

// The tools.
var (
	ToolList = op.Def[ListInput, Listing]{
		Name: "wisp_list_projects", Class: op.Read, Tool: true, Toolset: "wisp",
		Summary: "List the projects in Wisp Science, the most recently changed first, with counts of what each holds.",
	}
	ToolSnapshot = op.Def[SnapshotInput, Snapshot]{
		Name: "wisp_project_snapshot", Class: op.Read, Tool: true, Toolset: "wisp",
		Summary: "Summarize one Wisp Science project: recent sessions, runs, artifacts, research notes and WISP.md. Never a transcript.",
	}
)

// Service is the package's part of a host.
type Service struct{}

// Register adds the tools.
func (Service) Register(r op.Registry) {
	ToolList.Handle(r, func(call op.Call, in ListInput) (Listing, error) { return For(call.Caller).List(call, in.Query) })
	ToolSnapshot.Handle(r, func(call op.Call, in SnapshotInput) (Snapshot, error) {
		return For(call.Caller).Snapshot(call, in.Project)
	})
}

// Reader reads one installation of Wisp.
type Reader struct {
	folder   string
	settings config.Wisp
}

// For returns the Reader of the installation that a caller's settings and environment name.
func For(caller *op.Caller) Reader {
	usual := filepath.Join(proc.Getenv(caller.Env, "HOME"), ".local/share/science.wisp-science/wisp-science")
	return Reader{cmp.Or(caller.Settings.Wisp.Folder(), proc.Getenv(caller.Env, "WISP_APP_DATA_DIR"), usual), caller.Settings.Wisp}
}

// Listing is the result of List.
type Listing struct {
	AppDataDir string    `json:"appDataDir"`
	Projects   []Project `json:"projects"`
}

// List returns the projects whose name, ID or description holds query.
func (r Reader) List(ctx context.Context, query string) (Listing, error) {
	listing := Listing{AppDataDir: r.folder}
	err := r.read(ctx, func(db *database) error {
		for _, project := range db.projects() {
			if holds(project.Name+"\n"+project.ID+"\n"+project.Description, query) {
				listing.Projects = append(listing.Projects, project)
			}
		}
		return nil
	})
	return listing, err
}

func holds(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(strings.TrimSpace(part)))
}
