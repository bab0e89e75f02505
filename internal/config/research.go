package config

import "path/filepath"

// Research is the [research] table. Zero means the default.
type Research struct {
	AllowPhaseRewind bool  `toml:"allow_phase_rewind" json:"allowPhaseRewind,omitzero"`
	MaxFileBytes     int64 `toml:"max_file_bytes" json:"maxFileBytes,omitzero"`
	// CellTimeout is how many seconds a reproducible cell may run.
	CellTimeout float64 `toml:"cell_timeout" json:"cellTimeout,omitzero"`
	Atlas       Atlas   `toml:"atlas" json:"atlas,omitzero"`
}

// Atlas is the [research.atlas] table.
type Atlas struct {
	// AllowWrites offers the tool AtlasWriteTool.
	AllowWrites bool `toml:"allow_writes" json:"allowWrites,omitzero"`
	// Inbox holds stage packages. A relative one is in the project.
	Inbox   string                 `toml:"inbox" json:"inbox,omitempty"`
	Sources map[string]AtlasSource `toml:"sources" json:"sources,omitempty"`
}

// AtlasWriteTool exists only for a user who asks for it.
const AtlasWriteTool = "research_atlas_write"

// AtlasSource is a table of evidence in an SQLite file. A relative path is in the project.
type AtlasSource struct {
	Path       string `toml:"path" json:"path"`
	Table      string `toml:"table" json:"table"`
	IDColumn   string `toml:"id_column" json:"idColumn"`
	TextColumn string `toml:"text_column" json:"textColumn"`
}

// File is the source's absolute path for the project at root.
func (s AtlasSource) File(root string) string { return absolute(root, s.Path) }

// InboxFolder is the inbox's absolute path for the project at root.
func (a Atlas) InboxFolder(root string) string {
	if a.Inbox == "" {
		return filepath.Join(root, "atlas-inbox")
	}
	return absolute(root, a.Inbox)
}

// Withholds reports whether a tool is one that the user has not opted in to.
func (r Research) Withholds(tool string) bool { return tool == AtlasWriteTool && !r.Atlas.AllowWrites }
